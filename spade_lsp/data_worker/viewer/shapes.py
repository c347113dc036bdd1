"""Finds the column of a table that holds its shapes."""

import polars as pl

from spade_blocks.tables.geometry import Geometry, json_object
from spade_blocks.tables.model import column_named
from spade_lsp.data_worker.viewer.paging import PagedTable

_OF_GEOJSON = ("feature_geometry", "geometry")
"""As the reader of JSON names them."""


def geometry_column(table: PagedTable) -> str | None:
    geometries = {name: dtype for name, dtype in table.schema.items() if isinstance(dtype, Geometry)}
    if geometries:
        return min(geometries, key=lambda name: "secondary" in geometries[name].properties)
    return next((name for name in _OF_GEOJSON if _holds_geojson(table, name)), None)


def _holds_geojson(table: PagedTable, name: str) -> bool:
    if table.schema.get(name) != pl.String:
        return False
    first = table.frame.select(column_named(name)).drop_nulls().head(1).collect()
    return bool(first.height and json_object(first.item()).keys() & {"coordinates", "geometries"})
