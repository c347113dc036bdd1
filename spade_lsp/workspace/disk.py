"""Reads and replaces users' files. Line ends and a BOM stay as they are."""

import os
import shutil
import stat
from pathlib import Path

from spade_blocks.conventions.file_kinds import SNIFFED_LENGTH
from spade_lsp.syntax.limits import MAX_SIZE, TOO_LARGE
from spade_lsp.syntax.source import Source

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
    return (error.strerror if isinstance(error, OSError) else None) or str(error)


def stamp(path: Path) -> Stamp | None:
    """Changes when the file does. None for what is not a regular file, since reading a pipe could block."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_mtime_ns, status.st_ctime_ns, status.st_size) if stat.S_ISREG(status.st_mode) else None


def list_folder(folder: Path | str) -> list[os.DirEntry[str]]:
    """Empty for a folder that is missing or unreadable."""
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except (OSError, ValueError):
        return []


def names_in(base: Path | None, folder: str) -> list[str]:
    """What a folder holds, with a slash after each folder. A relative one starts at `base`."""
    if base is None and not os.path.isabs(folder):
        return []
    entries = list_folder(os.path.join(base or "", folder))
    return sorted(entry.name + "/" * os.path.isdir(entry) for entry in entries if entry.name.isprintable())


def replace_text(path: Path, text: str) -> None:
    """All at once or not at all. A link stays a link, and permissions stay as they were."""
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        partial.write_bytes(text.encode())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(path))
