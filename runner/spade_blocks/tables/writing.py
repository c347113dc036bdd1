"""Writes a table to a file."""

from pathlib import Path

import polars as pl

from spade_blocks.tables.model import CsvFormat


def write_csv(frame: pl.LazyFrame, path: Path, csv_format: CsvFormat) -> None:
    frame.sink_csv(path, separator=csv_format.delimiter, include_header=csv_format.has_header)


def write_parquet(frame: pl.LazyFrame, path: Path) -> None:
    frame.sink_parquet(path, compression="snappy")
