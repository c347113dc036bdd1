"""Prepares columns for CSV and Excel, whose cells hold only text, numbers and times."""

from collections.abc import Iterator

import polars as pl

from spade_blocks.findings import BlockError, Finding
from spade_blocks.tables.geometry import Geometry
from spade_blocks.tables.model import Table, TableResult, column_named
from spade_blocks.wording import listed, quoted


def flatten(table: Table) -> TableResult:
    """Bytes become hexadecimal text, and JSON plain text. The table must have passed `check_flat`."""
    texts = [text for name, dtype in table.schema.items() if (text := _as_text(name, dtype)) is not None]
    return TableResult(table.frame.with_columns(texts) if texts else table.frame, list(_warnings(table)))


def check_flat(table: Table, format_name: str) -> None:
    remedy = "drop them with base.select_columns, or write Parquet"
    if nested := [name for name, dtype in table.schema.items() if dtype.is_nested()]:
        message = f"{format_name} cannot hold the lists or structs in {listed(nested)}; {remedy}"
        raise BlockError("column-type", message, column=nested[0])
    for name, dtype in table.schema.items():
        # What such a column stores is not what it means: pandas stores the period 2024-03 as 650.
        if isinstance(dtype, pl.BaseExtension) and _as_text(name, dtype) is None:
            message = f"{format_name} cannot hold the {dtype.ext_name()} values in {quoted(name)}; {remedy}"
            raise BlockError("column-type", message, column=name)


def _as_text(name: str, dtype: pl.DataType) -> pl.Expr | None:
    storage = dtype.ext_storage() if isinstance(dtype, pl.BaseExtension) else dtype
    if storage == pl.Binary:
        return column_named(name).ext.storage().bin.encode("hex")
    return column_named(name).ext.storage() if storage == pl.String != dtype else None


def _warnings(table: Table) -> Iterator[Finding]:
    for name, dtype in table.schema.items():
        if isinstance(dtype, Geometry):
            message = f"the geometries in {quoted(name)} are written as hexadecimal WKB, without their CRS"
            yield Finding("changed-values", f"{message}; write Parquet to keep it", column=name)
        elif dtype == pl.Binary:
            yield Finding("changed-values", f"the bytes in {quoted(name)} are written as hexadecimal text", column=name)
