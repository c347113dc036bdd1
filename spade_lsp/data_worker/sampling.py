"""Chooses which files of a collection are read, and which of those only in part."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from spade_lsp.data_worker.budgets import Budgets
from spade_lsp.data_worker.values import Coverage, DataFile

_LONGEST_HEADER = 2**16
_MOST_COMPARED = 10_000


def choose_sample(files: Sequence[DataFile], budgets: Budgets, most: int) -> tuple[list[int], Coverage]:
    """The positions of the first files that fit the budgets, and of any later one with columns of its own.

    It also marks the files that are too large to be read whole.
    """
    chosen, left = list[int](), budgets.source_bytes
    for index, file in enumerate(files[:most]):
        size = _size(file)
        file.is_sampled = size > left
        if file.is_sampled and len(files) * budgets.sample_bytes > budgets.source_bytes and chosen:
            break
        chosen.append(index)
        left -= min(size, budgets.sample_bytes) if file.is_sampled else size
    if len(chosen) == len(files):
        return chosen, "all"
    headers = {_header(files[index]) for index in chosen}
    for index in range(len(chosen), len(files)):
        if (header := _header(files[index])) is None or index >= _MOST_COMPARED or len(chosen) >= 2 * most:
            return chosen, "partial"
        if header not in headers:
            headers.add(header)
            chosen.append(index)
            files[index].is_sampled = _size(files[index]) > budgets.sample_bytes
    return chosen, "typical"


def expected_bytes(files: Iterable[DataFile], budgets: Budgets) -> int:
    """What they take in memory once they are read."""
    return 2 * sum(budgets.sample_bytes if file.is_sampled else _size(file) for file in files)


def _size(file: DataFile) -> int:
    try:
        return os.path.getsize(file.path) if file.path else 0
    except OSError:
        return 0


def _header(file: DataFile) -> object:
    """Equal for files with the same columns. None if that cannot be told."""
    try:
        return (file.path.suffix.lower(), _columns(file.path)) if file.path else None
    except OSError:
        return None


def _columns(path: Path) -> object:
    with path.open("rb") as stream:
        if (line := stream.readline(_LONGEST_HEADER)).startswith(b"PAR1"):
            from spade_lsp.data_worker.reading import parquet_columns  # It imports Polars.

            return parquet_columns(path)
        # A blank line, or one that a quoted name runs past, does not tell the columns.
        return line if line.strip(b" ,;\t\r\n") and not line.count(b'"') % 2 else path
