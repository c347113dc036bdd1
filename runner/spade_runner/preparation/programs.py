"""The programs on `PATH` that a block's scripts may start.

`PATH` itself is no part of a cache key, since it differs between a terminal and an editor. Where it leads is.
"""

import os
import re
import shutil
from contextlib import suppress

from spade_platform.programs import program_folders, program_names
from spade_runner.jobs import Command
from spade_runner.state.dependencies import Fingerprint

_WORD = re.compile(r"\w[\w.+-]*", re.ASCII)
_LARGEST_SCRIPT = 2**17
_SCRIPT_NAME = re.compile(r"(?i)[^.]+|.*\.(sh|bash|zsh|cmd|bat|ps1|py|r|jl|pl|rb|lua|[cm]?js|ts)")


def named_programs(code_paths: list[str], command: Command, search_path: str) -> Fingerprint:
    """Any word of a script that is the name of a program counts. Those in the collection's `.venv` are packages."""
    words = {command.program or ""}
    for path in code_paths:
        if _SCRIPT_NAME.fullmatch(os.path.basename(path)) and os.path.getsize(path) <= _LARGEST_SCRIPT:
            with suppress(OSError), open(path, "rb") as script:
                words.update(_WORD.findall(text.decode("latin-1")) if b"\0" not in (text := script.read()) else ())
    if command.prefix:
        words = words.difference(*map(program_names, program_folders(command.prefix)))
    names = set[str]().union(*(words & program_names(folder) for folder in set(search_path.split(os.pathsep))))
    found = {name: shutil.which(name, path=search_path) for name in sorted(names)}
    return Fingerprint.of({name: os.path.realpath(path) for name, path in found.items() if path})
