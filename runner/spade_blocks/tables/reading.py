"""Reads a table by its file's extension. Blocks and previews share this, so they agree on every type."""

from pathlib import Path

from spade_blocks.findings import BlockError
from spade_blocks.tables.delimited.reader import read_delimited
from spade_blocks.tables.model import TableFile, TableResult
from spade_blocks.tables.options import ReadOptions
from spade_blocks.tables.parquet.reader import read_parquet
from spade_blocks.wording import listed, quoted

_PARQUET = (".parquet", ".pq")
_DELIMITED = (".csv", ".txt", ".tsv")


def is_table(name: str) -> bool:
    return Path(name).suffix.lower() in (*_PARQUET, *_DELIMITED)


def is_parquet(name: str) -> bool:
    return Path(name).suffix.lower() in _PARQUET


def read_table(file: TableFile, options: ReadOptions, *, checked: bool = True) -> TableResult:
    """`checked` is as for `read_delimited`."""
    extension = file.path.suffix.lower()
    if extension in _DELIMITED:
        return read_delimited(file, options, checked=checked)
    if extension in _PARQUET:
        return read_parquet(file)
    if file.path.name.startswith(".") and not extension:
        message = f"{file.label} is a hidden file, not a table; choose files with a pattern such as *.csv"
    else:
        message = (
            f"cannot read {file.label} as a table: its extension is {quoted(file.path.suffix)}, not one of "
            f"{listed([*_PARQUET, *_DELIMITED])}; if it is delimited text, pass it through base.csv_to_parquet"
        )
    raise BlockError("unreadable-table", message)
