"""The programs on `PATH` that a block's scripts may start.

`PATH` itself is no part of a cache key, since it differs between a terminal and an editor. Where it leads is.
"""

import os
import re
import shutil
from contextlib import suppress

from spade_runner.jobs import Command
from spade_runner.state.dependencies import Fingerprint

_WORD = re.compile(rb"\w[\w.+-]*")
_LARGEST_SCRIPT = 2**17
_SCRIPT_NAME = re.compile(r"(?i)[^.]+|.*\.(sh|bash|zsh|py|r|jl|pl|rb|lua|[cm]?js|ts)")


def named_programs(code_paths: list[str], command: Command, search_path: str) -> Fingerprint:
    """Any word of a script that is the name of a program counts. Those in the collection's `.venv` are packages."""
    words = {os.fsencode(command.program or "")}
    for path in code_paths:
        if _SCRIPT_NAME.fullmatch(os.path.basename(path)) and os.path.getsize(path) <= _LARGEST_SCRIPT:
            with suppress(OSError), open(path, "rb") as script:
                words.update(_WORD.findall(text) if b"\0" not in (text := script.read()) else ())
    if command.prefix:
        words -= _names_in(f"{command.prefix}/bin")
    names = set[bytes]().union(*(words & _names_in(folder) for folder in set(search_path.split(os.pathsep))))
    found = {name: shutil.which(name, path=search_path) for name in sorted(map(os.fsdecode, names))}
    return Fingerprint.of({name: os.path.realpath(path) for name, path in found.items() if path})


def _names_in(folder: str) -> set[bytes]:
    try:
        return set(os.listdir(os.fsencode(folder)))
    except OSError:
        return set()
