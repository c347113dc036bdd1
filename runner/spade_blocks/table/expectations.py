"""table.expect."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from spade_blocks.args.columns import require_distinct
from spade_blocks.args.sql import SqlExpression
from spade_blocks.args.text import ArgText
from spade_blocks.base.queries import check_filter, filter_rows
from spade_blocks.findings import ArgLocation, BlockError, Finding
from spade_blocks.tables.model import Table, TableResult, column_named
from spade_blocks.wording import counted, listed, quoted

_ROW = "the row's number"
_SHOWN_ROWS, _SHOWN_COLUMNS = 5, 6


class _Offenders(NamedTuple):
    rows: pl.LazyFrame
    fault: str
    columns: Sequence[str]
    """Those that show the fault."""
    location: ArgLocation


def expect(
    table: Table, unique: list[ArgText] | None, filled: list[ArgText] | None, condition: SqlExpression | None
) -> TableResult:
    table.require([*(unique or ()), *(filled or ())])
    warnings = _check_columns(unique, filled, condition)
    numbered = table.frame.with_row_index(_ROW, offset=1)
    searches = [*_repeating(numbered, unique or []), *_lacking(numbered, table, filled or [])]
    if condition:
        with (kept := filter_rows(table, condition)).computing() as frame:
            if _count(frame) < _count(table.frame):
                searches.append(_failing(numbered, condition))
        warnings += kept.warnings
    if failed := [(each, count) for each in searches if (count := _count(each.rows))]:
        message = "; ".join(_describe(each, count, table) for each, count in failed)
        raise BlockError("failed-expectation", message, failed[0][0].location)
    return TableResult(table.frame, warnings)


def check_expectations(
    unique: list[ArgText] | None, filled: list[ArgText] | None, condition: SqlExpression | None
) -> list[Finding]:
    return [*_check_columns(unique, filled, condition), *(check_filter(condition) if condition else ())]


def _check_columns(
    unique: list[ArgText] | None, filled: list[ArgText] | None, condition: SqlExpression | None
) -> list[Finding]:
    require_distinct(unique or [], "`unique`")
    if unique or filled or condition:
        return []
    return [Finding("invalid-arg", "nothing is expected, so any table passes; set `unique`, `filled` or `condition`")]


def _repeating(numbered: pl.LazyFrame, key: list[ArgText]) -> Iterator[_Offenders]:
    if key:
        columns = list(map(column_named, key))
        rows = numbered.filter(pl.len().over(columns) > 1).sort(pl.col(_ROW).min().over(columns), _ROW)
        yield _Offenders(rows, f"with a repeated {listed(key)}", key, key[0].location)


def _lacking(numbered: pl.LazyFrame, table: Table, names: list[ArgText]) -> Iterator[_Offenders]:
    for name in dict.fromkeys(names):
        column = column_named(name)
        is_empty = column.is_null()
        if table.holds_text(name):
            is_empty |= column.cast(pl.String).str.strip_chars() == ""
        elif table.schema[name].is_float():
            is_empty |= column.is_nan()
        yield _Offenders(numbered.filter(is_empty), f"with no {quoted(name)}", [name], name.location)


def _failing(numbered: pl.LazyFrame, condition: SqlExpression) -> _Offenders:
    passing = filter_rows(Table(numbered), condition).frame.select(_ROW)
    rows = numbered.join(passing, on=_ROW, how="anti", maintain_order="left")
    fault = f"where `{condition.text.strip()}` is not true"
    return _Offenders(rows, fault, list(condition.columns.values()), condition.text.location)


def _count(frame: pl.LazyFrame) -> int:
    return int(frame.select(pl.len()).collect(engine="streaming").item())


def _describe(offenders: _Offenders, count: int, table: Table) -> str:
    """The columns at fault come first, and then some others to tell the rows by."""
    printable = [name for name, dtype in table.schema.items() if dtype.is_numeric() or _is_shown_as_text(table, name)]
    at_fault = [name for name in dict.fromkeys(map(str, offenders.columns)) if name in printable]
    names = list(dict.fromkeys([*at_fault, *printable]))[: max(_SHOWN_COLUMNS, len(at_fault))]
    cells = (column_named(name).cast(pl.String) for name in names)
    shown = []
    for number, *values in offenders.rows.head(_SHOWN_ROWS).select(_ROW, *cells).collect().rows():
        texts = (_cell(value, table.holds_text(name)) for name, value in zip(names, values, strict=True))
        shown.append(f"row {number:,} ({', '.join(map('{}={}'.format, names, texts))})")
    rest = f", and {count - len(shown):,} more" if count > len(shown) else ""
    return f"{counted(count, 'row')} {offenders.fault}: {', '.join(shown)}{rest}"


def _is_shown_as_text(table: Table, name: str) -> bool:
    return table.holds_text(name) or table.schema[name] in (pl.Boolean, pl.Date, pl.Datetime, pl.Time, pl.Null)


def _cell(value: str | None, is_text: bool) -> str:
    return quoted(value) if is_text or value is None else value
