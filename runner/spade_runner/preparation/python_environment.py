"""Makes a Python collection's `.venv` with uv, and keeps it in step with the project file."""

import os
import tempfile
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

from spade_runner.errors import RunError
from spade_runner.system import files, processes

_STAMP = "spade-synced"


def needs_sync(folder: Path) -> bool:
    """An environment without our stamp was made by the user, and is used as it is."""
    environment = folder / ".venv"
    if not (environment / "bin" / "python").exists():
        return True
    return (environment / _STAMP).exists() and (environment / _STAMP).read_text() != _requirements(folder)


def sync(folder: Path) -> None:
    environment = folder / ".venv"
    environment.mkdir(exist_ok=True)
    with FileLock(environment / "spade.lock"):
        if not needs_sync(folder):
            return
        # Left empty by an interrupted installation, the stamp has the next run finish it.
        (environment / _STAMP).write_text("")
        if not (environment / "bin" / "python").exists():
            _uv(folder, "venv", "--allow-existing", str(environment))
        _uv(folder, "sync", "--no-dev", "--inexact", "--compile-bytecode")
        (environment / _STAMP).write_text(_requirements(folder))


def _requirements(folder: Path) -> str:
    paths = (folder / "pyproject.toml", folder / "uv.lock")
    return files.digest_of([files.file_digest(str(path)) for path in paths if path.exists()])


def _uv(folder: Path, *arguments: str) -> None:
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("VIRTUAL_", "SPADE_SECRET"))}
    variables["UV_PROJECT_ENVIRONMENT"] = str(folder / ".venv")
    with tempfile.TemporaryFile() as log:
        command = [find_uv_bin(), "--color=never", "--quiet", *arguments]
        if processes.run(command, str(folder), variables, log.fileno(), log.fileno()):
            log.seek(0)
            message = " ".join(log.read().decode(errors="replace").split())
            raise RunError(f"`uv {arguments[0]}` failed in {folder}: {message[-1000:]}")
