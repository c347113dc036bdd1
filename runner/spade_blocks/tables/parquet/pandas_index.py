"""pandas stores an index of evenly spaced integers, such as years, only in a file's metadata."""

from collections.abc import Mapping

import polars as pl

from spade_blocks.tables.geometry import json_object
from spade_blocks.tables.model import column_named


def with_range_index(frame: pl.LazyFrame, metadata: Mapping[str, str], height: int) -> pl.LazyFrame:
    """Adds it as the last column, where pandas stores any other index. One without a name only numbers the rows."""
    match json_object(metadata.get("pandas")).get("index_columns"):
        case [{"kind": "range", "name": str(name), "start": int(start), "stop": int(stop), "step": int(step)}] if step:
            # Another tool may have changed the rows, and copied the metadata.
            if len(range(start, stop, step)) == height and name not in (schema := frame.collect_schema()):
                numbered = frame.with_row_index(name).with_columns(column_named(name).cast(pl.Int64) * step + start)
                return numbered.select(pl.selectors.by_name(*schema, name))
    return frame
