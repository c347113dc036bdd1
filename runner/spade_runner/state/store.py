"""The life of `.spade/`: a folder for each run, the pruning of old ones, and `clean`."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from spade_runner.errors import RunError
from spade_runner.state import layout
from spade_runner.system import files

_LOCK = ".lock"
_PRUNED = ".swept"


class Store(NamedTuple):
    folder: str
    run_folder: str


@contextmanager
def open_store(pipeline_folder: Path, pipeline: str) -> Iterator[Store]:
    """Locks a new run folder against other runs and `clean`."""
    (pipeline_folder / layout.ROOT).mkdir(exist_ok=True)
    root = (pipeline_folder / layout.ROOT).resolve()
    folder = root / f"v{layout.FORMAT}"
    runs = folder / layout.RUNS / (pipeline.replace("/", "_").strip(".") or "pipeline")
    with FileLock(root / _LOCK):
        for earlier in runs.glob("*/"):
            if not (earlier / _PRUNED).exists() and not _is_running(earlier):
                _prune(earlier)
        if not (root / ".gitignore").exists():
            files.write_atomically(str(root / ".gitignore"), "*\n")
        for part in (layout.CACHE, layout.PREVIEWS):
            (folder / part).mkdir(parents=True, exist_ok=True)
        run_folder = runs / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"
        run_folder.mkdir(parents=True)
        running = FileLock(run_folder / _LOCK)
        running.acquire()
    try:
        yield Store(str(folder), str(run_folder))
    finally:
        running.release()


def clean(pipeline_folder: Path) -> int:
    """Removes the stores of every format, and returns the bytes freed.

    Nothing else in `.spade/` is touched: in a home folder, Spade keeps its installed blocks there.
    """
    root = pipeline_folder / layout.ROOT
    if not root.is_dir():
        return 0
    with FileLock(root / _LOCK):
        stores = [folder for folder in root.iterdir() if re.fullmatch(r"v\d+", folder.name)]
        if any(_is_running(run.parent) for store in stores for run in store.glob(f"{layout.RUNS}/*/*/{_LOCK}")):
            raise RunError(f"a pipeline is running in {pipeline_folder}: wait for it, or cancel it")
        freed = sum(map(_disk_use, stores))
        for store in stores:
            files.remove(str(store))
        if set(os.listdir(root)) <= {_LOCK, ".gitignore"} and not root.is_symlink():
            files.remove(str(root))
    return freed


def _is_running(run_folder: Path) -> bool:
    try:
        with FileLock(run_folder / _LOCK, blocking=False):
            return False
    except Timeout:
        return True


def _prune(run_folder: Path) -> None:
    """Keeps only what the cache can use: not failed, stopped or always-run work."""
    # A lost cluster worker may still be writing here. What cannot be removed is tried again by the next run.
    with suppress(OSError):
        for entry in os.scandir(run_folder):
            if entry.is_symlink() or not os.path.exists(f"{entry.path}/{layout.RECORD}"):
                files.remove(entry.path)
        if os.listdir(run_folder):
            (run_folder / _PRUNED).touch()
        else:
            run_folder.rmdir()


def _disk_use(top: Path) -> int:
    paths = (os.path.join(folder, name) for folder, folders, names in os.walk(top) for name in folders + names)
    return sum(os.lstat(path).st_blocks * 512 for path in paths)
