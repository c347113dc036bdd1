"""What a table block takes and gives. Tables stay lazy, so that Polars can stream what does not fit in memory."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import polars as pl

from spade_blocks.args.text import ArgText
from spade_blocks.findings import BlockError, Finding
from spade_blocks.wording import listed


class TableFile(NamedTuple):
    path: Path
    label: str
    """What messages call it."""


class CsvFormat(NamedTuple):
    delimiter: str
    has_header: bool = True


@dataclass(frozen=True)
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
            raise BlockError(fault.code, fault.message, fault.location)

    def unknown_columns(self, columns: Sequence[ArgText]) -> Finding | None:
        if not (unknown := [name for name in dict.fromkeys(columns) if name not in self.schema]):
            return None
        message = f"{self.label} has no column {listed(unknown)} (it has {listed(self.schema)})"
        return Finding("unknown-column", message, unknown[0].location)

    def is_all_null(self, column: str) -> bool:
        """CSV types such a column as text, since it has no value to go by."""
        return bool(self.frame.select(pl.col(column).is_null().all()).collect().item())

    def holds_text(self, column: str) -> bool:
        """R's factors and the categories of pandas are text too."""
        return self.schema[column] in (pl.String, pl.Categorical, pl.Enum)

    def holds_codes(self, column: str) -> bool:
        """Whether a column is digits held as text, as it is when some of them begin with a zero."""
        digits = pl.col(column).str.contains("^[0-9]+$").all()
        return self.schema[column] == pl.String and bool(self.frame.select(digits).collect().item())


@dataclass(frozen=True)
class TableResult:
    frame: pl.LazyFrame
    warnings: Sequence[Finding] = ()
    explain_error: Callable[[pl.exceptions.PolarsError], BlockError] | None = None
    """Names the arg behind a fault that shows only when the rows are computed, such as a failed cast."""
    csv_format: CsvFormat | None = None
    """Set if the result is stored as CSV, and not as Parquet."""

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
