"""base.filter_rows, base.select_columns and base.mutate."""

import re
from collections.abc import Iterator

import polars as pl

from spade_blocks.args.columns import require_distinct
from spade_blocks.args.parsing import JsonRecord
from spade_blocks.args.sql import SqlExpression
from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgLocation, BlockError, Finding
from spade_blocks.tables.model import Table, TableResult
from spade_blocks.tables.sql_rewriter import query
from spade_blocks.wording import cause_of, listed, quoted

_NEW_COLUMN = "the new column"
_NUMBER_AS_TEXT = re.compile(r"compare string with numeric|values in List\(String\)|expected `?String")
_NOT_SQL = (pl.exceptions.SQLSyntaxError, pl.exceptions.SQLInterfaceError)


def filter_rows(table: Table, expression: SqlExpression) -> TableResult:
    def explain(error: Exception) -> BlockError:
        return _sql_error(f"cannot filter by `{expression.text}`", expression, error)

    table.require_any_column()
    try:
        frame, warnings = query(table.frame, "SELECT * FROM t WHERE {}", expression)
    except pl.exceptions.PolarsError as error:
        raise explain(error) from error
    return TableResult(frame, warnings, explain)


def select_columns(table: Table, columns: list[ArgText], mode: str) -> TableResult:
    table.require(columns)
    if mode == "keep":
        require_distinct(columns, "`columns`")
    kept: list[str] = [*columns] if mode == "keep" else [name for name in table.schema if name not in columns]
    if not kept:
        raise BlockError("no-columns", "dropping these columns would leave none", ArgLocation("columns"))
    return TableResult(table.frame.select(pl.selectors.by_name(kept)))


def mutate(table: Table, expressions: list[JsonRecord]) -> TableResult:
    require_distinct([record.values["name"] for record in expressions], "`expressions`")
    table.require_any_column()
    formulas: dict[str, SqlExpression] = {record.values["name"]: record.values["expr"] for record in expressions}
    steps, frame, warnings = dict[str, pl.LazyFrame](), table.frame, list[Finding]()

    def cannot_compute(name: str, error: Exception) -> BlockError:
        return _sql_error(f"cannot compute {quoted(name)}", formulas[name], error)

    def explain(error: Exception) -> BlockError:
        # Polars does not say which entry failed.
        return cannot_compute(next((name for name in steps if _fails(steps[name], name)), [*steps][-1]), error)

    for name, formula in formulas.items():
        warnings += _replaced_column_warnings(name, formula, steps.keys() & table.schema.keys())
        try:
            extended, sql_warnings = query(frame, f'SELECT *, ({{}}) AS "{_NEW_COLUMN}" FROM t', formula)
            extended.collect_schema()
        except pl.exceptions.PolarsError as error:
            raise cannot_compute(name, error) from error
        frame = steps[name] = extended.with_columns(pl.col(_NEW_COLUMN).alias(name)).drop(_NEW_COLUMN)
        warnings += sql_warnings
    return TableResult(frame, warnings, explain)


def _replaced_column_warnings(name: str, formula: SqlExpression, replaced: set[str]) -> Iterator[Finding]:
    if read := sorted(formula.names.keys() & replaced):
        message = f"{quoted(name)} reads the new values of {listed(read)}; Spade would give it the old ones"
        yield Finding("replaced-column", message, formula.names[read[0]])


def _fails(frame: pl.LazyFrame, column: str) -> bool:
    try:
        frame.select(pl.col(column).null_count()).collect()
    except pl.exceptions.PolarsError:
        return True
    return False


def _sql_error(subject: str, expression: SqlExpression, error: Exception) -> BlockError:
    # The position is one in the whole statement, which the user never sees.
    cause = cause_of(error).partition(" at Line: ")[0]
    message, whole = f"{subject}: {cause}", expression.text.location
    if isinstance(error, pl.exceptions.ColumnNotFoundError):
        missing = (location for name, location in expression.names.items() if f'column "{name}"' in cause)
        remedy = "if it is text and not a column, put it in single quotes"
        return BlockError("unknown-column", f"{message}; {remedy}", next(missing, whole))
    if "`str` to `f64`" in cause:
        remedy = "compare text to text in single quotes, or make null of such values with TRY_CAST(x AS DOUBLE)"
        return BlockError("column-type", f"{message}; {remedy}", whole)
    if _NUMBER_AS_TEXT.search(cause):
        remedy = "write numbers without quotes, or treat a column of them as text with CAST(x AS VARCHAR)"
        return BlockError("column-type", f"{message}; {remedy}", whole)
    return BlockError("invalid-sql" if isinstance(error, _NOT_SQL) else "cannot-compute", message, whole)
