"""base.aggregate and base.group_by."""

from collections.abc import Callable, Mapping
from decimal import Decimal

import polars as pl

from spade_runner.blocks.arguments import as_number, require_distinct
from spade_runner.blocks.call import Call
from spade_runner.blocks.errors import BlockError, listed, quoted
from spade_runner.blocks.tables.files import Table, read_table, write_table
from spade_runner.blocks.tables.spellings import warn_of_lookalikes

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


def aggregate(call: Call) -> None:
    _summarise(call, call.args.names("group_by", required=False))


def group_by(call: Call) -> None:
    _summarise(call, call.args.names("group_columns"))


def _summarise(call: Call, keys: list[str]) -> None:
    entries = call.args.records("aggregations", ["column", "function"])
    table = read_table(call)
    columns = list(dict.fromkeys([*keys, *(str(entry["column"]) for entry in entries)]))
    table.require(columns)
    summaries = [_summary(table, entry) for entry in entries]
    names = [*keys, *(summary.meta.output_name() for summary in summaries)]
    require_distinct(names, 'the result; give an aggregation another name with "as"')
    # Left to itself, Polars adds floats in an order that varies from run to run, and with it the last digits of a sum.
    rows = table.frame.select(columns).collect().rechunk()
    if keys:
        result = rows.sort(keys, maintain_order=True).group_by(keys, maintain_order=True).agg(summaries)
    else:
        result = rows.select(summaries)
    for key in keys:
        warn_of_lookalikes(result.lazy().select(key), f"the group column {quoted(key)}")
    write_table(call, result)


def _summary(table: Table, entry: Mapping[str, object]) -> pl.Expr:
    name, function = str(entry["column"]), str(entry["function"])
    column = _quantities(table, name, function) if function in _ARITHMETIC else pl.col(name)
    if function == "percentile":
        fraction = _fraction(entry, name)
        summary, suffix = column.quantile(float(fraction), "linear"), f"p{int(fraction * 100)}"
    elif function == "sum" and (dtype := table.schema[name]).is_integer():
        # Polars lets a sum wrap around; narrowing a wide one fails instead.
        summary, suffix = column.cast(pl.Int128).sum().cast(pl.UInt64 if dtype == pl.UInt64 else pl.Int64), function
    elif function in _FUNCTIONS:
        summary, suffix = _FUNCTIONS[function](column), function
    else:
        raise BlockError(f"{quoted(function)} is not one of the functions {listed([*_FUNCTIONS, 'percentile'])}")
    alias = entry.get("as")
    if not isinstance(alias, str | None):
        raise BlockError(f'"as" must be text, not {quoted(alias)}')
    return summary.alias(alias or f"{name}_{suffix}")


def _quantities(table: Table, name: str, function: str) -> pl.Expr:
    if table.schema[name] not in (pl.String, pl.Null):
        return pl.col(name)
    if table.is_void(name):
        return pl.col(name).cast(pl.Float64)
    raise BlockError(
        f"cannot take the {function} of {quoted(name)}, which is text; convert it first in base.mutate, "
        f"where TRY_CAST({quoted(name)} AS DOUBLE) makes null of whatever is not a plain number, even 1,200"
    )


def _fraction(entry: Mapping[str, object], name: str) -> Decimal:
    if entry.get("p") is None or not 0 <= (fraction := as_number("p", entry["p"])) <= 1:
        raise BlockError(f'the percentile of {quoted(name)} needs a "p" from 0 to 1, such as 0.9 for the 90th')
    return fraction
