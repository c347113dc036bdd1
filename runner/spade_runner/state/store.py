"""The life of `.spade/`: a folder for each run, and `clean`."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from spade_platform.disk import bytes_taken
from spade_platform.links import is_link
from spade_platform.paths import slashed
from spade_runner.errors import RunError
from spade_runner.state import layout
from spade_runner.state.journal import Journal, RunIdentity
from spade_runner.system import files
from spade_runner.system.locks import is_locked, locked


class Store(NamedTuple):
    folder: str
    run_folder: str
    identity: RunIdentity
    journal: Journal


def store_folder(pipeline_folder: Path) -> Path:
    return (pipeline_folder / layout.ROOT).resolve() / f"v{layout.FORMAT}"


@contextmanager
def open_store(pipeline_folder: Path, name: str, file: str | None) -> Iterator[Store]:
    """Locks a new run folder against eviction and `clean`."""
    (pipeline_folder / layout.ROOT).mkdir(exist_ok=True)
    folder = store_folder(pipeline_folder)
    runs = folder / layout.RUNS / (name.replace("/", "_").strip(".") or "pipeline")
    with ExitStack() as stack:
        with locked(folder.parent / layout.LOCK):
            if not (folder.parent / ".gitignore").exists():
                files.write_atomically(str(folder.parent / ".gitignore"), "*\n")
            for part in (layout.KEYS, layout.OBJECTS):
                (folder / part).mkdir(parents=True, exist_ok=True)
            run_folder = runs / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"
            runs.mkdir(parents=True, exist_ok=True)
            if not (runs / layout.LEGACY_RUNS).exists():
                files.write_atomically(str(runs / layout.LEGACY_RUNS), "\n".join(os.listdir(runs)))
            run_folder.mkdir()
            stack.enter_context(locked(run_folder / layout.LOCK))
            identity = RunIdentity.of(pipeline_folder, name, file)
            journal = stack.enter_context(closing(Journal(slashed(folder), slashed(run_folder), identity)))
        yield Store(slashed(folder), slashed(run_folder), identity, journal)


def clean(pipeline_folder: Path) -> int:
    """Removes the stores of every format, and returns the bytes freed.

    Nothing else in `.spade/` is touched: in a home folder, Spade keeps its installed blocks there.
    """
    root = pipeline_folder / layout.ROOT
    if not root.is_dir():
        return 0
    with locked(root / layout.LOCK):
        stores = [folder for folder in root.iterdir() if re.fullmatch(r"v\d+", folder.name)]
        if any(is_running(run) for store in stores for run in store.glob(f"{layout.RUNS}/*/*")):
            raise RunError(f"a pipeline is running in {pipeline_folder}: wait for it, or cancel it")
        freed = sum(map(disk_use, stores))
        for store in stores:
            files.remove(str(store))
        if all(name.startswith((layout.LOCK, ".gitignore")) for name in os.listdir(root)) and not is_link(root):
            files.remove(str(root / ".gitignore"))
            with suppress(OSError):
                files.remove(str(root))
    with suppress(OSError):  # Windows removes the lock's file only now.
        if not is_link(root):
            root.rmdir()
    return freed


def is_running(run_folder: Path) -> bool:
    """For a run that may be just starting, hold the lock of `.spade/` to ask."""
    has_lock = any(os.path.exists(run_folder / name) for name in (layout.JOURNAL, layout.LOCK))
    return has_lock and is_locked(run_folder / layout.LOCK)


def disk_use(top: Path) -> int:
    return sum({status.st_ino: bytes_taken(status) for status in files.walk_statuses(str(top))}.values())
