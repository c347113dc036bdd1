"""A table's columns, size and first rows, as the table blocks would read it."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import polars as pl

from spade_blocks.findings import BlockError
from spade_blocks.tables.kinds import file_kind
from spade_blocks.tables.limits import ReadLimit, TooLarge
from spade_blocks.tables.model import TableFile
from spade_blocks.tables.options import ReadOptions
from spade_blocks.tables.reading import read_table

_ROWS = 5
_MOST_UNPACKED_BYTES = 20 * 10**6
_CELL_WIDTH = 40


class TableHead(NamedTuple):
    columns: list[tuple[str, str]]
    """Names and types."""
    rows: int
    head: list[list[str]]


def preview_table(path: Path) -> TableHead | None:
    """None for what is not a readable table, or would take long to unpack."""
    try:
        # Checking each row of an irregular CSV file takes many times as long as reading it.
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            limit = None if file_kind(path) == "text" else ReadLimit(_MOST_UNPACKED_BYTES)
            frame = read_table(TableFile(path, path.name, Path(scratch), limit), ReadOptions(), checked=False).frame
            head, rows = frame.head(_ROWS).collect(), frame.select(pl.len()).collect().item()
    except (BlockError, TooLarge, OSError, pl.exceptions.PolarsError):
        return None
    cells = first_rows(head)
    return (
        None if cells is None else TableHead([(name, str(dtype)) for name, dtype in head.schema.items()], rows, cells)
    )


def first_rows(frame: pl.DataFrame) -> list[list[str]] | None:
    try:
        return [[_cell(value) for value in row] for row in frame.head(_ROWS).rows()]
    except (ValueError, OverflowError):
        return None  # Such as a date after the year 9999, which Python cannot hold.


def _cell(value: object) -> str:
    if value is None:
        return "null"
    text = str(value).lower() if isinstance(value, bool) else str(value)
    short = text if len(text) <= _CELL_WIDTH else f"{text[: _CELL_WIDTH - 1]}…"
    return "".join(character if character.isprintable() else " " for character in short)
