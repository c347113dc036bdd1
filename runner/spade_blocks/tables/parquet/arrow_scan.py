"""Scans a Parquet file with pyarrow, a row group at a time, where Polars would refuse or misread it."""

from collections.abc import Collection, Iterator
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from polars.io.plugins import register_io_source

from spade_blocks.tables.parquet.arrow_types import converted, readable_schema


def scan_with_arrow(path: Path, in_microseconds: Collection[str] = ()) -> pl.LazyFrame:
    """`in_microseconds` are the INT96 columns that are not to be read in nanoseconds."""
    frame = _scan(path, "ns")
    if not in_microseconds:
        return frame
    # pyarrow takes one unit for the whole file.
    coarse = pl.selectors.by_name(in_microseconds)
    parts = [frame.drop(coarse), _scan(path, "us").select(coarse)]
    both = pl.concat([part for part in parts if part.collect_schema()], how="horizontal")
    return both.select(pl.selectors.by_name(frame.collect_schema()))


def open_parquet(path: Path, int96_unit: str = "ns") -> pq.ParquetFile:
    return pq.ParquetFile(path, coerce_int96_timestamp_unit=int96_unit, arrow_extensions_enabled=False)


def _scan(path: Path, int96_unit: str) -> pl.LazyFrame:
    with open_parquet(path, int96_unit) as parquet:
        schema = readable_schema(parquet)

    def read(columns: list[str] | None, keep: pl.Expr | None, limit: int | None, _: object) -> Iterator[pl.DataFrame]:
        wanted = schema if columns is None else pa.schema(map(schema.field, columns))
        with open_parquet(path, int96_unit) as parquet:
            for group in range(parquet.num_row_groups):
                rows = _row_group(parquet, group, wanted).slice(0, limit)
                yield rows if keep is None else rows.filter(keep)
                if limit is not None and not (limit := limit - rows.height):
                    return

    return register_io_source(read, schema=pl.Schema(schema), is_pure=True)


def _row_group(parquet: pq.ParquetFile, group: int, schema: pa.Schema) -> pl.DataFrame:
    try:
        stored = parquet.read_row_group(group, schema.names)
        columns = [converted(stored[field.name], field.type) for field in schema]
    except (pa.ArrowException, OSError) as error:
        raise pl.exceptions.ComputeError(f"a Parquet file is damaged: {error}") from error
    return pl.DataFrame(pa.table(columns, schema=schema))
