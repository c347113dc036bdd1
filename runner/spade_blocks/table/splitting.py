"""table.split."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal

import polars as pl

from spade_blocks.args.columns import require_distinct
from spade_blocks.args.placeholders import ItemValues, as_text
from spade_blocks.args.text import ArgText
from spade_blocks.conventions import ITEMS_PER_EXPANSION
from spade_blocks.findings import ArgLocation, BlockError
from spade_blocks.tables.codes import lookalike_warnings
from spade_blocks.tables.model import TEXT_TYPES, Table, TableResult, column_named
from spade_blocks.wording import listed, quoted

_ITEM, _ROWS = "the item's number", "the item's rows"
_CELLS_IN_MEMORY = 10_000_000


def split(table: Table, by: list[ArgText]) -> TableResult:
    """The table as a whole. `Partition` makes the items."""
    table.require(by)
    check_split(by)
    for name in by:
        if not _can_be_key(dtype := table.schema[name]):
            message = f"cannot split by {quoted(name)}, which holds {dtype}; split by text, numbers or dates"
            raise BlockError("column-type", message, name.location, name)
    return TableResult(table.frame, [warning for name in by for warning in lookalike_warnings([table.frame], name)])


def check_split(by: list[ArgText]) -> None:
    require_distinct(by, "`by`")


class Partition:
    """The rows of a table, grouped by some of its columns. Groups are sorted, with a missing value last."""

    def __init__(self, frame: pl.LazyFrame, by: Sequence[str]) -> None:
        schema = frame.collect_schema()
        keys = {f"key {number} of the split": _sortable(name, schema[name]) for number, name in enumerate(by)}
        groups = (
            frame.select(**keys).group_by(*keys).len(_ROWS).head(ITEMS_PER_EXPANSION + 1).collect(engine="streaming")
        )
        if groups.height > ITEMS_PER_EXPANSION:
            message = f"{listed(by)} would give more than {ITEMS_PER_EXPANSION:,} items; split by fewer values"
            raise BlockError("invalid-arg", message, ArgLocation("by"))
        self._frame, self._by, self._keys = frame, list(map(str, by)), keys
        self._groups = groups.sort(*keys, nulls_last=True).with_row_index(_ITEM)
        self._most_rows = _CELLS_IN_MEMORY // len(schema)

    def __len__(self) -> int:
        return self._groups.height

    def items(self, most: int = ITEMS_PER_EXPANSION) -> Iterator[tuple[ItemValues, pl.LazyFrame]]:
        """One pass over the table takes as many groups as fit in memory. A larger group is streamed by itself."""
        filled = pl.col(_ROWS).cast(pl.Int64).cum_sum() // self._most_rows
        around_large = (pl.col(_ROWS) > self._most_rows).rle_id()
        for _, groups in self._groups.head(most).group_by(filled=filled, large=around_large, maintain_order=True):
            yield from zip(self._values_of(groups), self._rows_of(groups), strict=True)

    def _values_of(self, groups: pl.DataFrame) -> Iterator[ItemValues]:
        for values in zip(*(_plain_values(groups[key]) for key in self._keys), strict=True):
            yield ItemValues("_".join(map(as_text, values)), dict(zip(self._by, values, strict=True)))

    def _rows_of(self, groups: pl.DataFrame) -> list[pl.LazyFrame]:
        numbers = groups.lazy().select(_ITEM, *self._keys)
        keyed = self._frame.with_columns(**self._keys)
        rows = keyed.join(numbers, on=list(self._keys), nulls_equal=True, maintain_order="left").drop(*self._keys)
        if groups.height == 1:
            return [rows.drop(_ITEM)]
        parts = rows.collect(engine="streaming").partition_by(_ITEM, include_key=False, as_dict=True)
        return [parts[number,].lazy() for number in groups[_ITEM]]


def _can_be_key(dtype: pl.DataType) -> bool:
    return dtype.is_numeric() or dtype.is_temporal() or dtype in (*TEXT_TYPES, pl.Boolean, pl.Null)


def _sortable(name: str, dtype: pl.DataType) -> pl.Expr:
    """Categories sort by their text, and not by the order in which some program met them."""
    return column_named(name).cast(pl.String) if dtype in (*TEXT_TYPES, pl.Null) else column_named(name)


def _plain_values(column: pl.Series) -> list[object]:
    """As YAML and JSON can hold them."""
    if column.dtype.is_temporal():
        return column.dt.to_string("iso").str.replace(r"\.0+\b", "").to_list()
    if column.dtype.is_float() or column.dtype.is_decimal():
        return [text and _number(text) for text in column.cast(pl.String)]
    return column.to_list()


def _number(text: str) -> object:
    """A year that R or Excel stored as 2020.0 is the item 2020."""
    if not math.isfinite(number := float(text)):
        return text
    return int(exact) if (exact := Decimal(text)) == exact.to_integral_value() and "e" not in text else number
