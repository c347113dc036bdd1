"""base.pivot."""

import polars as pl

from spade_runner.blocks.arguments import require_distinct
from spade_runner.blocks.call import Call
from spade_runner.blocks.errors import BlockError, counted, listed, quoted, warn
from spade_runner.blocks.tables.files import Table, read_table, write_table
from spade_runner.blocks.tables.spellings import warn_of_lookalikes


def pivot(call: Call) -> None:
    reshape = _wider if call.args.choice("direction", ["wider", "longer"]) == "wider" else _longer
    write_table(call, reshape(call, call.args.names("id_columns")))


def _wider(call: Call, ids: list[str]) -> pl.DataFrame:
    names, values = call.args.names("names_from"), call.args.names("values_from")
    fill = call.args.text("fill", "").strip()
    number = float(call.args.number("fill", 0))
    require_distinct([*ids, *names], "`id_columns` and `names_from`")
    require_distinct(values, "`values_from`")
    table = read_table(call)
    table.require(columns := [*ids, *names, *values])
    long = table.frame.select(list(dict.fromkeys(columns))).collect()
    if fill:
        long = long.cast(dict.fromkeys(_void_text(table, values), pl.Float64))
    for key in (*ids, *names):
        warn_of_lookalikes(long.lazy().select(key), f"column {quoted(key)}")
    if extra := long.height - long.n_unique([*ids, *names]):
        warn(
            f"dropped {counted(extra, 'row')} whose cell an earlier row had filled; "
            "add to `id_columns`, or summarise first with base.group_by"
        )
    try:
        wide = long.pivot(names, index=ids, values=values, aggregate_function="first", maintain_order=True)
    except pl.exceptions.DuplicateError as error:
        raise BlockError("a value of `names_from` would name a column that exists; rename it in base.mutate") from error
    if not fill:
        return wide
    return wide.with_columns(_filled(name, wide.schema[name], fill, number) for name in wide.columns[len(ids) :])


def _filled(name: str, dtype: pl.DataType, text: str, number: float) -> pl.Expr:
    column = pl.selectors.by_name(name).as_expr()
    if dtype == pl.String:
        return column.fill_null(text)
    if dtype.is_numeric() or dtype in (pl.Boolean, pl.Null):
        return column.cast(pl.Float64).fill_null(number)
    raise BlockError(f"`fill` is a number, and cannot go into the {dtype} column {quoted(name)}; leave it empty")


def _longer(call: Call, ids: list[str]) -> pl.LazyFrame:
    values = call.args.names("values_from", required=False)
    require_distinct([*ids, "variable", "value"], "the result")
    table = read_table(call)
    table.require([*ids, *values])
    if not (values := values or [name for name in table.schema if name not in ids]):
        raise BlockError("every column is in `id_columns`, so none is left to gather")
    void = _void_text(table, values)
    texts = [name for name in values if table.holds_text(name) and name not in void]
    if texts and any(table.schema[name].is_numeric() for name in values):
        warn(f"`value` is text, its numbers too, because of {listed(texts)}; to keep numbers, gather only them")
    frame = table.frame if void == values else table.frame.with_columns(pl.lit(None).alias(name) for name in void)
    # The streaming engine would interleave the gathered columns.
    return frame.collect().unpivot(values, index=ids).lazy()


def _void_text(table: Table, columns: list[str]) -> list[str]:
    """Those that are text only for want of values, and must not turn the numbers beside them into text."""
    return [name for name in columns if table.schema[name] == pl.String and table.is_void(name)]
