"""Words the system's errors. Windows gives "access is denied" or "cannot find the path" for quite other causes."""

import os
import sys

if sys.platform == "win32":
    from spade_platform import win32

_LONGEST_PATH = 247
"""Of a folder. A file's may have 12 characters more."""


def describe_os_error(error: OSError) -> str:
    if not (paths := _paths_in(error)):
        return error.strerror or str(error)
    for path in reversed(paths):
        if cause := _hidden_cause(error, path):
            return f"cannot use {path}: {cause}"
    return f"{error.strerror or error}: {paths[0]}"


def hidden_cause(error: OSError) -> str | None:
    """For a message that names the file itself. None where the system's own words are right."""
    return next(filter(None, (_hidden_cause(error, path) for path in reversed(_paths_in(error)))), None)


def _paths_in(error: OSError) -> list[str]:
    return [os.fsdecode(path) for path in (error.filename, error.filename2) if isinstance(path, str | bytes)]


def _hidden_cause(error: OSError, path: str) -> str | None:
    if sys.platform == "win32":
        if isinstance(error, PermissionError) and win32.is_in_use(path):
            return "it is open in another program, such as Excel; close it there, and try again"
        if isinstance(error, FileNotFoundError) and len(path) > _LONGEST_PATH and not win32.allows_long_paths():
            return "the path is too long for Windows; move the project to a folder with a shorter one"
    return None
