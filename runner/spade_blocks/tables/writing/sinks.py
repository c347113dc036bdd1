"""Streams a table into a CSV or Parquet file."""

from pathlib import Path

import polars as pl

from spade_blocks.tables.model import CsvFormat
from spade_blocks.tables.parquet.geoparquet import geo_metadata


def write_csv(frame: pl.LazyFrame, path: Path, csv_format: CsvFormat) -> None:
    # Polars writes no durations.
    frame = frame.with_columns(pl.selectors.duration().as_expr().dt.to_string("iso"))
    frame.sink_csv(path, separator=csv_format.delimiter, include_header=csv_format.has_header)


def write_parquet(frame: pl.LazyFrame, path: Path, row_group_size: int | None = None) -> None:
    metadata = geo_metadata(frame.collect_schema()) or None
    frame.sink_parquet(path, compression="snappy", row_group_size=row_group_size, metadata=metadata)
