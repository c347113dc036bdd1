"""Serves a table's rows in any order, in memory that does not grow with the table.

An order is a file of row numbers. The rows of a page come from a window, which one pass over the table fills.
"""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import polars as pl

from spade_blocks.findings import BlockError
from spade_blocks.tables.kinds import file_kind
from spade_blocks.tables.model import TableFile, column_named
from spade_blocks.tables.options import ReadOptions
from spade_blocks.tables.reading import read_table
from spade_blocks.wording import quoted
from spade_lsp.data_worker.scratch import scratch_folder_of
from spade_lsp.data_worker.viewer.cells import cell_texts, is_plain, shows
from spade_lsp.snapshot.contents import ColumnHeading, Rows, RowsQuery, TableShape

_OPEN_TABLES = 4
_ROWS_MEASURED = 100
_WINDOW_CELLS = 200_000
_MOST_ROWS = 5000
"""Of one page."""


class _Order(NamedTuple):
    sort: str | None
    descending: bool
    search: str


class _Window(NamedTuple):
    order: _Order
    start: int
    rows: pl.DataFrame


def open_table(path: Path) -> "PagedTable":
    status = path.stat()
    return _opened(path, status.st_size, status.st_mtime_ns)


@lru_cache(_OPEN_TABLES)
def _opened(path: Path, *_stamp: int) -> "PagedTable":
    return PagedTable(path)


class PagedTable:
    """A file as the table blocks would read it."""

    def __init__(self, path: Path) -> None:
        self._scratch = scratch_folder_of(self)
        result = read_table(TableFile(path, path.name, self._scratch), ReadOptions())
        self.warnings = [each.message for each in result.warnings]
        with result.computing() as frame:
            # Only Parquet can be read from the middle.
            self.frame = frame if file_kind(path) == "parquet" else self._stored(frame, "table")
        self.schema = self.frame.collect_schema()
        self.height = _height(self.frame)
        self._number = "#" * (1 + max(map(len, self.schema), default=0))
        self._matches: tuple[str, pl.LazyFrame] | None = None
        self._numbers: tuple[_Order, pl.LazyFrame] | None = None
        self._window: _Window | None = None

    @property
    def shape(self) -> TableShape:
        return TableShape(self.height, list(map(_heading, self.frame.head(_ROWS_MEASURED).collect())))

    def page(self, query: RowsQuery) -> Rows:
        if query.sort is not None and not is_plain(self._type_of(query.sort)):
            raise BlockError("cannot-compute", f"the values of {quoted(query.sort)} have no order")
        order = _Order(query.sort, query.descending and query.sort is not None, query.search)
        total = _height(self._matching(order.search, [])) if order.search else self.height
        start = min(max(query.start, 0), total)
        count = min(max(query.count, 0), _MOST_ROWS, total - start)
        if count == 0:
            return Rows(total, [], [])
        window = self._window_around(order, start, count)
        rows = window.rows.slice(start - window.start, count)
        cells = [cell_texts(rows[name]).to_list() for name in self.schema]
        return Rows(total, (rows[self._number] + 1).to_list(), list(map(list, zip(*cells, strict=True))))

    def column(self, name: str, search: str) -> pl.LazyFrame:
        """Of the rows that match."""
        self._type_of(name)
        return self._matching(search, [name]).drop(self._number)

    def _type_of(self, name: str) -> pl.DataType:
        if name not in self.schema:
            raise BlockError("unknown-column", f"the table has no column {quoted(name)}")
        return self.schema[name]

    def _window_around(self, order: _Order, start: int, count: int) -> _Window:
        held = self._window
        if held and held.order == order and held.start <= start <= held.start + held.rows.height - count:
            return held
        margin = _WINDOW_CELLS // max(len(self.schema), 1) // 2
        first, numbered = max(start - margin, 0), self.frame.with_row_index(self._number)
        size = start - first + count + margin
        if order.sort is None and not order.search:
            rows = self.frame.slice(first, size).with_row_index(self._number, first).collect()
        else:
            wanted = self._numbers_in(order).slice(first, size).collect()
            found = numbered.filter(pl.col(self._number).is_in(wanted.to_series().implode())).collect()
            rows = wanted.join(found, on=self._number, maintain_order="left")
        self._window = _Window(order, first, rows)
        return self._window

    def _numbers_in(self, order: _Order) -> pl.LazyFrame:
        if not self._numbers or self._numbers[0] != order:
            self._numbers, rows = None, self._matching(order.search, [] if order.sort is None else [order.sort])
            if order.sort is not None:
                rows = rows.sort(
                    column_named(order.sort), descending=order.descending, nulls_last=True, maintain_order=True
                )
            self._numbers = order, self._stored(rows.select(self._number), "order")
        return self._numbers[1]

    def _matching(self, search: str, names: list[str]) -> pl.LazyFrame:
        """With their numbers. A search reads every column, so what it found is kept."""
        if not search:
            return self.frame.select(map(column_named, names)).with_row_index(self._number)
        is_match = f"{self._number}?"
        if not self._matches or self._matches[0] != search:
            self._matches, numbered = None, self.frame.with_row_index(self._number)
            marks = numbered.select(self._number, shows(self.schema, search).alias(is_match))
            self._matches = search, self._stored(marks, "matches")
        columns = [self.frame.select(column_named(name)) for name in names]
        return pl.concat([self._matches[1], *columns], how="horizontal").filter(pl.col(is_match)).drop(is_match)

    def _stored(self, frame: pl.LazyFrame, name: str) -> pl.LazyFrame:
        frame.sink_parquet(path := self._scratch / f"{name}.parquet", compression="lz4")
        return pl.scan_parquet(path, glob=False, hive_partitioning=False)


def _height(frame: pl.LazyFrame) -> int:
    return int(frame.select(pl.len()).collect().item())


def _heading(column: pl.Series) -> ColumnHeading:
    dtype, width = column.dtype, max(cell_texts(column).str.len_chars().drop_nulls(), default=0)
    type_name = str(dtype if isinstance(dtype, pl.BaseExtension) else dtype.base_type())
    return ColumnHeading(column.name, type_name, dtype.is_numeric(), is_plain(dtype), width)
