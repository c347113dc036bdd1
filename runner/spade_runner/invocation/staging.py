"""Lays out the working folder that a block starts in."""

import functools
import itertools
import os
import tempfile

from spade_runner.jobs import EMPTY_FOLDER, Job
from spade_runner.system import files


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
            link = f"{folder}/inputs/{name}/{file.name}"
            if file.digest == EMPTY_FOLDER:
                os.makedirs(link, exist_ok=True)
                continue
            if "/" in file.name:
                os.makedirs(os.path.dirname(link), exist_ok=True)
            os.symlink(file.path, link)


def was_metadata_read(job: Job, folder: str) -> bool:
    """Judged by access times. True where the file system does not record them."""
    return not records_access_times(job.run_folder) or any(_was_read(f"{folder}/{name}") for name in job.metadata_files)


def _write_unread(path: str, text: str) -> None:
    files.write(path, text)
    os.utime(path, (0, os.stat(path).st_mtime))


def _was_read(path: str) -> bool:
    try:
        return os.stat(path).st_atime != 0
    except FileNotFoundError:
        return True


@functools.cache
def records_access_times(folder: str) -> bool:
    with tempfile.NamedTemporaryFile(dir=folder, prefix=".") as probe:
        _write_unread(probe.name, "probe")
        probe.read()
        return _was_read(probe.name)
