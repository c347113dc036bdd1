"""Makes a Python collection's `.venv` with uv, and keeps it in step with the project file.

Our marks are in its `pyvenv.cfg`. Every tool that makes a venv writes that file anew, which takes the marks away.
"""

import os
import re
import tempfile
from pathlib import Path

from uv import find_uv_bin

from spade_platform import disk, links, processes, programs
from spade_runner.errors import RunError
from spade_runner.invocation import conda
from spade_runner.preparation.project_files import python_needs
from spade_runner.system import files

_PROMPT = "spade-lsp"
_STAMP = "spade-synced"
"""A key of `pyvenv.cfg`. Earlier releases wrote a file of this name."""


def needs_sync(folder: Path) -> bool:
    """An environment that the user made is used as it is."""
    environment = folder / ".venv"
    has_python = programs.python_in(environment).exists()
    if _is_ours(environment):
        return not has_python or _stamp(environment) != _requirements(folder)
    if not has_python:
        python = programs.python_in(environment).relative_to(environment)
        raise RunError(f"{environment} has no {python}: install Python in it, or remove it to have one made")
    return False


def sync(folder: Path) -> None:
    environment = folder / ".venv"
    with disk.locked_folder(folder):
        if not needs_sync(folder):
            return
        is_new = not _has_usable_python(folder)
        try:
            if is_new:
                _create(folder)
            if not _has_usable_python(folder):
                # uv overlooks `requires-python` in a project without a version.
                _create(folder, "--python", python_needs(folder).python)
            _install(folder)
        except (RunError, OSError) as error:
            if is_new:
                files.remove(str(environment))
            raise RunError(
                f"{error}\nTo supply the environment yourself, {'make' if is_new else 'replace'} {environment} "
                f"{'as' if is_new else 'with'} a virtual environment, a conda prefix or a link to either. "
                "It is then used as it is."
            ) from None


def _is_ours(environment: Path) -> bool:
    """Also where there is none yet."""
    if links.is_link(environment) or environment.is_file() or conda.is_prefix(str(environment)):
        return False
    if not environment.exists() or set(os.listdir(environment)) <= {"spade.lock", _STAMP}:
        return True
    settings = _settings(environment)
    return settings.get("prompt") == _PROMPT or _stamp(environment) is not None


def _has_usable_python(folder: Path) -> bool:
    version = re.match(r"\d+(\.\d+)*", _settings(folder / ".venv").get("version_info", ""))
    return bool(version and programs.python_in(folder / ".venv").exists() and python_needs(folder).accepts(version[0]))


def _create(folder: Path, *options: str) -> None:
    environment = folder / ".venv"
    files.remove(str(environment))
    # Marked before uv starts, so that neither another run nor the next after a kill takes it for the user's.
    environment.mkdir()
    _set_stamp(environment, "")
    _uv(folder, "venv", "--allow-existing", "--prompt", _PROMPT, *options, str(environment))


def _install(folder: Path) -> None:
    stamp = ""  # Left empty by an installation that did not finish, it has the next run try again.
    _set_stamp(folder / ".venv", stamp)
    try:
        if python_needs(folder).packages:
            _uv(folder, "sync", "--inexact", "--compile-bytecode")
        stamp = _requirements(folder)
    finally:
        # Also after a failure, since uv may have made the venv again for another Python.
        _set_stamp(folder / ".venv", stamp)


def _settings(environment: Path) -> dict[str, str]:
    try:
        lines = (environment / "pyvenv.cfg").read_text("utf-8", "replace").splitlines()
    except FileNotFoundError:
        return {}
    return {key.strip(): value.strip() for key, _, value in (line.partition("=") for line in lines)}


def _stamp(environment: Path) -> str | None:
    settings = _settings(environment)
    if _STAMP not in settings and "uv" in settings and (environment / _STAMP).is_file():
        return (environment / _STAMP).read_text("utf-8", "replace")
    return settings.get(_STAMP)


def _set_stamp(environment: Path, stamp: str) -> None:
    settings = _settings(environment) | {_STAMP: stamp}
    text = "".join(f"{key} = {value}\n" for key, value in settings.items() if key)
    files.write_atomically(str(environment / "pyvenv.cfg"), text)
    (environment / _STAMP).unlink(missing_ok=True)


def _requirements(folder: Path) -> str:
    paths = (folder / "pyproject.toml", folder / "uv.lock")
    digests = [files.file_digest(str(path)) for path in paths if path.exists()]
    # Earlier releases left the groups out, so their stamp must not match where there are some.
    return files.digest_of(digests + ["groups"] * python_needs(folder).groups)


def _uv(folder: Path, *arguments: str) -> None:
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("VIRTUAL_", "SPADE_SECRET"))}
    variables = programs.UV_VARIABLES | variables | {"UV_PROJECT_ENVIRONMENT": str(folder / ".venv")}
    # On Windows, Python is seldom on PATH, and uv would download one.
    variables["PATH"] = os.pathsep.join([variables.get("PATH", os.defpath), os.path.dirname(programs.BASE_PYTHON)])
    with tempfile.TemporaryFile() as log:
        command = [find_uv_bin(), "--color=never", "--quiet", *arguments]
        if processes.run(command, str(folder), variables, log.fileno(), log.fileno()):
            log.seek(0)
            message = " ".join(log.read().decode(errors="replace").split())
            raise RunError(f"`uv {arguments[0]}` failed in {folder}: {message[-1000:]}")
