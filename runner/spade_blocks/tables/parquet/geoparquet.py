"""Moves GeoParquet's `geo` metadata into the types of the geometry columns, and back.

Bounding boxes, coverings and lists of geometry types are left behind: a block may make them untrue.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

import polars as pl

from spade_blocks.tables.geometry import ENCODINGS, LONGITUDE_LATITUDE, Geometry, json_object
from spade_blocks.tables.model import column_named


def with_geometries(
    frame: pl.LazyFrame, metadata: Mapping[str, str], native: Mapping[str, Geometry] | None = None
) -> pl.LazyFrame:
    """`native` are the columns of Parquet's own geometry types. The `geo` metadata says more, so it overrules them."""
    types = {**(native or {}), **_geometry_types(metadata, frame.collect_schema())}
    typed = [column_named(name).ext.storage().ext.to(dtype) for name, dtype in types.items()]
    return frame.with_columns(typed) if typed else frame


def native_geometry(logical_type: Mapping[str, str], metadata: Mapping[str, str]) -> Geometry:
    """`logical_type` is a GEOMETRY or a GEOGRAPHY, as pyarrow describes it."""
    edges = logical_type["Type"] == "Geography" and logical_type.get("algorithm", "spherical")
    return _typed("wkb", pl.Binary, crs=_native_crs(logical_type.get("crs", ""), metadata), edges=edges)


def geo_metadata(schema: pl.Schema) -> dict[str, str]:
    """What a file of these columns must say of itself. Nothing if none is a geometry."""
    if not (geometries := {name: dtype for name, dtype in schema.items() if isinstance(dtype, Geometry)}):
        return {}
    primary = min(geometries, key=lambda name: "secondary" in geometries[name].properties)
    columns = {name: _described(dtype) for name, dtype in geometries.items()}
    return {"geo": json.dumps({"version": "1.1.0", "primary_column": primary, "columns": columns})}


def _native_crs(text: str, metadata: Mapping[str, str]) -> object:
    if text.startswith("projjson:"):
        return json_object(metadata.get(text.removeprefix("projjson:")))
    if srid := re.fullmatch("(?:srid:)?([0-9]{1,9})", text, re.IGNORECASE):
        # As in PostGIS, 0 is unknown, and the numbers above EPSG's are Esri's.
        return (code := int(srid[1])) and f"{'EPSG' if code < 2**15 else 'ESRI'}:{code}"
    return json_object(text) or text or LONGITUDE_LATITUDE


def _geometry_types(metadata: Mapping[str, str], schema: pl.Schema) -> dict[str, Geometry]:
    """Of the columns that a file's metadata describes, and that it still has."""
    geo = json_object(metadata.get("geo"))
    if not isinstance(columns := geo.get("columns"), dict):
        return {}
    return {
        name: _geometry_type(column, schema[name], is_primary=name == geo.get("primary_column", name))
        for name, column in columns.items()
        if name in schema and isinstance(column, dict) and _is_encoded_as(column, schema[name])
    }


def _encoding(column: Mapping[str, Any]) -> str:
    return str(column.get("encoding", "WKB")).lower()


def _is_encoded_as(column: Mapping[str, Any], dtype: pl.DataType) -> bool:
    """A tool that knows no GeoParquet may have changed the column, and copied the metadata."""
    if _encoding(column) == "wkb":
        return bool(_storage(dtype) == pl.Binary)
    return _encoding(column) in ENCODINGS and _storage(dtype).is_nested()


def _storage(dtype: pl.DataType) -> Any:
    return dtype.ext_storage() if isinstance(dtype, pl.BaseExtension) else dtype


def _geometry_type(column: Mapping[str, Any], dtype: pl.DataType, is_primary: bool) -> Geometry:
    return _typed(
        _encoding(column),
        _storage(dtype),
        crs=column.get("crs", LONGITUDE_LATITUDE),
        edges=column.get("edges") != "planar" and column.get("edges"),
        epoch=column.get("epoch"),
        secondary=not is_primary,
    )


def _typed(encoding: str, storage: Any, **properties: object) -> Geometry:
    given = {key: value for key, value in properties.items() if value}
    return Geometry(f"geoarrow.{encoding}", storage, json.dumps(given))


def _described(dtype: Geometry) -> dict[str, Any]:
    column: dict[str, Any] = {"encoding": dtype.encoding.replace("wkb", "WKB"), "geometry_types": [], "crs": None}
    column |= {key: value for key, value in dtype.properties.items() if key in ("crs", "edges", "epoch")}
    # No `crs` means longitude and latitude, and a null one that it is unknown.
    return {key: value for key, value in column.items() if value != LONGITUDE_LATITUDE}
