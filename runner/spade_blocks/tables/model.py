"""What a table block takes and gives. Tables stay lazy, so that Polars can stream what does not fit in memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import polars as pl

from spade_blocks.args.columns import is_pattern
from spade_blocks.args.sql import SqlExpression
from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgLocation, BlockError, Finding
from spade_blocks.tables.limits import ReadLimit
from spade_blocks.wording import cause_of, listed

TEXT_TYPES = (pl.String, pl.Categorical, pl.Enum)
"""R's factors and the categories of pandas are text too."""


def column_named(name: str) -> pl.Expr:
    """`pl.col` would take `*` for every column, and `^a$` for a regular expression."""
    return pl.selectors.by_name(name).as_expr() if is_pattern(name) else pl.col(name)


def columns_named(names: Iterable[str]) -> list[pl.Expr]:
    return list(map(column_named, names))


class TableFile(NamedTuple):
    path: Path
    label: str
    """What messages call it."""
    scratch: Path
    """A folder for unpacked and decoded copies. It lasts until the table has been computed."""
    limit: ReadLimit | None = None


class CsvFormat(NamedTuple):
    delimiter: str
    has_header: bool = True


@dataclass(frozen=True, eq=False)
class Table:
    frame: pl.LazyFrame
    label: str = "the table"
    """What messages call it."""

    @cached_property
    def schema(self) -> pl.Schema:
        return self.frame.collect_schema()

    def require_any_column(self) -> None:
        if not self.schema:
            message = f"{self.label} has no columns, as after a reduce over no items; see why the map found none"
            raise BlockError("no-columns", message)

    def require(self, columns: Sequence[ArgText]) -> None:
        self.require_any_column()
        if fault := self.unknown_columns(columns):
            raise BlockError.of(fault)

    def unknown_columns(self, columns: Sequence[ArgText]) -> Finding | None:
        if not (unknown := [name for name in dict.fromkeys(columns) if name not in self.schema]):
            return None
        message = f"{self.label} has no column {listed(unknown)} (it has {listed(self.schema)})"
        return Finding("unknown-column", message, unknown[0].location, unknown[0])

    def is_all_null(self, column: str) -> bool:
        """CSV types such a column as text, since it has no value to go by."""
        return bool(self.frame.select(column_named(column).is_null().all()).collect().item())

    def holds_text(self, column: str) -> bool:
        return self.schema[column] in TEXT_TYPES

    def holds_codes(self, column: str) -> bool:
        """Whether a column is digits held as text, as it is when some of them begin with a zero."""
        digits = column_named(column).str.contains("^[0-9]+$").all()
        return self.schema[column] == pl.String and bool(self.frame.select(digits).collect().item())


class NewColumn(NamedTuple):
    naming: Literal["written", "summary", "clash", "pivot"]
    """How it got its name: from the user, as `age_mean`, as `age_right`, or from a pivot."""
    location: ArgLocation | None = None
    """The name if it is written, or else what makes the column."""
    reads: Sequence[str] = ()
    """The columns that its values come from. A summary or a clash is named after the first."""
    table: Table | None = None
    """For a clash, the input whose column is renamed."""


@dataclass(frozen=True)
class Derivation:
    """How a result comes from its inputs. A run needs none of this; an editor checks and explains the block by it."""

    new_columns: Mapping[str, NewColumn] = field(default_factory=dict)
    """Any other column of the result is the inputs' column of that name."""
    needs_whole: Sequence[Table] = ()
    """The inputs in which one more row could change or remove rows of the result."""
    names_columns_by_values: bool = False
    queries: Sequence[tuple[pl.LazyFrame, SqlExpression]] = ()
    """Each expression, with the table that it sees."""
    ordered_columns: Sequence[ArgText] = ()
    """Those whose least or greatest value is taken."""
    join_keys: Sequence[ArgText] = ()
    joined: Sequence[pl.LazyFrame] = ()
    """The tables of a join, with their keys as it compares them."""


@dataclass(frozen=True)
class TableResult:
    frame: pl.LazyFrame
    warnings: Sequence[Finding] = ()
    explain_error: Callable[[pl.exceptions.PolarsError], BlockError] | None = None
    """Names the arg behind a fault that shows only when the rows are computed, such as a failed cast."""
    csv_format: CsvFormat | None = None
    """Set if the result is stored as CSV, and not as Parquet."""
    derivation: Derivation = field(default_factory=Derivation)

    @contextmanager
    def computing(self) -> Iterator[pl.LazyFrame]:
        """Collect or write the frame inside this, so that such a fault becomes a `BlockError`."""
        try:
            yield self.frame
        except pl.exceptions.PolarsError as error:
            if self.explain_error is None:
                raise
            raise self.explain_error(error) from error


def tables_with_columns(tables: Sequence[Table]) -> list[Table]:
    """Leaves out the tables without columns, which an empty fan-out further in gives."""
    return [table for table in tables if table.schema]


@contextmanager
def explaining_data_errors() -> Iterator[None]:
    """Data can cause these, as a damaged Parquet file or a sum that overflows does.

    Blocks check names and shapes themselves, so Polars' other errors are our bugs.
    """
    try:
        yield
    except (pl.exceptions.ComputeError, pl.exceptions.InvalidOperationError, pl.exceptions.SchemaError) as error:
        raise BlockError("cannot-compute", cause_of(error)) from error
    except pl.exceptions.ColumnNotFoundError as error:
        if "missing_columns" not in str(error):
            raise
        raise BlockError("cannot-compute", "a Parquet file is damaged: it lacks a column that it names") from error
    except pl.exceptions.PanicException as error:
        if "out-of-range date" not in str(error):
            raise
        message = (
            "a date is beyond any calendar, as a database's infinity is; "
            "write Parquet, or leave such rows out with base.filter_rows"
        )
        raise BlockError("cannot-compute", message) from error
