"""Reads a Parquet file."""

from pathlib import Path

import polars as pl

from spade_blocks.findings import BlockError
from spade_blocks.tables.model import TableFile, TableResult
from spade_blocks.tables.parquet.geoparquet import with_geometries
from spade_blocks.tables.parquet.polars_scan import scan_with_polars
from spade_blocks.wording import cause_of

_POLARS_SIGNATURE = b"Polars (python) version "
# The writer's name is followed by three bytes for each column, and the end of the file.
_TAIL_BYTES = 2**12


def read_parquet(file: TableFile) -> TableResult:
    try:
        if (
            _is_written_by_polars(file.path)
            and (frame := scan_with_polars(file.path)).select(pl.len()).collect().item()
        ):
            return TableResult(with_geometries(frame, pl.read_parquet_metadata(file.path)))
        # It loads pyarrow, which is slow, and which the results of our own blocks do not need.
        from spade_blocks.tables.parquet.other_writers import read_other_writers

        return read_other_writers(file)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        message = f"{file.label} is not a readable Parquet file: {cause_of(error)}"
        raise BlockError("unreadable-table", message) from error


def _is_written_by_polars(path: Path) -> bool:
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
        tail = stream.read()
    footer_length = int.from_bytes(tail[-8:-4], "little")
    return _POLARS_SIGNATURE in tail[-8 - footer_length :]
