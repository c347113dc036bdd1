"""Locks between processes, also on a file system that has none of its own."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

from spade_runner.errors import RunError

_UNSUPPORTED = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)
_SOFT_WAIT_SECONDS = 60


@contextmanager
def locked(path: Path, mode: int | None = None) -> Iterator[None]:
    try:
        lock = _acquire(path, blocking=True, mode=mode)
    except Timeout as error:
        raise RunError(
            f"this file system has no locks, and another run holds {error.lock_file}; if none is running, delete it"
        ) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def locked_if_free(path: Path) -> Iterator[bool]:
    try:
        lock = _acquire(path, blocking=False)
    except Timeout:
        lock = None
    try:
        yield lock is not None
    finally:
        if lock:
            lock.release()


def is_locked(path: Path) -> bool:
    with locked_if_free(path) as is_free:
        return not is_free


def _acquire(path: Path, blocking: bool, mode: int | None = None) -> BaseFileLock:
    permissions: dict[str, Any] = {} if mode is None else {"mode": mode}
    lock: BaseFileLock = FileLock(path, fallback_to_soft=False, **permissions)
    try:
        lock.acquire(blocking=blocking)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
        # The file's existence is the lock. It names its process, so one that died on this machine loses it.
        lock = SoftFileLock(f"{path}.soft")
        lock.acquire(timeout=_SOFT_WAIT_SECONDS if blocking else 0.2)
    return lock
