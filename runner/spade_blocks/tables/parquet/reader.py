"""Reads a Parquet file."""

import polars as pl

from spade_blocks.findings import BlockError
from spade_blocks.tables.model import TableFile, TableResult
from spade_blocks.wording import cause_of


def read_parquet(file: TableFile) -> TableResult:
    # Left to choose, Polars filters as it decodes, and then casts a null text as if it were "", which fails.
    frame = pl.scan_parquet(file.path, glob=False, hive_partitioning=False, parallel="columns")
    try:
        frame.collect_schema()
    except pl.exceptions.PolarsError as error:
        message = f"{file.label} is not a readable Parquet file: {cause_of(error)}"
        raise BlockError("unreadable-table", message) from error
    return TableResult(frame)
