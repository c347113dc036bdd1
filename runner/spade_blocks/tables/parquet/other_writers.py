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


def read_other_writers(file: TableFile) -> TableResult:
    try:
        parquet = open_parquet(file.path)
    except (pa.ArrowException, OSError):
        # Polars accepts some slips that pyarrow does not, and otherwise says what is wrong.
        return TableResult(scan_with_polars(file.path))
    with parquet:
        return _read(parquet, file)


def _read(parquet: pq.ParquetFile, file: TableFile) -> TableResult:
    leaves = {field.name: [*map(parquet.schema.column, numbers)] for field, numbers in fields_with_leaves(parquet)}
    logical_types = {name: [json_object(each.logical_type.to_json()) for each in leaves[name]] for name in leaves}
    metadata = _metadata(parquet)
    height = sum(parquet.metadata.row_group(at).num_rows for at in range(parquet.num_row_groups))
    changes = [*conversion_warnings(parquet, file.label), *_interval_warnings(logical_types, file.label)]
    # Polars believes the footer's total of rows, which some writers leave at 0.
    needs_arrow = changes or height != parquet.metadata.num_rows or not _opens_in_polars(file.path)
    scan = partial(scan_with_arrow if needs_arrow else scan_with_polars, file.path)
    int96 = [name for name in leaves if any(each.physical_type == "INT96" for each in leaves[name])]
    # Polars takes their unit from Arrow's schema, if the file has one.
    is_unit_known = not needs_arrow and "ARROW:schema" in metadata
    result = read_int96(scan, int96, file.label) if int96 and not is_unit_known else TableResult(scan())
    schema = result.frame.collect_schema()
    of_bytes = {name: types[0] for name, types in logical_types.items() if schema[name] == pl.Binary}
    texts = [column_named(name).cast(pl.String) for name, each in of_bytes.items() if each.get("Type") == "JSON"]
    frame = result.frame.with_columns(texts) if texts else result.frame
    native = {
        name: native_geometry(each, metadata) for name, each in of_bytes.items() if each.get("Type") in _GEOMETRIES
    }
    frame = with_geometries(frame, metadata, native)
    return TableResult(with_range_index(frame, metadata, height), [*changes, *result.warnings])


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


def _interval_warnings(logical_types: Mapping[str, list[dict[str, str]]], label: str) -> Iterator[Finding]:
    for name, types in logical_types.items():
        if any(each.get("Type") == "Interval" for each in types):
            message = (
                f"column {quoted(name)} of {label} is read as bytes, since no type here holds an INTERVAL of months"
            )
            yield Finding("changed-values", message, column=name)
