"""Reads a file that Polars did not write. pyarrow reads its footer, to find what Polars would refuse or misread."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from spade_blocks.findings import Finding
from spade_blocks.tables.geometry import json_object
from spade_blocks.tables.model import TableFile, TableResult, column_named
from spade_blocks.tables.parquet.arrow_scan import open_parquet, scan_with_arrow
from spade_blocks.tables.parquet.arrow_types import conversion_warnings, fields_with_leaves
from spade_blocks.tables.parquet.geoparquet import native_geometry, with_geometries
from spade_blocks.tables.parquet.int96 import read_int96
from spade_blocks.tables.parquet.pandas_index import with_range_index
from spade_blocks.tables.parquet.polars_scan import scan_with_polars
from spade_blocks.wording import quoted

_GEOMETRIES = ("Geometry", "Geography")
_LogicalTypes = Mapping[str, list[dict[str, str]]]
"""For each column, those of its plain values, such as `{"Type": "JSON"}`."""


def read_other_writers(file: TableFile) -> TableResult:
    try:
        with open_parquet(file.path) as parquet:
            return _read(parquet, file)
    except (pa.ArrowException, OSError, UnicodeDecodeError):
        # Polars accepts some slips that pyarrow does not, and otherwise says what is wrong.
        return TableResult(with_geometries(scan_with_polars(file.path), pl.read_parquet_metadata(file.path)))


def _read(parquet: pq.ParquetFile, file: TableFile) -> TableResult:
    leaves = {field.name: [*map(parquet.schema.column, numbers)] for field, numbers in fields_with_leaves(parquet)}
    logical_types = {name: [json_object(each.logical_type.to_json()) for each in leaves[name]] for name in leaves}
    int96 = [name for name in leaves if any(each.physical_type == "INT96" for each in leaves[name])]
    metadata = _metadata(parquet)
    height = sum(parquet.metadata.row_group(at).num_rows for at in range(parquet.num_row_groups))
    changes = [*conversion_warnings(parquet, file.label), *_interval_warnings(logical_types, file.label)]
    # Polars believes the footer's total of rows, which some writers leave at 0.
    if changes or height != parquet.metadata.num_rows or not _opens_in_polars(file.path):
        result = read_int96(partial(scan_with_arrow, file.path), int96, file.label)
    elif "ARROW:schema" in metadata:  # It gives Polars the unit of each INT96 column.
        result = TableResult(scan_with_polars(file.path))
    else:
        is_nested = any(parquet.schema_arrow.field(name).type.num_fields for name in int96)
        result = read_int96(partial(scan_with_arrow if is_nested else scan_with_polars, file.path), int96, file.label)
    frame = _with_bytes_typed(result.frame, logical_types, metadata)
    return TableResult(with_range_index(frame, metadata, height), [*changes, *result.warnings])


def _with_bytes_typed(frame: pl.LazyFrame, logical_types: _LogicalTypes, metadata: Mapping[str, str]) -> pl.LazyFrame:
    """JSON and geometries are read as mere bytes."""
    schema = frame.collect_schema()
    stored = {name: types[0] for name, types in logical_types.items() if schema.get(name) == pl.Binary}
    texts = [column_named(name).cast(pl.String) for name, each in stored.items() if each.get("Type") == "JSON"]
    native = {name: native_geometry(each, metadata) for name, each in stored.items() if each.get("Type") in _GEOMETRIES}
    return with_geometries(frame.with_columns(texts) if texts else frame, metadata, native)


def _metadata(parquet: pq.ParquetFile) -> dict[str, str]:
    pairs = (parquet.metadata.metadata or {}).items()
    return {key.decode(errors="replace"): value.decode(errors="replace") for key, value in pairs}


def _opens_in_polars(path: Path) -> bool:
    """It knows no GEOMETRY, GEOGRAPHY or VARIANT, for example."""
    try:
        scan_with_polars(path)
    except pl.exceptions.ComputeError:
        return False
    return True


def _interval_warnings(logical_types: _LogicalTypes, label: str) -> Iterator[Finding]:
    for name, types in logical_types.items():
        if any(each.get("Type") == "Interval" for each in types):
            message = (
                f"column {quoted(name)} of {label} is read as bytes, since no type here holds an INTERVAL of months"
            )
            yield Finding("changed-values", message, column=name)
