"""base.filter_rows, base.select_columns and base.mutate."""

from collections.abc import Iterator

import polars as pl

from spade_blocks.args.columns import require_distinct
from spade_blocks.args.parsing import JsonRecord
from spade_blocks.args.sql import SqlExpression
from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgLocation, BlockError, Finding
from spade_blocks.tables.compaction import compacted
from spade_blocks.tables.model import Derivation, NewColumn, Table, TableResult, column_named
from spade_blocks.tables.sql_errors import check_sql, explain_sql_error
from spade_blocks.tables.sql_rewriter import query
from spade_blocks.wording import listed, quoted

_NEW_COLUMN = "the new column"
_FILTER = "SELECT * FROM t WHERE {}"
_FORMULA = f'SELECT *, ({{}}) AS "{_NEW_COLUMN}" FROM t'


def filter_rows(table: Table, expression: SqlExpression) -> TableResult:
    def explain(error: Exception) -> BlockError:
        return explain_sql_error(f"cannot filter by `{expression.text}`: ", table.frame, expression, error)

    table.require_any_column()
    try:
        frame, warnings = query(table.frame, _FILTER, expression)
        result = compacted(frame)
    except pl.exceptions.PolarsError as error:
        raise explain(error) from error
    derivation = Derivation(needs_whole=() if expression.is_row_wise else [table], queries=[(table.frame, expression)])
    return TableResult(result, warnings, explain, derivation=derivation)


def check_filter(expression: SqlExpression) -> list[Finding]:
    return check_sql(expression, _FILTER, is_condition=True)


def select_columns(table: Table, columns: list[ArgText], mode: str) -> TableResult:
    table.require(columns)
    check_selection(columns, mode)
    kept: list[str] = [*columns] if mode == "keep" else [name for name in table.schema if name not in columns]
    if not kept:
        raise BlockError("no-columns", "dropping these columns would leave none", ArgLocation("columns"))
    return TableResult(table.frame.select(pl.selectors.by_name(kept)))


def check_selection(columns: list[ArgText], mode: str) -> None:
    if mode == "keep":
        require_distinct(columns, "`columns`")


def mutate(table: Table, expressions: list[JsonRecord]) -> TableResult:
    formulas = _formulas(expressions)
    table.require_any_column()
    before, after = dict[str, pl.LazyFrame](), dict[str, pl.LazyFrame]()
    frame, warnings = table.frame, list[Finding]()

    def cannot_compute(name: ArgText, error: Exception) -> BlockError:
        return explain_sql_error(f"cannot compute {quoted(name)}: ", before[name], formulas[name], error)

    def explain(error: Exception) -> BlockError:
        # Polars does not say which entry failed.
        return cannot_compute(next((name for name in formulas if _fails(after[name], name)), [*formulas][-1]), error)

    for name, formula in formulas.items():
        warnings += _replaced_column_warnings(name, formula, after.keys() & table.schema.keys())
        before[name] = frame
        try:
            extended, sql_warnings = query(frame, _FORMULA, formula)
            extended.collect_schema()
        except pl.exceptions.PolarsError as error:
            raise cannot_compute(name, error) from error
        frame = after[name] = extended.with_columns(pl.col(_NEW_COLUMN).alias(name)).drop(_NEW_COLUMN)
        warnings += sql_warnings
    derivation = Derivation(
        {name: NewColumn("written", name.location, list(sql.columns.values())) for name, sql in formulas.items()},
        needs_whole=() if all(formula.is_row_wise for formula in formulas.values()) else [table],
        queries=[(before[name], formula) for name, formula in formulas.items()],
    )
    return TableResult(frame, warnings, explain, derivation=derivation)


def check_mutation(expressions: list[JsonRecord]) -> list[Finding]:
    return [warning for formula in _formulas(expressions).values() for warning in check_sql(formula, _FORMULA)]


def _formulas(expressions: list[JsonRecord]) -> dict[ArgText, SqlExpression]:
    require_distinct([record.values["name"] for record in expressions], "`expressions`")
    return {record.values["name"]: record.values["expr"] for record in expressions}


def _replaced_column_warnings(name: str, formula: SqlExpression, replaced: set[str]) -> Iterator[Finding]:
    if read := [index for index, column in formula.columns.items() if column in replaced]:
        columns = listed(sorted({formula.columns[index] for index in read}))
        message = f"{quoted(name)} reads the new values of {columns}; Spade would give it the old ones"
        yield Finding("replaced-column", message, formula.tokens[read[0]].location)


def _fails(frame: pl.LazyFrame, column: str) -> bool:
    try:
        frame.select(column_named(column).null_count()).collect()
    except pl.exceptions.PolarsError:
        return True
    return False
