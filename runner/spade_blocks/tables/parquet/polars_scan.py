"""Scans a Parquet file with Polars, which is the fastest way."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import polars as pl


def scan_with_polars(path: Path, in_microseconds: Collection[str] = ()) -> pl.LazyFrame:
    """`in_microseconds` are the INT96 columns that are not to be read in nanoseconds."""
    frame = _scan(path)
    schema = frame.collect_schema()
    coarser = {name: _in_microseconds(schema[name]) for name in in_microseconds}
    return _scan(path, {**schema, **coarser}) if coarser else frame


def _scan(path: Path, schema: dict[str, pl.DataType] | None = None) -> pl.LazyFrame:
    # Left to choose, Polars filters as it decodes, and then casts a null text as if it were "", which fails.
    return pl.scan_parquet(path, glob=False, hive_partitioning=False, parallel="columns", schema=schema)


def _in_microseconds(dtype: Any) -> Any:
    match dtype:
        case pl.Datetime(time_unit="ns"):
            return pl.Datetime("us", dtype.time_zone)
        case pl.List():
            return pl.List(_in_microseconds(dtype.inner))
        case pl.Map():
            return pl.Map(_in_microseconds(dtype.key), _in_microseconds(dtype.value))
        case pl.Struct():
            return pl.Struct({field.name: _in_microseconds(field.dtype) for field in dtype.fields})
    return dtype
