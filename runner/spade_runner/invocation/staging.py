"""Lays out the working folder that a block starts in."""

import functools
import itertools
import os
from collections.abc import Iterator
from contextlib import suppress

from spade_platform import links
from spade_platform.paths import is_on_another_server
from spade_runner.jobs import EMPTY_FOLDER, Job, Result, StoredFile
from spade_runner.state.record import first_altered
from spade_runner.system import files

_YEAR_SECONDS = 365 * 24 * 3600
_LONG_AGO = 20 * _YEAR_SECONDS
"""FAT has no times before 1980, and rounds those of access to the day."""


def fresh_folder(job: Job) -> str:
    """A second attempt must not meet what the first left, or is still writing."""
    folder = first = f"{job.run_folder}/{job.name}"
    for attempt in itertools.count(2):
        try:
            os.mkdir(folder)
            break
        except FileExistsError:
            folder = f"{first}~{attempt}"
    return folder


def stage(job: Job, folder: str) -> None:
    for name in ("inputs", "outputs", "logs"):
        os.mkdir(f"{folder}/{name}")
    files.write(f"{folder}/params.yaml", job.template.params)
    for name, text in job.metadata_files.items():
        _write_unread(f"{folder}/{name}", text)
    for name, listing in job.inputs.items():
        os.mkdir(f"{folder}/inputs/{name}")
        # Folders are real and only files are links, so what a block leaves beside an input stays out of the cache.
        for file in listing:
            link = _place(folder, name, file)
            if file.digest == EMPTY_FOLDER:
                os.makedirs(link, exist_ok=True)
                continue
            if "/" in file.name:
                os.makedirs(os.path.dirname(link), exist_ok=True)
            links.link(file.path, link)


def by_real_path(job: Job, folder: str) -> dict[str, StoredFile]:
    """The staged files, by where their paths in `inputs/` lead."""
    if links.ARE_SYMBOLIC:
        return {file.path: file for listing in job.inputs.values() for file in listing}
    return {place: file for place, file in _places(job, folder) if not first_altered([file._replace(path=place)])}


def remove_copies(job: Job, result: Result) -> None:
    """Inputs that could not be linked would fill the disk. Links stay, since an output such as a VRT may name them."""
    if links.ARE_SYMBOLIC:
        return
    needed = {file.path for items in result.items.values() for item in items for file in item.files}
    for place, _ in _places(job, result.folder):
        with suppress(OSError):
            if place not in needed and os.stat(place).st_nlink == 1:
                files.remove(place)


def was_metadata_read(job: Job, folder: str) -> bool:
    """Judged by access times. True where the file system does not record them."""
    return not records_access_times(job.run_folder) or any(_was_read(f"{folder}/{name}") for name in job.metadata_files)


def _places(job: Job, folder: str) -> Iterator[tuple[str, StoredFile]]:
    for name, listing in job.inputs.items():
        yield from ((_place(folder, name, file), file) for file in listing if file.digest != EMPTY_FOLDER)


def _place(folder: str, input_name: str, file: StoredFile) -> str:
    return f"{folder}/inputs/{input_name}/{file.name}"


def _write_unread(path: str, text: str) -> None:
    files.write(path, text)
    os.utime(path, (_LONG_AGO, os.stat(path).st_mtime))


def _was_read(path: str) -> bool:
    try:
        return os.stat(path).st_atime > _LONG_AGO + _YEAR_SECONDS
    except FileNotFoundError:
        return True


@functools.cache
def records_access_times(folder: str) -> bool:
    if is_on_another_server(folder, ""):  # A share may record them late.
        return False
    _write_unread(probe := f"{folder}/.{os.urandom(8).hex()}", "probe")
    try:
        files.file_digest(probe)
        return _was_read(probe)
    finally:
        with suppress(OSError):
            os.unlink(probe)
