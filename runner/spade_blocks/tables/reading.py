"""Reads a table by its file's extension. Blocks and previews share this, so they agree on every type."""

from pathlib import Path

import polars as pl

from spade_blocks.findings import BlockError
from spade_blocks.tables.delimited.reader import read_delimited
from spade_blocks.tables.model import CsvFormat, TableFile, TableResult
from spade_blocks.wording import cause_of, listed, quoted

_PARQUET = (".parquet", ".pq")
_DELIMITERS = {".csv": ",", ".txt": ",", ".tsv": "\t"}


def is_table(name: str) -> bool:
    return Path(name).suffix.lower() in (*_PARQUET, *_DELIMITERS)


def is_parquet(name: str) -> bool:
    return Path(name).suffix.lower() in _PARQUET


def read_table(file: TableFile, *, checked: bool = True) -> TableResult:
    """`checked` is as for `read_delimited`."""
    extension = file.path.suffix.lower()
    if extension in _DELIMITERS:
        return read_delimited(file, CsvFormat(_DELIMITERS[extension]), checked=checked)
    if extension in _PARQUET:
        return _read_parquet(file)
    if file.path.name.startswith(".") and not extension:
        message = f"{file.label} is a hidden file, not a table; choose files with a pattern such as *.csv"
    else:
        message = (
            f"cannot read {file.label} as a table: its extension is {quoted(file.path.suffix)}, not one of "
            f"{listed([*_PARQUET, *_DELIMITERS])}; if it is delimited text, pass it through base.csv_to_parquet"
        )
    raise BlockError("unreadable-table", message)


def _read_parquet(file: TableFile) -> TableResult:
    # Left to choose, Polars filters as it decodes, and then casts a null text as if it were "", which fails.
    frame = pl.scan_parquet(file.path, glob=False, hive_partitioning=False, parallel="columns")
    try:
        frame.collect_schema()
    except pl.exceptions.PolarsError as error:
        message = f"{file.label} is not a readable Parquet file: {cause_of(error)}"
        raise BlockError("unreadable-table", message) from error
    return TableResult(frame)
