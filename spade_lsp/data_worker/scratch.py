"""Temporary folders. They carry their process's id, since it may be killed before it can remove them."""

import os
import shutil
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir, mkdtemp

_PREFIX = "spade-lsp-data-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix=_prefix(os.getpid()), ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def scratch_folder_of(owner: object) -> Path:
    """It lasts as long as its owner."""
    folder = Path(mkdtemp(prefix=_prefix(os.getpid())))
    weakref.finalize(owner, shutil.rmtree, folder, ignore_errors=True)
    return folder


def remove_scratch_of(pid: int) -> None:
    for folder in Path(gettempdir()).glob(f"{_prefix(pid)}*"):
        shutil.rmtree(folder, ignore_errors=True)


def processes_with_scratch() -> set[int]:
    ids = (folder.name.removeprefix(_PREFIX).partition("-")[0] for folder in Path(gettempdir()).glob(f"{_PREFIX}*"))
    return {int(each) for each in ids if each.isdecimal()}


def _prefix(pid: int) -> str:
    return f"{_PREFIX}{pid}-"
