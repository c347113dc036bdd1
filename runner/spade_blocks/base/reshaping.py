"""base.pivot."""

from collections.abc import Sequence

import polars as pl
from polars.selectors import by_name

from spade_blocks.args.columns import is_pattern, require_distinct
from spade_blocks.args.parsing import missing_arg
from spade_blocks.args.scalars import parse_number
from spade_blocks.args.text import ArgText, location_of
from spade_blocks.findings import ArgLocation, BlockError, Finding
from spade_blocks.tables.codes import lookalike_warnings
from spade_blocks.tables.model import Derivation, NewColumn, Table, TableResult, column_named, columns_named
from spade_blocks.wording import counted, listed, quoted

# Polars refuses the final names while a column that it gathers has one of them.
_NEW_VARIABLE, _NEW_VALUE = "the new variable column", "the new value column"
_MARK = " (not a pattern)"


def pivot(
    table: Table,
    direction: str,
    id_columns: list[ArgText],
    names_from: list[ArgText],
    values_from: list[ArgText],
    fill: ArgText,
) -> TableResult:
    check_pivot(direction, id_columns, names_from, values_from, fill)
    if direction == "longer":
        return _longer(table, id_columns, values_from)
    return _wider(table, id_columns, names_from, values_from, fill.trimmed())


def check_pivot(
    direction: str, id_columns: list[ArgText], names_from: list[ArgText], values_from: list[ArgText], fill: ArgText
) -> None:
    if direction == "longer":
        require_distinct([*id_columns, "variable", "value"], "the result")
        return
    if not (names_from and values_from):
        raise missing_arg("values_from" if names_from else "names_from")
    parse_number(fill.trimmed() or 0, fill.location)
    require_distinct([*id_columns, *names_from], "`id_columns` and `names_from`")
    require_distinct(values_from, "`values_from`")


def _wider(table: Table, ids: list[ArgText], names: list[ArgText], values: list[ArgText], fill: ArgText) -> TableResult:
    number, keys = float(parse_number(fill or 0, fill.location)), [*ids, *names]
    table.require(columns := [*keys, *values])
    long = table.frame.select(columns_named(dict.fromkeys(columns))).collect()
    if fill:
        long = long.with_columns(column_named(name).cast(pl.Float64) for name in _null_text_columns(table, values))
    warnings = [warning for key in keys for warning in lookalike_warnings([long.lazy()], key)]
    if extra := long.height - long.n_unique(columns_named(keys)):
        message = (
            f"dropped {counted(extra, 'row')} whose cell an earlier row had filled; "
            "add to `id_columns`, or summarise first with base.group_by"
        )
        warnings.append(Finding("dropped-rows", message, ArgLocation("id_columns")))
    try:
        wide = _spread(long, ids, names, values)
    except pl.exceptions.DuplicateError as error:
        message = "a value of `names_from` would name a column that exists; rename it in base.mutate"
        raise BlockError("cannot-compute", message, names[0].location) from error
    if fill:
        wide = wide.with_columns(_filled(name, wide.schema[name], fill, number) for name in wide.columns[len(ids) :])
    spread = dict.fromkeys(wide.columns[len(ids) :], NewColumn("pivot", names[0].location, [*values, *names]))
    derivation = Derivation(spread, needs_whole=[table], names_columns_by_values=True)
    return TableResult(wide.lazy(), warnings, derivation=derivation)


def _spread(long: pl.DataFrame, ids: Sequence[str], names: Sequence[str], values: Sequence[str]) -> pl.DataFrame:
    """Polars' pivot takes a name such as `*` for a pattern, even from a selector, so those are marked meanwhile."""

    def marked(name: str) -> str:
        return name + _MARK if is_pattern(name) else name

    ids, names, values = ([*map(marked, role)] for role in (ids, names, values))
    wide = long.rename(marked).pivot(names, index=ids, values=values, aggregate_function="first", maintain_order=True)
    return wide.rename(lambda name: name.replace(_MARK, ""))


def _filled(name: str, dtype: pl.DataType, text: ArgText, number: float) -> pl.Expr:
    column = column_named(name)
    if dtype == pl.String:
        return column.fill_null(str(text))
    if dtype.is_numeric() or dtype in (pl.Boolean, pl.Null):
        return column.cast(pl.Float64).fill_null(number)
    message = f"`fill` is a number, and cannot go into the {dtype} column {quoted(name)}; leave it empty"
    raise BlockError("column-type", message, text.location)


def _longer(table: Table, ids: list[ArgText], chosen: list[ArgText]) -> TableResult:
    table.require([*ids, *chosen])
    values: list[str] = [*chosen] or [name for name in table.schema if name not in ids]
    if not values:
        message = "every column is in `id_columns`, so none is left to gather"
        raise BlockError("no-columns", message, ArgLocation("id_columns"))
    nulls, warnings = _null_text_columns(table, values), []
    texts = [name for name in values if table.holds_text(name) and name not in nulls]
    if texts and any(table.schema[name].is_numeric() for name in values):
        message = f"`value` is text, its numbers too, because of {listed(texts)}; to keep numbers, gather only them"
        location = location_of(texts[0]) or ArgLocation("values_from")
        warnings.append(Finding("numbers-as-text", message, location, texts[0]))
    frame = table.frame if nulls == values else table.frame.with_columns(pl.lit(None).alias(name) for name in nulls)
    # The streaming engine would interleave the gathered columns.
    long = frame.collect().unpivot(
        by_name(values), index=by_name(ids), variable_name=_NEW_VARIABLE, value_name=_NEW_VALUE
    )
    gathered = dict.fromkeys(["variable", "value"], NewColumn("pivot", ArgLocation("direction"), values))
    renamed = long.rename({_NEW_VARIABLE: "variable", _NEW_VALUE: "value"})
    return TableResult(renamed.lazy(), warnings, derivation=Derivation(gathered))


def _null_text_columns(table: Table, columns: Sequence[str]) -> list[str]:
    """Those that are text only because they have no values, and must not turn the numbers beside them into text."""
    return [name for name in columns if table.schema[name] == pl.String and table.is_all_null(name)]
