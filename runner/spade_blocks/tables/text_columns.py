"""Types columns of text that come from no one delimited file, by the rules for such a file."""

from collections.abc import Collection

import polars as pl

from spade_blocks.tables.inference.columns import TextColumn
from spade_blocks.tables.inference.conversion import confirm_readings
from spade_blocks.tables.options import ReadOptions

_SAMPLE_ROWS = 100


def infer_types(
    frame: pl.LazyFrame, names: Collection[str], options: ReadOptions, *, only_dates: bool = False
) -> pl.LazyFrame:
    """A column stays text if any other type would take an assumption."""
    declared = {each.column for each in options.types}
    columns = [
        TextColumn(index, name, _first_values(frame, index), options)
        for index, name in enumerate(frame.collect_schema())
        if name in names and name not in declared
    ]
    return frame.with_columns(
        notation.parse(column.text).alias(column.name)
        for column, _, notation, _ in confirm_readings(frame, columns, "", {})
        if notation.dtype != pl.String and (notation.dtype.is_temporal() or not only_dates) and not column.missing_signs
    )


def _first_values(frame: pl.LazyFrame, index: int) -> list[str]:
    values = frame.head(_SAMPLE_ROWS).select(pl.nth(index).str.strip_chars()).collect().to_series()
    return list(filter(None, values))
