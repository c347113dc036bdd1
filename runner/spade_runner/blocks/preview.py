"""A glimpse of a table, for the terminal and for hovers."""

from pathlib import Path

import polars as pl

from spade_runner.blocks.errors import BlockError
from spade_runner.blocks.tables.delimited import glance_at_delimited
from spade_runner.blocks.tables.files import DELIMITERS, PARQUET, scan_parquet
from spade_runner.events import Table

_ROWS = 5
_CELL_WIDTH = 40


def preview_table(path: Path) -> Table | None:
    """None for what is not a readable table. The types of a CSV file are those of its first rows."""
    try:
        if (extension := path.suffix.lower()) in PARQUET:
            table = scan_parquet(path)
            head, rows = table.head(_ROWS).collect(), table.select(pl.len()).collect().item()
            schema, first_rows = dict(head.schema), [list(row) for row in head.rows()]
        elif extension in DELIMITERS:
            schema, first_rows, rows = glance_at_delimited(path, DELIMITERS[extension])
        else:
            return None
    except (BlockError, OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None
    return Table(
        columns=[(name, str(dtype)) for name, dtype in schema.items()],
        rows=rows,
        head=[[_cell(value) for value in row] for row in first_rows[:_ROWS]],
    )


def _cell(value: object) -> str:
    if value is None:
        return "null"
    text = str(value).lower() if isinstance(value, bool) else str(value)
    short = text if len(text) <= _CELL_WIDTH else f"{text[: _CELL_WIDTH - 1]}…"
    return "".join(character if character.isprintable() else " " for character in short)
