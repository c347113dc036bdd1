"""Files on this machine's disks."""

import os
import shutil
import socket
import stat
import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from io import BufferedIOBase
from pathlib import Path
from typing import Self

import psutil

from spade_blocks.findings import BlockError
from spade_blocks.storage.resource import PARTIAL, FileSystemResource, ResourceInfo
from spade_platform import disk
from spade_platform.errors import hidden_cause
from spade_platform.names import why_refused

_SECOND = 10**9


class LocalResource(FileSystemResource):
    def __init__(self, path: Path, *, names_folder: bool = False) -> None:
        self._path = path
        # `..` stays in the path itself, where it may follow a symbolic link.
        self._normalised = Path(os.path.normpath(path))
        self.key = self._normalised.as_posix().lstrip("/")
        self.names_folder = names_folder

    @classmethod
    def at(cls, text: str, base: Path) -> Self:
        return cls(base / os.path.expanduser(text), names_folder=text.endswith(("/", os.sep)))

    def __str__(self) -> str:
        return str(self._normalised)

    @property
    def uri(self) -> str:
        return self._normalised.as_uri()

    @property
    def parent(self) -> "LocalResource":
        return LocalResource(self._path.parent)

    def child(self, name: str) -> "LocalResource":
        return LocalResource(self._path / name)

    def stat(self) -> ResourceInfo:
        try:
            status = self._path.stat()
        except OSError:
            if self._why_refused():
                raise FileNotFoundError(self._path) from None
            raise
        is_folder = stat.S_ISDIR(status.st_mode)
        if not is_folder and not stat.S_ISREG(status.st_mode):
            since = f", since {reason}" if (reason := self._why_refused()) else ""
            raise BlockError("storage-error", f"{self} is a device, pipe or socket, not a file{since}")
        modified = datetime.fromtimestamp(status.st_mtime, UTC)
        return ResourceInfo(self, is_folder, status.st_size, modified, version=_version(self._path, status))

    def entries(self, prefix: str = "") -> list[ResourceInfo]:
        with os.scandir(self._path) as found:
            # A symbolic link to a folder is not followed, since it may lead back here.
            names = [
                entry.name
                for entry in found
                if entry.name.startswith(prefix)
                and not entry.name.startswith(PARTIAL)
                and (os.path.isfile(entry) if entry.is_symlink() else entry.is_file() or entry.is_dir())
            ]
        return [info for name in names if (info := self.child(name)._stat_listed())]

    def broken_links(self) -> list[str]:
        return sorted(each.name for each in self._path.glob("*") if each.is_symlink() and not os.path.exists(each))

    def download(self, target: Path) -> Path:
        return shutil.copyfile(self._path, target)

    def open(self) -> BufferedIOBase:
        return self._path.open("rb")

    def prepare(self) -> None:
        self._check_name()
        try:
            self._path.mkdir(parents=True, exist_ok=True)
        except FileExistsError as error:
            raise BlockError("storage-error", f"{error.filename} is a file, where a folder is needed") from error
        prefix = _partial_prefix()
        for leftover in self._path.glob(f"{prefix}*"):
            writer = leftover.name.removeprefix(prefix).partition("-")[0]
            if writer.isdecimal() and not psutil.pid_exists(int(writer)):
                with suppress(OSError):
                    leftover.unlink()

    def upload(self, source: Path, *, overwrite: bool) -> None:
        self._check_name()
        destination = self._path.resolve()  # Through a symbolic link, as `cp` writes.
        partial = destination.with_name(f"{_partial_prefix()}{os.getpid()}-{uuid.uuid4().hex[:8]}")
        try:
            shutil.copyfile(source, partial)
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            if overwrite:
                with suppress(FileNotFoundError):
                    shutil.copymode(destination, partial)
                disk.replace(partial, destination)
            else:
                _create(destination, partial)
        finally:
            with suppress(OSError):  # `prepare` removes what is left.
                disk.unlink(partial)

    def _stat_listed(self) -> ResourceInfo | None:
        """None if it has gone since. One that is there and cannot be read must not be left out in silence."""
        with self.explaining_errors("read"):
            try:
                return self.stat()
            except FileNotFoundError as error:
                if hidden_cause(error):
                    raise
                return None

    def _why_refused(self) -> str | None:
        names = self._normalised.parts[bool(self._normalised.anchor) :]
        return next(filter(None, map(why_refused, names)), None)

    def _check_name(self) -> None:
        if reason := self._why_refused():
            raise BlockError("storage-error", f"cannot write {self}: {reason}; change `uri`")

    def _cause(self, error: Exception) -> str:
        return (isinstance(error, OSError) and hidden_cause(error)) or super()._cause(error)


def _version(path: Path, status: os.stat_result) -> str | None:
    """None while a further edit could still get the same time stamps, which advance in ticks."""
    changed = disk.changed_ns(path, status)
    tick = 2 * _SECOND if changed % _SECOND == 0 else _SECOND // 20
    if time.time_ns() - max(status.st_mtime_ns, changed) <= tick:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {changed} {status.st_ino}"


def _partial_prefix() -> str:
    """Names the machine, because only there can one tell that the writer has died."""
    return f"{PARTIAL}{socket.gethostname()}@"


def _create(destination: Path, partial: Path) -> None:
    """Unlike a rename, a link fails if another writer got there first."""
    try:
        os.link(partial, destination)
    except FileExistsError:
        raise
    except OSError:  # This file system has no hard links.
        disk.replace(partial, destination)
