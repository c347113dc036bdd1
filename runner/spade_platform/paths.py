"""Paths as text, with forward slashes on every system: `C:/data/a.csv`.

Windows takes them too. So the engine can join, compare and store paths as text, which is much quicker than `Path`.
"""

import os
import re
import sys
from urllib.parse import unquote_to_bytes, urlsplit

AnyPath = str | os.PathLike[str]

_WINDOWS_ROOT = re.compile(r"[A-Za-z]:[/\\]|\\\\[\w?]|/")
_SERVER = re.compile(r"//(?:\?/UNC/)?([^/]+)", re.IGNORECASE)


def slashed(path: AnyPath) -> str:
    if sys.platform == "win32":
        return os.fspath(path).replace("\\", "/")
    return os.fspath(path)


def real(path: AnyPath) -> str:
    return slashed(os.path.realpath(path))


def normal(path: AnyPath) -> str:
    return slashed(os.path.normpath(path))


def relative(path: AnyPath, start: AnyPath) -> str:
    """The whole path, if the two are on different drives."""
    try:
        return slashed(os.path.relpath(path, start))
    except ValueError:
        return slashed(path)


def is_absolute(text: str) -> bool:
    """Of text that may be anything. A single backslash begins too many regular expressions to count."""
    if sys.platform == "win32":
        return _WINDOWS_ROOT.match(text) is not None
    return text.startswith("/")


def is_within(path: str, folder: str) -> bool:
    if sys.platform == "win32":
        path, folder = slashed(path).lower(), slashed(folder).lower()
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def of_file_uri(uri: str) -> str:
    parts = urlsplit(uri)
    path = os.fsdecode(unquote_to_bytes(parts.path))
    if sys.platform == "win32":
        is_local = parts.netloc in ("", "localhost")
        return re.sub("^/(?=[A-Za-z]:)", "", path) if is_local else f"//{parts.netloc}{path}"
    return path


def for_working_in(folder: str) -> str:
    """By its drive letter, if it is on a share that has one. Windows' shell cannot work in any other share."""
    if sys.platform == "win32" and _SERVER.match(slashed(folder)):
        from spade_platform import win32

        for drive, share in win32.mapped_drives().items():
            if is_within(folder, share):
                return f"{drive}/{folder[len(share) + 1 :]}"
    return folder


def is_on_another_server(path: AnyPath, base: AnyPath) -> bool:
    """Whether merely looking at it makes the system sign in to a server, other than the one that holds `base`."""
    if sys.platform == "win32":
        named, own = (_SERVER.match(slashed(each).lower()) for each in (path, base))
        return named is not None and (own is None or named[1] != own[1])
    return False
