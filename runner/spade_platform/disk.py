"""Opens, replaces, measures and locks files."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from spade_platform.paths import AnyPath

if sys.platform == "win32":
    from spade_platform import win32

    _BINARY = os.O_BINARY
else:
    _BINARY = 0

_PAUSES_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
_CLUSTER_BYTES = 4096


def open_for_writing(path: str, flags: int, mode: int = 0o666) -> int:
    """Creates it if need be. Bytes are written as they are."""
    return os.open(path, os.O_WRONLY | os.O_CREAT | _BINARY | flags, mode)


def replace(source: AnyPath, target: AnyPath) -> None:
    patiently(os.replace, source, target)


def patiently(move: Callable[[AnyPath, AnyPath], None], source: AnyPath, target: AnyPath) -> None:
    """Windows refuses while either is open, so this waits a moment for a reader or a virus scanner to finish."""
    if sys.platform == "win32":
        for pause in _PAUSES_SECONDS:
            with suppress(PermissionError):
                return move(source, target)
            time.sleep(pause)
    return move(source, target)


def unlink(path: AnyPath) -> None:
    """Also a file that is read-only."""
    try:
        os.unlink(path)
    except PermissionError:
        if sys.platform != "win32":
            raise
        os.chmod(path, stat.S_IWRITE)
        os.unlink(path)


def changed_ns(path: AnyPath, status: os.stat_result) -> int:
    """When the file or its attributes last changed. Unlike the time of modification, programs do not set it back."""
    if sys.platform == "win32":
        # Python's `st_ctime` is the time of creation here.
        with suppress(OSError):
            if (changed := win32.change_time_ns(os.fspath(path))) > 0:
                return changed
        return status.st_mtime_ns
    return status.st_ctime_ns


def bytes_taken(status: os.stat_result) -> int:
    if sys.platform == "win32":
        return -(-status.st_size // _CLUSTER_BYTES) * _CLUSTER_BYTES
    return status.st_blocks * 512


def is_executable(path: AnyPath) -> bool:
    """Whether it has the permission. Windows goes by a file's name instead."""
    return sys.platform != "win32" and os.access(path, os.X_OK)


@contextmanager
def locked_folder(folder: AnyPath) -> Iterator[None]:
    """Between processes. It leaves no file in the folder."""
    if sys.platform == "win32":
        import tempfile

        from filelock import FileLock

        status = os.stat(folder)
        with FileLock(os.path.join(tempfile.gettempdir(), f"spade-lsp-{status.st_dev}-{status.st_ino}.lock")):
            yield
    else:
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        try:
            with suppress(OSError):  # Some network file systems have no locks.
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)


def names_in(folder: str) -> list[str]:
    """Empty for a folder that cannot be listed."""
    try:
        return os.listdir(folder)
    except OSError:
        return []
