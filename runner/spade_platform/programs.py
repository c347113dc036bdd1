"""Where programs are, and the variables without which they do not start."""

import functools
import os
import sys
from contextlib import suppress
from pathlib import Path

from spade_platform.disk import names_in

if sys.platform == "win32":
    PROGRAM_ENDINGS = (".exe", ".cmd", ".bat")
    VENV_PYTHON = "Scripts/python.exe"
    SYSTEM_VARIABLES = frozenset(
        {"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "OS", "TEMP", "TMP", "R_USER"}
        | {"USERNAME", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA"}
        | {"PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMW6432", "COMMONPROGRAMFILES"}
        | {"NUMBER_OF_PROCESSORS", "PROCESSOR_ARCHITECTURE"}
    )
    # Without it, `open` and `print` use the machine's code page, and garble the args.
    PYTHON_VARIABLES = {"PYTHONUTF8": "1"}
    # OneDrive refuses the hard links that uv makes.
    UV_VARIABLES = {"UV_LINK_MODE": "copy"}
    CONDA_SHARE = "Library/share"
else:
    PROGRAM_ENDINGS = ("",)
    VENV_PYTHON = "bin/python"
    SYSTEM_VARIABLES = frozenset[str]()
    PYTHON_VARIABLES = dict[str, str]()
    UV_VARIABLES = dict[str, str]()
    CONDA_SHARE = "share"

BASE_PYTHON: str = getattr(sys, "_base_executable", sys.executable)
"""The interpreter that our virtual environment was made from."""
HAS_NAMESPACES = sys.platform == "linux"
"""The sandbox is made of these."""


def variable_name(name: str) -> str:
    """As `os.environ` spells it."""
    return name.upper() if sys.platform == "win32" else name


def program_at(path: Path) -> Path | None:
    """`path` lacks the ending that Windows gives programs."""
    candidates = (Path(f"{path}{ending}") for ending in PROGRAM_ENDINGS)
    return next((each for each in candidates if os.path.isfile(each) and os.access(each, os.X_OK)), None)


def program_names(folder: str) -> set[str]:
    """The words that may start something in a folder on `PATH`."""
    names = set(names_in(folder))
    if sys.platform == "win32":
        return {each for name in names if name.lower().endswith(PROGRAM_ENDINGS) for each in (name, name[:-4])}
    return names


def python_in(prefix: Path) -> Path:
    """Of a virtual environment or a conda prefix. It need not exist."""
    if sys.platform == "win32" and (prefix / "conda-meta").is_dir():
        return prefix / "python.exe"
    return prefix / VENV_PYTHON


def program_folders(prefix: str) -> list[str]:
    """What activating a virtual environment or a conda prefix puts on `PATH`."""
    if sys.platform == "win32":
        of_conda = ["", "Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts", "bin"]
        names = of_conda if os.path.isdir(f"{prefix}/conda-meta") else ["Scripts"]
        return [os.path.normpath(f"{prefix}/{name}") for name in names]
    return [f"{prefix}/bin"]


def package_folders(prefix: str) -> list[Path]:
    pattern = "Lib/site-packages" if sys.platform == "win32" else "lib/py*/site-packages"
    return list(filter(os.path.isdir, Path(prefix).glob(pattern)))


def with_installed_r(search_path: str) -> str:
    """R's installer for Windows leaves `PATH` alone, and notes its folder in the registry."""
    return os.pathsep.join(filter(None, [search_path, _registered_r()]))


@functools.cache
def _registered_r() -> str | None:
    if sys.platform == "win32":
        import winreg

        for root in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
            with suppress(OSError), winreg.OpenKey(root, r"SOFTWARE\R-core\R") as key:
                home = winreg.QueryValueEx(key, "InstallPath")[0]
                # Where there is a `bin/x64`, the programs in `bin` only start those, through a shell.
                if folder := next(filter(os.path.isdir, (rf"{home}\bin\x64", rf"{home}\bin")), None):
                    return folder
    return None
