"""Chooses a type that Polars can hold for each column of a file that pyarrow has opened."""

from collections.abc import Iterator

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from spade_blocks.findings import Finding
from spade_blocks.wording import quoted

_MOST_DIGITS = 38
_UNITS_IN_A_DAY = {"ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}


def readable_schema(parquet: pq.ParquetFile) -> pa.Schema:
    return pa.schema(
        field.with_type(pa.duration(field.type.unit) if _leaves_its_day(parquet, field, leaves) else _held(field.type))
        for field, leaves in fields_with_leaves(parquet)
    )


def converted(values: pa.ChunkedArray, wanted: pa.DataType) -> pa.ChunkedArray:
    if pa.types.is_time(values.type) and values.type != wanted:
        values = values.cast(pa.int32() if pa.types.is_time32(values.type) else pa.int64()).cast(pa.int64())
    return values if values.type == wanted else values.cast(wanted)


def conversion_warnings(parquet: pq.ParquetFile, label: str) -> Iterator[Finding]:
    for stored, read in zip(parquet.schema_arrow, readable_schema(parquet), strict=True):
        pairs = zip(_leaf_types(stored.type), _leaf_types(read.type), strict=True)
        for change in dict.fromkeys(_change(old) for old, new in pairs if old != new):
            yield Finding("changed-values", f"column {quoted(stored.name)} of {label} {change}", column=stored.name)


def fields_with_leaves(parquet: pq.ParquetFile) -> Iterator[tuple[pa.Field, range]]:
    """Parquet stores each plain value of a list or struct as a column of its own, and numbers those."""
    end = 0
    for field in parquet.schema_arrow:
        yield field, range(end, end := end + len(_leaf_types(field.type)))


def _leaf_types(stored: pa.DataType) -> list[pa.DataType]:
    stored = getattr(stored, "storage_type", stored)
    return [leaf for at in range(stored.num_fields) for leaf in _leaf_types(stored.field(at).type)] or [stored]


def _held(stored: pa.DataType) -> pa.DataType:
    def held(field: pa.Field) -> pa.Field:
        return field.with_type(_held(field.type))

    if pa.types.is_timestamp(stored) and stored.tz and not _is_known_zone(stored.tz):
        return pa.timestamp(stored.unit, "UTC")
    if pa.types.is_decimal(stored) and stored.precision > _MOST_DIGITS:
        return pa.large_string()
    if all(leaf == stored or _held(leaf) == leaf for leaf in _leaf_types(stored)):
        return stored
    stored = getattr(stored, "storage_type", stored)
    if pa.types.is_struct(stored):
        return pa.struct(map(held, stored))
    if pa.types.is_map(stored):
        return pa.map_(held(stored.key_field), held(stored.item_field))
    return pa.large_list(held(stored.value_field)) if stored.num_fields else _held(stored)


def _change(stored: pa.DataType) -> str:
    if pa.types.is_timestamp(stored):
        return f"is read as the same moments in UTC, since {quoted(stored.tz)} is neither a named zone nor whole hours"
    if pa.types.is_decimal(stored):
        return f"is read as text, since a decimal holds {_MOST_DIGITS} digits and it has room for {stored.precision}"
    return "is read as durations, since some of its times are outside the 24 hours of a day"


def _is_known_zone(zone: str) -> bool:
    """Polars knows named zones, and offsets of whole hours."""
    try:
        pl.Series(dtype=pl.Datetime).dt.convert_time_zone(zone)
    except pl.exceptions.ComputeError:
        return False
    return True


def _leaves_its_day(parquet: pq.ParquetFile, field: pa.Field, leaves: range) -> bool:
    """Polars would make null of such times. Databases allow 24:00, and fastparquet stores durations as times."""
    if not pa.types.is_time(field.type):
        return False
    groups = (parquet.metadata.row_group(at).column(leaves[0]).statistics for at in range(parquet.num_row_groups))
    day = _UNITS_IN_A_DAY[field.type.unit]
    return any(each and each.has_min_max and (each.min_raw < 0 or each.max_raw >= day) for each in groups)
