"""The worker's temporary folders. They carry its process id, since it may be killed before it can remove them."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix=_prefix(os.getpid()), ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def remove_scratch_of(pid: int) -> None:
    for folder in Path(gettempdir()).glob(f"{_prefix(pid)}*"):
        shutil.rmtree(folder, ignore_errors=True)


def _prefix(pid: int) -> str:
    return f"spade-lsp-data-{pid}-"
