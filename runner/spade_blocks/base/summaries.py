"""base.aggregate and base.group_by."""

from collections.abc import Callable
from decimal import Decimal

import polars as pl

from spade_blocks.args.columns import require_distinct
from spade_blocks.args.parsing import JsonRecord
from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgFix, ArgLocation, BlockError, errors_at
from spade_blocks.tables.codes import lookalike_warnings
from spade_blocks.tables.model import Derivation, NewColumn, Table, TableResult, column_named, columns_named
from spade_blocks.wording import quoted

_FUNCTIONS: dict[str, Callable[[pl.Expr], pl.Expr]] = {
    "sum": pl.Expr.sum,
    "mean": pl.Expr.mean,
    "median": pl.Expr.median,
    "min": pl.Expr.min,
    "max": pl.Expr.max,
    "std": pl.Expr.std,
    "var": pl.Expr.var,
    "count": pl.Expr.count,
    "count_distinct": pl.Expr.n_unique,
    "mode": lambda column: column.mode().sort(nulls_last=True).first(),
}
_ARITHMETIC = {"sum", "mean", "median", "std", "var", "percentile"}


def aggregate(table: Table, aggregations: list[JsonRecord], group_by: list[ArgText]) -> TableResult:
    return _summarise(table, group_by, aggregations)


def group_by(table: Table, group_columns: list[ArgText], aggregations: list[JsonRecord]) -> TableResult:
    return _summarise(table, group_columns, aggregations)


def check_aggregate(aggregations: list[JsonRecord], group_by: list[ArgText]) -> None:
    with errors_at(ArgLocation("aggregations")):
        names = [*group_by, *map(_result_name, aggregations)]
        require_distinct(names, 'the result; give an aggregation another name with "as"')


def check_group_by(group_columns: list[ArgText], aggregations: list[JsonRecord]) -> None:
    check_aggregate(aggregations, group_columns)


def _summarise(table: Table, keys: list[ArgText], aggregations: list[JsonRecord]) -> TableResult:
    columns = list(dict.fromkeys([*keys, *(record.values["column"] for record in aggregations)]))
    table.require(columns)
    check_aggregate(aggregations, keys)
    expressions = [_summary(table, record).alias(_result_name(record)) for record in aggregations]
    # Left to itself, Polars adds floats in an order that varies from run to run, and with it the last digits of a sum.
    rows = table.frame.select(columns_named(columns)).collect().rechunk()
    if keys:
        result = (
            rows.sort(by := columns_named(keys), maintain_order=True)
            .group_by(by, maintain_order=True)
            .agg(expressions)
            .lazy()
        )
    else:
        result = rows.select(expressions).lazy()
    warnings = [warning for key in keys for warning in lookalike_warnings([result], key, "the group column")]
    derivation = Derivation(
        {_result_name(record): _new_column(record) for record in aggregations},
        needs_whole=[table],
        ordered_columns=[each.values["column"] for each in aggregations if each.values["function"] in ("min", "max")],
    )
    return TableResult(result, warnings, derivation=derivation)


def _result_name(record: JsonRecord) -> str:
    function = record.values["function"]
    suffix = f"p{int(_fraction(record) * 100)}" if function == "percentile" else function
    return record.values.get("as") or f"{record.values['column']}_{suffix}"


def _new_column(record: JsonRecord) -> NewColumn:
    if name := record.values.get("as"):
        return NewColumn("written", name.location, [record.values["column"]])
    return NewColumn("summary", record.location, [record.values["column"]])


def _summary(table: Table, record: JsonRecord) -> pl.Expr:
    name, function = record.values["column"], record.values["function"]
    dtype = table.schema[name]
    column = _quantities(table, name, function) if function in _ARITHMETIC else column_named(name)
    if function == "percentile":
        return column.quantile(float(_fraction(record)), "linear")
    if function == "sum" and dtype.is_integer():
        # Polars lets a sum wrap around; narrowing a wide one fails instead.
        return column.cast(pl.Int128).sum().cast(pl.UInt64 if dtype == pl.UInt64 else pl.Int64)
    if function == "mode" and isinstance(dtype, pl.BaseExtension):
        return _FUNCTIONS[function](column.ext.storage()).ext.to(dtype)  # Polars cannot sort geometries.
    return _FUNCTIONS[function](column)


def _quantities(table: Table, name: ArgText, function: str) -> pl.Expr:
    if isinstance(dtype := table.schema[name], pl.BaseExtension):
        message = f"cannot take the {function} of {quoted(name)}, which is {dtype} and not a number"
        raise BlockError("column-type", message, name.location, name)
    if dtype not in (pl.String, pl.Null):
        return column_named(name)
    if table.is_all_null(name):
        return column_named(name).cast(pl.Float64)
    message = (
        f"cannot take the {function} of {quoted(name)}, which is text; convert it first in base.mutate, "
        f"where TRY_CAST({quoted(name)} AS DOUBLE) makes null of whatever is not a plain number, even 1,200"
    )
    raise BlockError("column-type", message, name.location, name)


def _fraction(record: JsonRecord) -> Decimal:
    fraction = record.number("p")
    if fraction is None or not 0 <= fraction <= 1:
        column = quoted(record.values["column"])
        message = f'the percentile of {column} needs a "p" from 0 to 1, such as 0.9 for the 90th'
        location, is_percent = record.locations.get("p", record.location), fraction and 1 < fraction <= 100
        fixes = (
            (ArgFix(f"Change to `{fraction / 100}`", location, str(fraction / 100)),) if fraction and is_percent else ()
        )
        raise BlockError("invalid-json", message, location, fixes=fixes)
    return fraction
