"""Small file operations that several parts share."""

import functools
import hashlib
import json
import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress

from spade_platform import disk, links

_CHUNK = 2**18


def digest_of(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


def file_digest(path: str) -> str:
    # hashlib.file_digest clears a large buffer for each file, which dominates when files are small.
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as stream:
        while chunk := stream.read(_CHUNK):
            digest.update(chunk)
    return digest.hexdigest()


def write(path: str, text: str | bytes, umask: int = 0) -> None:
    # `open` makes twice the system calls, and each invocation writes several small files.
    descriptor = disk.open_for_writing(path, os.O_TRUNC, 0o666 & ~umask)
    try:
        data = text.encode() if isinstance(text, str) else text
        while data:
            data = data[os.write(descriptor, data) :]
    finally:
        os.close(descriptor)


def write_atomically(path: str, text: str | bytes, umask: int = 0) -> None:
    partial = f"{path}.{os.urandom(4).hex()}"
    try:
        write(partial, text, umask)
        disk.replace(partial, path)
    except OSError:
        remove(partial)
        raise


def remove(path: str) -> None:
    """Removes whatever is there, even folders that a block left read-only or nested very deep. Follows no link."""
    if links.is_link(path):
        os.unlink(path)
    elif os.path.isfile(path):
        disk.unlink(path)
    elif os.path.isdir(path):
        try:
            shutil.rmtree(path)
        except (OSError, RecursionError):
            _flatten(path)
            shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def _flatten(top: str) -> None:
    """Makes every folder a writable child of `top`, and removes the files."""
    os.chmod(top, stat.S_IRWXU)
    pending = [top]
    while pending:
        for entry in list(os.scandir(pending.pop())):
            if links.is_link(entry) or not entry.is_dir():
                remove(entry.path)
            else:
                os.chmod(entry, stat.S_IRWXU)
                pending.append(f"{top}/{os.urandom(8).hex()}")
                os.rename(entry, pending[-1])


def walk_statuses(top: str) -> Iterator[os.stat_result]:
    """Of a folder and of all in it that can be reached. Follows no link."""
    pending = [top]
    while pending:
        with suppress(OSError):
            yield (status := os.lstat(path := pending.pop()))
            if stat.S_ISDIR(status.st_mode) and not links.is_status_of_link(status):
                pending += [f"{path}/{name}" for name in os.listdir(path)]


def stamp(path: str, status: os.stat_result) -> tuple[int, ...]:
    """It never returns to an earlier value, since programs do not set the time of the last change."""
    return status.st_size, status.st_mtime_ns, disk.changed_ns(path, status)


def link_finder() -> Callable[[str], tuple[int, ...]]:
    @functools.cache
    def links_on(path: str) -> tuple[int, ...]:
        """When each link on the way to an existing file was made. One that is switched and switched back is new."""
        if (parent := os.path.dirname(path)) == path:
            return ()
        if (target := links.target_of(path)) is not None:
            with suppress(OSError):
                return (*links_on(parent), os.lstat(path).st_ctime_ns, *links_on(os.path.join(parent, target)))
        return links_on(parent)

    return links_on


def umask_for(mode: int) -> int:
    """What keeps a copy from those who cannot read a file of that mode."""
    return (0 if mode & stat.S_IRGRP else stat.S_IRWXG) | (0 if mode & stat.S_IROTH else stat.S_IRWXO)
