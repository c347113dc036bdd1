"""Moves GeoParquet's `geo` metadata into the types of the geometry columns, and back.

Bounding boxes, coverings and lists of geometry types are left behind: a block may make them untrue.
"""

import json
from collections.abc import Mapping
from typing import Any

import polars as pl

from spade_blocks.tables.geometry import ENCODINGS, LONGITUDE_LATITUDE, Geometry, json_object


def geometry_types(metadata: Mapping[str, str], schema: pl.Schema) -> dict[str, Geometry]:
    """Of the columns that a file's metadata describes, and that it still has."""
    geo = json_object(metadata.get("geo"))
    if not isinstance(columns := geo.get("columns"), dict):
        return {}
    return {
        name: _geometry_type(column, schema[name], is_primary=name == geo.get("primary_column", name))
        for name, column in columns.items()
        if name in schema and isinstance(column, dict) and _is_encoded_as(column, schema[name])
    }


def geo_metadata(schema: pl.Schema) -> dict[str, str]:
    """What a file of these columns must say of itself. Nothing if none is a geometry."""
    if not (geometries := {name: dtype for name, dtype in schema.items() if isinstance(dtype, Geometry)}):
        return {}
    primary = min(geometries, key=lambda name: "secondary" in geometries[name].properties)
    columns = {name: _described(dtype) for name, dtype in geometries.items()}
    return {"geo": json.dumps({"version": "1.1.0", "primary_column": primary, "columns": columns})}


def _encoding(column: Mapping[str, Any]) -> str:
    return str(column.get("encoding", "WKB")).lower()


def _is_encoded_as(column: Mapping[str, Any], dtype: pl.DataType) -> bool:
    """A tool that knows no GeoParquet may have changed the column, and copied the metadata."""
    if _encoding(column) == "wkb":
        return _storage(dtype) == pl.Binary
    return _encoding(column) in ENCODINGS and _storage(dtype).is_nested()


def _storage(dtype: pl.DataType) -> Any:
    return dtype.ext_storage() if isinstance(dtype, pl.BaseExtension) else dtype


def _geometry_type(column: Mapping[str, Any], dtype: pl.DataType, is_primary: bool) -> Geometry:
    properties = {
        "crs": column.get("crs", LONGITUDE_LATITUDE),
        "edges": column.get("edges") != "planar" and column.get("edges"),
        "epoch": column.get("epoch"),
        "secondary": not is_primary,
    }
    given = {key: value for key, value in properties.items() if value}
    return Geometry(f"geoarrow.{_encoding(column)}", _storage(dtype), json.dumps(given))


def _described(dtype: Geometry) -> dict[str, Any]:
    column = {"encoding": dtype.encoding.replace("wkb", "WKB"), "geometry_types": [], "crs": None}
    column |= {key: value for key, value in dtype.properties.items() if key in ("crs", "edges", "epoch")}
    # No `crs` means longitude and latitude, and a null one that it is unknown.
    return {key: value for key, value in column.items() if value != LONGITUDE_LATITUDE}
