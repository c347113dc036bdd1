"""Keeps the bytecode of the examples' packages in pytest's cache, since compiling SciPy costs more than a run."""

import os
import subprocess
from contextlib import contextmanager, suppress
from importlib.util import source_from_cache
from zipfile import ZipFile

from uv import find_uv_bin


@contextmanager
def reusing_bytecode(collection, cache):
    """The run still installs every package, and compiles each file whose bytecode is missing or out of date."""
    environment, kept = collection / ".venv", cache.mkdir("bytecode") / "examples.zip"
    # With this prompt, the runner takes the environment for its own.
    subprocess.run([find_uv_bin(), "venv", "--quiet", "--prompt", "spade-lsp"], cwd=collection, check=True)
    with suppress(FileNotFoundError), ZipFile(kept) as archive:
        archive.extractall(environment)
    yield
    with ZipFile(draft := kept.with_suffix(f".{os.getpid()}"), "w") as archive:
        for compiled in environment.rglob("__pycache__/*.pyc"):
            if os.path.exists(source_from_cache(compiled)):
                archive.write(compiled, compiled.relative_to(environment))
    draft.replace(kept)  # At once, since another test may be reading it.
