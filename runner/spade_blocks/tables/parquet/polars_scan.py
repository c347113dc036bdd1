"""Scans a Parquet file with Polars, which is the fastest way."""

from collections.abc import Collection
from pathlib import Path

import polars as pl


def scan_with_polars(path: Path, in_microseconds: Collection[str] = ()) -> pl.LazyFrame:
    """`in_microseconds` are the INT96 columns, none of them nested, that are not to be read in nanoseconds."""
    frame = _scan(path)
    schema = frame.collect_schema()
    coarser = dict.fromkeys(in_microseconds, pl.Datetime("us"))
    return _scan(path, {**schema, **coarser}) if coarser else frame


def _scan(path: Path, schema: dict[str, pl.DataType] | None = None) -> pl.LazyFrame:
    # Left to choose, Polars filters as it decodes, and then casts a null text as if it were "", which fails.
    return pl.scan_parquet(path, glob=False, hive_partitioning=False, parallel="columns", schema=schema)
