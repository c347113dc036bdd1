"""Draws shapes as SVG paths, which the editor colours by its theme."""

import math
from typing import Any

import numpy as np
import polars as pl
import shapely
from attrs import evolve
from shapely.geometry import shape

from spade_blocks.tables.geometry import UNKNOWN_CRS, Geometry
from spade_blocks.tables.model import column_named
from spade_lsp.data_worker.viewer.cells import geometry_type
from spade_lsp.data_worker.viewer.paging import PagedTable
from spade_lsp.snapshot.contents import Content, Outline

_SIZE = 2000
_MOST_SHAPES = 20_000
_MOST_BYTES = 100 * 10**6
_SHAPES_WEIGHED = 100
_POINT, _POLYGON, _FIRST_MULTI = 0, 3, 4


def with_column_outline(content: Content, table: PagedTable, name: str) -> Content:
    dtype, column = table.schema[name], column_named(name)
    values = table.frame.select(column.ext.storage() if isinstance(dtype, Geometry) else column)
    # A slice of a file would count the bytes of its whole row group.
    first = values.head(_SHAPES_WEIGHED).collect().to_series().to_list()
    weight = sum(len(each if isinstance(each, bytes) else str(each)) for each in first) / max(len(first), 1)
    step = max(math.ceil(table.height / _MOST_SHAPES), math.ceil(table.height * weight / _MOST_BYTES), 1)
    drawn = values.with_row_index("#" + name).filter(pl.nth(0) % step == 0).collect()[name].drop_nulls().to_list()
    if step > 1:
        content = evolve(content, notes=[*content.notes, f"The outline has one shape in {step:,}."])
    if not isinstance(dtype, Geometry):
        return _with_outline(content, shapely.from_geojson(drawn, on_invalid="ignore"), None)
    if dtype.encoding == "wkb":
        return _with_outline(content, shapely.from_wkb(drawn, on_invalid="ignore"), dtype.crs_name)
    return _with_outline(content, [_native(geometry_type(dtype), each) for each in drawn], dtype.crs_name)


def with_geojson_outline(content: Content, text: str) -> Content:
    return _with_outline(content, [shapely.from_geojson(text, on_invalid="ignore")], None)


def _native(kind: str, value: Any) -> Any:
    try:
        return shape({"type": kind, "coordinates": _coordinates(value)})
    except (ValueError, TypeError, KeyError, shapely.errors.ShapelyError):
        return None


def _coordinates(value: Any) -> Any:
    if isinstance(value, dict):
        return [value["x"], value["y"]]
    return list(map(_coordinates, value)) if isinstance(value, list) else value


def _with_outline(content: Content, shapes: Any, crs: str | None) -> Content:
    parts = np.array(shapes, dtype=object)
    while (shapely.get_type_id(parts) >= _FIRST_MULTI).any():
        parts = shapely.get_parts(parts)
    if not len(parts := parts[np.isfinite(shapely.bounds(parts)).all(axis=1)]):
        return content
    west, south, east, north = shapely.total_bounds(parts).tolist()
    is_in_degrees = max(-west, east) <= 360 and max(-south, north) <= 90 and crs != UNKNOWN_CRS
    # A degree of longitude is shorter than one of latitude, away from the equator.
    stretch = max(math.cos(math.radians((south + north) / 2)), 0.1) if is_in_degrees else 1
    scale = _SIZE / (max((east - west) * stretch, north - south) or 1)
    placed = shapely.transform(parts, lambda points: (points - [west, north]) * [scale * stretch, -scale])
    outline = _outline(placed, round((east - west) * stretch * scale), round((north - south) * scale))
    extent = f"x {west:.8g} to {east:.8g}, y {south:.8g} to {north:.8g}"
    return evolve(content, facts=[*content.facts, *filter(None, [crs]), extent], outline=outline)


def _outline(parts: Any, width: int, height: int) -> Outline:
    simple = shapely.simplify(parts, 0.5, preserve_topology=False)
    kinds, has_vanished = shapely.get_type_id(parts), shapely.is_empty(simple)
    # An area that is smaller than a pixel is drawn as a point.
    points = shapely.centroid(parts[(kinds == _POINT) | has_vanished])
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(simple[kinds == _POLYGON])))
    lines = simple[(kinds != _POINT) & (kinds != _POLYGON)]
    return Outline(width, height, _path(rings, "z"), _path(lines, ""), _path(points, "h0"))


def _path(parts: Any, ending: str) -> str:
    courses = (shapely.get_coordinates(part).round().astype(int).ravel().tolist() for part in parts)
    return "".join(dict.fromkeys(f"M{' '.join(map(str, course))}{ending}" for course in courses if course))
