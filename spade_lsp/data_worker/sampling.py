"""Chooses which files of a collection are read, and which of those only in part."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from spade_blocks.tables.kinds import file_kind, kind_by_name, unpacked_name, unzipped_size
from spade_lsp.data_worker.budgets import Budgets
from spade_lsp.data_worker.values import Coverage, DataFile

_LONGEST_HEADER = 2**16
_MOST_COMPARED = 10_000
_COMPARED_BYTES = 2**10
_USUAL_COMPRESSION = 5
_DELIMITERS = (b",", b";", b"\t", b"|")
_QUOTED = re.compile(rb'"[^"]+"')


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
        return _unpacked_size(file.path) if file.path else 0
    except OSError:
        return 0


def _unpacked_size(path: Path) -> int:
    """It goes by the name, since a collection may have very many files. The reader has a limit of its own."""
    if path.is_dir():
        return sum(_unpacked_size(each) for each in path.rglob("*") if each.is_file())
    if kind_by_name(path.name) in ("zip", "workbook") and path.is_file():
        return unzipped_size(path)
    return path.stat().st_size * (1 if unpacked_name(path.name) == path.name else _USUAL_COMPRESSION)


def _header(file: DataFile) -> object:
    """Equal for files with the same columns. None if that cannot be told."""
    try:
        return (file.path.suffix.lower(), _columns(file.path)) if file.path else None
    except OSError:
        return None


def _columns(path: Path) -> object:
    kind = file_kind(path)
    if kind == "parquet":
        from spade_lsp.data_worker.reading import parquet_columns  # It imports Polars.

        return parquet_columns(path)
    if kind != "text":
        return path
    with path.open("rb") as stream:
        first = stream.readline(_LONGEST_HEADER)
        later = stream.readlines(_COMPARED_BYTES)
    return first if _is_header(first, later) else path


def _is_header(first: bytes, later: list[bytes]) -> bool:
    """Files with the same title or comment may have other columns under it."""
    names, *rows = (_QUOTED.sub(b"x", line).strip(b" \r\n") for line in (first, *later))
    if not names or names.startswith((b"#", b"sep=")) or b'"' in names:
        return False
    delimiter = max(_DELIMITERS, key=lambda each: (names.count(each), sum(row.count(each) for row in rows)))
    return all(names.split(delimiter)[1:]) and all(row.count(delimiter) <= names.count(delimiter) for row in rows)
