"""base.filter_rows, base.select_columns and base.mutate."""

import re

import polars as pl

from spade_runner.blocks.arguments import require_distinct
from spade_runner.blocks.call import Call
from spade_runner.blocks.errors import BlockError, explain, listed, quoted, warn
from spade_runner.blocks.tables.files import read_table, write_table
from spade_runner.blocks.tables.sql import query
from spade_runner.blocks.tables.tokens import names_in

_NEW_COLUMN = "the new column"
_NUMBER_AS_TEXT = re.compile(r"compare string with numeric|values in List\(String\)|expected `?String")


def filter_rows(call: Call) -> None:
    expression = call.args.text("expression")
    table = read_table(call)
    try:
        write_table(call, query(table.frame, "SELECT * FROM t WHERE {}", expression))
    except pl.exceptions.PolarsError as error:
        raise BlockError(f"cannot filter by `{expression}`: {_explain_sql(error)}") from error


def select_columns(call: Call) -> None:
    columns, mode = call.args.names("columns"), call.args.choice("mode", ["keep", "drop"])
    table = read_table(call)
    table.require(columns)
    if mode == "keep":
        require_distinct(columns, "`columns`")
    else:
        columns = [name for name in table.schema if name not in columns]
    if not columns:
        raise BlockError("dropping these columns would leave none")
    write_table(call, table.frame.select(pl.selectors.by_name(columns)))


def mutate(call: Call) -> None:
    entries = [(str(entry["name"]), str(entry["expr"])) for entry in call.args.records("expressions", ["name", "expr"])]
    require_distinct((name for name, _ in entries), "`expressions`")
    table = read_table(call)
    steps, frame = dict[str, pl.LazyFrame](), table.frame
    for name, expression in entries:
        if replaced := sorted(names_in(expression) & steps.keys() & table.schema.keys()):
            warn(f"{quoted(name)} reads the new values of {listed(replaced)}; Spade would give it the old ones")
        try:
            frame = steps[name] = _with_column(frame, name, expression)
        except pl.exceptions.PolarsError as error:
            raise _cannot_compute(name, error) from error
    try:
        write_table(call, frame)
    except pl.exceptions.PolarsError as error:
        # A fault in the data, such as a failed cast, shows only now, and Polars does not say in which entry.
        raise _cannot_compute(next((name for name in steps if _fails(steps[name], name)), name), error) from error


def _with_column(frame: pl.LazyFrame, name: str, expression: str) -> pl.LazyFrame:
    extended = query(frame, f'SELECT *, ({{}}) AS "{_NEW_COLUMN}" FROM t', expression)
    extended.collect_schema()
    return extended.with_columns(pl.col(_NEW_COLUMN).alias(name)).drop(_NEW_COLUMN)


def _fails(frame: pl.LazyFrame, column: str) -> bool:
    try:
        frame.select(pl.col(column).null_count()).collect()
    except pl.exceptions.PolarsError:
        return True
    return False


def _cannot_compute(name: str, error: Exception) -> BlockError:
    return BlockError(f"cannot compute {quoted(name)}: {_explain_sql(error)}")


def _explain_sql(error: Exception) -> str:
    # The position is one in the whole statement, which the user never sees.
    cause = explain(error).partition(" at Line: ")[0]
    if isinstance(error, pl.exceptions.ColumnNotFoundError):
        return f"{cause}; if it is text and not a column, put it in single quotes"
    if "`str` to `f64`" in cause:
        return f"{cause}; compare text to text in single quotes, or make null of such values with TRY_CAST(x AS DOUBLE)"
    if _NUMBER_AS_TEXT.search(cause):
        return f"{cause}; write numbers without quotes, or treat a column of them as text with CAST(x AS VARCHAR)"
    return cause
