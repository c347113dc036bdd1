"""Frees the text of the rows that a block leaves out."""

import io

import polars as pl

from spade_blocks.tables.model import column_named


def compacted(frame: pl.LazyFrame) -> pl.LazyFrame:
    """For a result that may keep few rows of many.

    In Polars a long text points into the buffer that it was read with, and keeps all of that in memory. A writer holds
    rows until they fill a row group, so a few scattered rows would hold the whole source. Copies point to nothing else.
    """
    copies = [copy for name, dtype in frame.collect_schema().items() if (copy := _copy(name, dtype)) is not None]
    return frame.with_columns(copies) if copies else frame


def _copy(name: str, dtype: pl.DataType) -> pl.Expr | None:
    if dtype == pl.String:
        return column_named(name) + ""
    if dtype == pl.Binary or dtype.is_nested() or isinstance(dtype, pl.BaseExtension):
        return column_named(name).map_batches(_serialized_copy, dtype, is_elementwise=True)
    return None


def _serialized_copy(values: pl.Series) -> pl.Series:
    return pl.DataFrame.deserialize(io.BytesIO(values.to_frame().serialize())).to_series()
