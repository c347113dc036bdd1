"""Applies the `missing` and `types` of table.read. A value that does not fit its type is an error, and never a null."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from spade_blocks.findings import BlockError
from spade_blocks.tables.inference.columns import TextColumn
from spade_blocks.tables.inference.conversion import ColumnReading, confirm_readings
from spade_blocks.tables.inference.notations import FLOAT, ONLY_MISSING, TEXT
from spade_blocks.tables.inference.warnings import ambiguity
from spade_blocks.tables.model import TEXT_TYPES, Table
from spade_blocks.tables.options import DeclaredType, ReadOptions
from spade_blocks.wording import nearest, quoted

_DTYPES = {"integer": pl.Int64, "number": pl.Float64, "boolean": pl.Boolean, "date": pl.Date}


def apply_declared_types(frame: pl.LazyFrame, options: ReadOptions, label: str) -> pl.LazyFrame:
    """For a table whose columns have types already. It reads the declared columns at once, to find any misfit."""
    frame = null_missing(frame, options.missing)
    if not options.types:
        return frame
    schema = frame.collect_schema()
    require_declared_columns(schema.names(), options, label)
    for declared in options.types:
        frame = _converted(frame, declared, schema[declared.column], options, label)
    return frame


def null_missing(frame: pl.LazyFrame, missing: Sequence[str] | None) -> pl.LazyFrame:
    if not missing:
        return frame
    numbers = [float(value) for value in missing if FLOAT.fits([value])]
    columns = []
    for index, dtype in enumerate(frame.collect_schema().dtypes()):
        column = pl.nth(index)
        if dtype.is_numeric() and numbers:
            listed_values = pl.Series(numbers, dtype=pl.Float32 if dtype == pl.Float32 else pl.Float64)
            columns.append(pl.when(~column.cast(listed_values.dtype).is_in(listed_values.implode())).then(column))
        elif dtype in (*TEXT_TYPES, pl.Date):
            columns.append(pl.when(~column.cast(pl.String).str.strip_chars().is_in(missing)).then(column))
    return frame.with_columns(columns)


def require_declared_columns(names: Sequence[str], options: ReadOptions, label: str) -> None:
    if not options.types:
        return
    table = Table(pl.LazyFrame(schema=dict.fromkeys(names, pl.Null)), label)
    if fault := table.unknown_columns([each.column for each in options.types]):
        written = next(each.column for each in options.types if each.column not in names)
        fixes = tuple(written.fix(f"Change to `{name}`", name) for name in nearest(written, names))
        raise BlockError.of(replace(fault, fixes=fixes))


def declared_values(reading: ColumnReading, declared: DeclaredType, label: str) -> pl.Expr:
    """Raises unless all the values are of the declared type."""
    if reading.notation is TEXT:
        raise BlockError.of(ambiguity(reading, label)) if reading.fitting else _misfit(reading.column, declared, label)
    values = pl.lit(None) if reading.notation is ONLY_MISSING else reading.notation.parse(reading.column.text)
    if declared.type != "datetime":
        return values.cast(_DTYPES[declared.type])
    return values if reading.notation.dtype == pl.Datetime else values.cast(pl.Datetime("us"))


def _converted(
    frame: pl.LazyFrame, declared: DeclaredType, dtype: pl.DataType, options: ReadOptions, label: str
) -> pl.LazyFrame:
    name = str(declared.column)
    index = frame.collect_schema().names().index(name)
    if dtype.is_nested() or dtype.base_type() in (pl.Binary, pl.Duration, pl.Object, pl.Extension):
        message = f"column {quoted(name)} of {label} is {dtype}, which cannot become {declared.type}"
        raise BlockError("column-type", message, declared.column.location, name)
    if dtype == _DTYPES.get(declared.type) or (dtype == pl.Datetime and declared.type == "datetime"):
        return frame
    if dtype.is_temporal() and dtype != pl.Time and declared.type in ("date", "datetime"):
        return frame.with_columns(pl.nth(index).dt.date() if dtype == pl.Datetime else pl.nth(index).cast(pl.Datetime))
    text = pl.nth(index).cast(pl.String)
    # A float that is a code or a date, such as 20240131.0, was an integer before one of its column went missing.
    frame = frame.with_columns(text.str.strip_suffix(".0") if dtype.is_float() else text)
    if declared.type == "text":
        return frame
    column = TextColumn(index, name, [], replace(options, decimal=".") if dtype.is_numeric() else options)
    [reading] = confirm_readings(frame, [column], "", {})
    return frame.with_columns(declared_values(reading, declared, label).alias(name))


def _misfit(column: TextColumn, declared: DeclaredType, label: str) -> BlockError:
    value = column.misfit()
    remedy = "add it to `missing` if it means no value, or else choose another type"
    if declared.type in ("date", "datetime"):
        remedy = 'give its "format", such as "%d/%m/%Y", or add it to `missing` if it means no value'
    expected = f"fit the format {quoted(declared.format)}" if declared.format else f"fit the type {declared.type}"
    message = f"column {quoted(column.name)} of {label} holds {quoted(value)}, which does not {expected}; {remedy}"
    return BlockError("column-type", message, (declared.format or declared.column).location, column.name)
