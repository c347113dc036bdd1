"""Reads a Parquet file."""

import polars as pl

from spade_blocks.findings import BlockError
from spade_blocks.tables.model import TableFile, TableResult
from spade_blocks.tables.parquet.footer import is_written_by_polars
from spade_blocks.tables.parquet.geoparquet import with_geometries
from spade_blocks.tables.parquet.polars_scan import scan_with_polars
from spade_blocks.wording import cause_of


def read_parquet(file: TableFile) -> TableResult:
    try:
        if is_written_by_polars(file.path) and (frame := scan_with_polars(file.path)).select(pl.len()).collect().item():
            return TableResult(with_geometries(frame, pl.read_parquet_metadata(file.path)))
        # It loads pyarrow, which is slow, and which the results of our own blocks do not need.
        from spade_blocks.tables.parquet.other_writers import read_other_writers

        return read_other_writers(file)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        message = f"{file.label} is not a readable Parquet file: {cause_of(error)}"
        raise BlockError("unreadable-table", message) from error
