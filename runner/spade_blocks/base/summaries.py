"""base.aggregate and base.group_by."""

from collections.abc import Callable
from decimal import Decimal

import polars as pl

from spade_blocks.args.columns import require_distinct
from spade_blocks.args.parsing import JsonRecord
from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgLocation, BlockError, errors_at
from spade_blocks.tables.codes import lookalike_warnings
from spade_blocks.tables.model import Table, TableResult
from spade_blocks.wording import listed, quoted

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


def _summarise(table: Table, keys: list[ArgText], aggregations: list[JsonRecord]) -> TableResult:
    columns = list(dict.fromkeys([*keys, *(record.values["column"] for record in aggregations)]))
    table.require(columns)
    summaries = [_summary(table, record) for record in aggregations]
    with errors_at(ArgLocation("aggregations")):
        names = [*keys, *(name for name, _ in summaries)]
        require_distinct(names, 'the result; give an aggregation another name with "as"')
    expressions = [summary.alias(name) for name, summary in summaries]
    # Left to itself, Polars adds floats in an order that varies from run to run, and with it the last digits of a sum.
    rows = table.frame.select(columns).collect().rechunk()
    if keys:
        result = rows.sort(keys, maintain_order=True).group_by(keys, maintain_order=True).agg(expressions).lazy()
    else:
        result = rows.select(expressions).lazy()
    warnings = [warning for key in keys for warning in lookalike_warnings([result], key, "the group column")]
    return TableResult(result, warnings)


def _summary(table: Table, record: JsonRecord) -> tuple[str, pl.Expr]:
    """The name of the result's column, and its value."""
    name, function = record.values["column"], record.values["function"]
    column = _quantities(table, name, function) if function in _ARITHMETIC else pl.col(name)
    if function == "percentile":
        fraction = _fraction(record)
        summary, suffix = column.quantile(float(fraction), "linear"), f"p{int(fraction * 100)}"
    elif function == "sum" and (dtype := table.schema[name]).is_integer():
        # Polars lets a sum wrap around; narrowing a wide one fails instead.
        summary, suffix = column.cast(pl.Int128).sum().cast(pl.UInt64 if dtype == pl.UInt64 else pl.Int64), function
    elif function in _FUNCTIONS:
        summary, suffix = _FUNCTIONS[function](column), function
    else:
        message = f"{quoted(function)} is not one of the functions {listed([*_FUNCTIONS, 'percentile'])}"
        raise BlockError("unknown-function", message, function.location)
    return record.values.get("as") or f"{name}_{suffix}", summary


def _quantities(table: Table, name: ArgText, function: str) -> pl.Expr:
    if table.schema[name] not in (pl.String, pl.Null):
        return pl.col(name)
    if table.is_all_null(name):
        return pl.col(name).cast(pl.Float64)
    message = (
        f"cannot take the {function} of {quoted(name)}, which is text; convert it first in base.mutate, "
        f"where TRY_CAST({quoted(name)} AS DOUBLE) makes null of whatever is not a plain number, even 1,200"
    )
    raise BlockError("column-type", message, name.location)


def _fraction(record: JsonRecord) -> Decimal:
    fraction = record.number("p")
    if fraction is None or not 0 <= fraction <= 1:
        column = quoted(record.values["column"])
        message = f'the percentile of {column} needs a "p" from 0 to 1, such as 0.9 for the 90th'
        raise BlockError("invalid-json", message, record.locations.get("p", record.location))
    return fraction
