"""Frees the text of the rows that a block leaves out."""

import io

import polars as pl

# A dozen batches of this size fill a row group, so larger ones hold little and are not worth a copy.
_SPARSE_BATCH_ROWS = 10_000


def compacted(frame: pl.LazyFrame) -> pl.LazyFrame:
    """For a result that may keep few rows of many.

    In Polars a long text points into the buffer that it was read with, and keeps all of that in memory. A writer holds
    rows until they fill a row group, so a few scattered rows would hold the whole source. Copies point to nothing else.
    """
    if all(dtype.is_numeric() or dtype.is_temporal() for dtype in frame.collect_schema().dtypes()):
        return frame
    return frame.map_batches(_copy_if_sparse, predicate_pushdown=True, slice_pushdown=True, streamable=True)


def _copy_if_sparse(batch: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame.deserialize(io.BytesIO(batch.serialize())) if batch.height < _SPARSE_BATCH_ROWS else batch
