"""Reads and replaces users' files. Line ends and a BOM stay as they are."""

import errno
import os
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from spade_blocks.conventions.file_kinds import SNIFFED_LENGTH
from spade_lsp.syntax.limits import MAX_SIZE, TOO_LARGE
from spade_lsp.syntax.source import Source
from spade_platform.disk import changed_ns, replace
from spade_platform.errors import hidden_cause
from spade_platform.paths import is_on_another_server

Stamp = tuple[int, int, int]


class NotText(Exception):
    """The file can be opened, but is not one that we can read."""

    def __init__(self, message: str, too_large: bool = False) -> None:
        super().__init__(message)
        self.too_large = too_large


def read_source(path: Path) -> Source:
    with path.open("rb") as stream:
        data = stream.read(MAX_SIZE + 1)
    if len(data) > MAX_SIZE:
        raise NotText(TOO_LARGE, too_large=True)
    try:
        return Source(data.decode(), str(path))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise NotText(f"the file is not UTF-8 text (see line {line}); save it as UTF-8") from None


def read_start(path: Path) -> str:
    """Enough to tell what kind of file it is, even one that is not all text; empty if it cannot be read."""
    try:
        with path.open(encoding="utf-8", errors="replace") as stream:
            return stream.read(SNIFFED_LENGTH)
    except OSError:
        return ""


def why_unreadable(error: OSError | NotText) -> str:
    return (hidden_cause(error) or error.strerror if isinstance(error, OSError) else None) or str(error)


def stamp(path: Path) -> Stamp | None:
    """Changes when the file does. None for what is not a regular file, since reading a pipe could block."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_mtime_ns, changed_ns(path, status), status.st_size) if stat.S_ISREG(status.st_mode) else None


def list_folder(folder: Path | str) -> list[os.DirEntry[str]]:
    """Empty for a folder that is missing or unreadable."""
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except (OSError, ValueError):
        return []


def names_in(base: Path | None, folder: str) -> list[str]:
    """What a folder holds, with a slash after each folder. A relative one starts at `base`."""
    if (base is None and not os.path.isabs(folder)) or is_on_another_server(folder, base or ""):
        return []
    entries = list_folder(os.path.join(base or "", folder))
    return sorted(entry.name + "/" * os.path.isdir(entry) for entry in entries if entry.name.isprintable())


def why_left_alone(path: Path, text: str) -> str | None:
    """Why the file, which held `text` when it was read, must not be replaced."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        return "it is not a regular file"
    # The system would let root write to it, and anyone replace it.
    if not status.st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) or not os.access(path, os.W_OK):
        return "it is read-only"
    return None if path.read_bytes() == text.encode() else "it changed while it was being checked"


def replace_text(path: Path, text: str) -> None:
    """All or nothing. Links of both kinds, the owner and the permissions stay, but for Windows' access lists."""
    target, data = path.resolve(), text.encode()
    is_writable = os.access(target, os.W_OK)
    if is_writable and target.stat().st_nlink > 1:
        return _overwrite(target, data)
    try:
        _swap(target, data, needs_owner=is_writable)
    except OSError as error:
        # The folder takes no new file, the owner is another, or the file is mounted by itself.
        if not (is_writable and error.errno in (errno.EACCES, errno.EPERM, errno.EINVAL, errno.EROFS, errno.EBUSY)):
            raise
        _overwrite(target, data)


def _swap(target: Path, data: bytes, needs_owner: bool) -> None:
    """In one step, so that not even a kill leaves half a file."""
    partial = target.with_name(f".spade-lsp.{os.urandom(4).hex()}")
    old = target.stat() if target.exists() else None
    try:
        partial.touch(0o600 if old else 0o666, exist_ok=False)
        _write(partial, data)
        if old:
            new = partial.stat()
            if needs_owner and (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
                shutil.chown(partial, old.st_uid, old.st_gid)
            # Unlike the mode alone, this brings access lists and other attributes. The old time must not stay.
            shutil.copystat(target, partial)
            os.utime(partial)
        replace(partial, target)
    finally:
        with suppress(OSError):
            partial.unlink()


def _overwrite(target: Path, data: bytes) -> None:
    """In place, with a copy of the old content in the temporary folder until one or the other is surely written."""
    old = target.read_bytes()
    descriptor, name = tempfile.mkstemp(prefix="spade-lsp-", suffix=target.suffix)
    os.close(descriptor)
    backup, is_whole = Path(name), True
    try:
        _write(backup, old)
        try:
            is_whole = False
            _write(target, data)
            is_whole = True
        finally:
            if not is_whole:
                _write(target, old)
                is_whole = True
    except OSError as error:
        raise error if is_whole else OSError(error.errno, f"{error.strerror}; its old text is in {backup}") from None
    finally:
        if is_whole:
            backup.unlink()


def _write(path: Path, data: bytes) -> None:
    """Over what is there, since emptying the file first would give up its space on a full disk."""
    with path.open("r+b") as stream:
        stream.write(data)
        stream.truncate()
        os.fsync(stream.fileno())


def absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(path))
