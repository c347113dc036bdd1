"""Stores equal files once, as hard links to one another."""

import os
import stat
from contextlib import suppress

from spade_platform import disk
from spade_runner.state import layout
from spade_runner.system import files

_SMALLEST = 4097
"""A smaller file takes one block of the disk, which is not worth the system calls."""


def deduplicate(path: str, digest: str, status: os.stat_result, store: str) -> None:
    """Where the file system has no hard links, or no more for this file, it stays as it is."""
    if status.st_size < _SMALLEST:
        return
    # Links share their permissions, so a private file is never joined with a public one.
    known = f"{store}/{layout.OBJECTS}/{digest}-{stat.S_IMODE(status.st_mode):o}"
    partial = f"{known}.{os.urandom(4).hex()}"
    with suppress(OSError):
        try:
            os.link(path, known)
        except FileExistsError:
            os.link(known, partial)
            # A block that edits its input alters the known file.
            if files.file_digest(partial) == digest:
                os.replace(partial, path)
            else:
                os.unlink(partial)
                os.link(path, partial)
                os.replace(partial, known)


def may_be_shared(status: os.stat_result) -> bool:
    return stat.S_ISREG(status.st_mode) and status.st_nlink > 1


def link_counts(store: str) -> dict[int, int]:
    """For each inode, the number of outputs that are that file."""
    return {status.st_ino: status.st_nlink - 1 for status in files.walk_statuses(f"{store}/{layout.OBJECTS}")}


def remove_unlinked(store: str) -> None:
    with suppress(FileNotFoundError):
        for entry in os.scandir(f"{store}/{layout.OBJECTS}"):
            with suppress(OSError):
                if os.stat(entry).st_nlink == 1 or "." in entry.name:
                    disk.unlink(entry)
