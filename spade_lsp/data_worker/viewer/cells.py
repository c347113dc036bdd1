"""The text that a cell shows. A search looks in the very same text."""

import re

import polars as pl

from spade_blocks.tables.geometry import Geometry
from spade_blocks.tables.model import TEXT_TYPES, column_named

_LONGEST = 2000
_WKB_TYPES = ("Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection")
_CLOCK = "%H:%M:%S%.f"
_MOST_DAYS = 90_000_000
_UNITS_PER_DAY = {"ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}
_OF_NUMBER_OR_TIME = re.compile(r"[-+:. \de]+|[-nafity]+", re.IGNORECASE)


def cell_texts(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, Geometry):
        texts = _geometry_types(column, column.dtype)
    elif (text := _text(column.name, column.dtype)) is not None:
        texts = column.to_frame().select(text).to_series()
    else:
        texts = pl.Series(_nested_texts(_stored(column)), dtype=pl.String)
    cell = pl.col("cell")
    cut = pl.when(cell.str.len_chars() > _LONGEST).then(cell.str.head(_LONGEST) + "…").otherwise(cell)
    return texts.to_frame("cell").select(cut.alias(column.name)).to_series()


def shows(schema: pl.Schema, search: str) -> pl.Expr:
    """Whether any cell of a row has this text. Lists, records and shapes are not searched."""
    # Turning numbers into text takes most of a search's time.
    may_be_number = bool(_OF_NUMBER_OR_TIME.fullmatch(search))
    texts = [
        _text(name, dtype)
        for name, dtype in schema.items()
        if may_be_number or not (dtype.is_numeric() or dtype in (pl.Date, pl.Datetime, pl.Time))
    ]
    pattern = f"(?i){pl.escape_regex(search)}"
    return pl.any_horizontal(False, *(text.str.contains(pattern) for text in texts if text is not None))


def is_plain(dtype: pl.DataType) -> bool:
    """Whether its values have an order, and can be counted."""
    return dtype.is_numeric() or dtype.is_temporal() or dtype in (*TEXT_TYPES, pl.Boolean)


def _text(name: str, dtype: pl.DataType) -> pl.Expr | None:
    column = column_named(name)
    if isinstance(dtype, pl.Datetime):
        return _dated(column, f"%Y-%m-%d {_CLOCK}{'%:z' * bool(dtype.time_zone)}", _UNITS_PER_DAY[dtype.time_unit])
    if dtype == pl.Date:
        return _dated(column, "%Y-%m-%d", 1)
    if dtype in (pl.Time, pl.Duration):
        return column.dt.to_string(_CLOCK if dtype == pl.Time else "polars")
    return column.cast(pl.String) if is_plain(dtype) else None


def _dated(column: pl.Expr, pattern: str, units_per_day: int) -> pl.Expr:
    """Polars panics on a date beyond any calendar, which is how a database stores infinity."""
    days = column.to_physical() // units_per_day
    text = pl.when(days.is_between(-_MOST_DAYS, _MOST_DAYS)).then(column).dt.to_string(pattern)
    return pl.coalesce(text, pl.when(days > 0).then(pl.lit("infinity")).when(days < 0).then(pl.lit("-infinity")))


def _nested_texts(column: pl.Series) -> list[str | None]:
    try:
        return list(map(_nested, column.to_list()))
    except (ValueError, OverflowError):  # Such as a date after the year 9999, which Python cannot hold.
        return [None if is_null else f"({column.dtype.base_type()})" for is_null in column.is_null()]


def _stored(column: pl.Series) -> pl.Series:
    return column.ext.storage() if isinstance(column.dtype, pl.BaseExtension) else column


def _nested(value: object) -> str | None:
    match value:
        case None:
            return None
        case bytes():
            return f"{len(value):,} bytes"
        case bool():
            return str(value).lower()
        case list():
            return f"[{', '.join(_nested(each) or 'null' for each in value[:_LONGEST])}]"
        case dict():
            fields = (f"{key}: {_nested(each) or 'null'}" for key, each in value.items())
            return f"{{{', '.join(fields)}}}"
    return f'"{value}"' if isinstance(value, str) else str(value)


def _geometry_types(column: pl.Series, dtype: Geometry) -> pl.Series:
    stored = _stored(column)
    if dtype.encoding == "wkb":
        return pl.Series([head and _wkb_type(head) for head in stored.bin.head(5)], dtype=pl.String)
    return pl.Series([None if is_null else geometry_type(dtype) for is_null in stored.is_null()], dtype=pl.String)


def geometry_type(dtype: Geometry) -> str:
    """Of a column that is not WKB, as GeoJSON spells it."""
    return next(name for name in _WKB_TYPES if name.lower() == dtype.encoding)


def _wkb_type(head: bytes) -> str:
    # The thousands and the high bits tell the dimensions.
    code = (int.from_bytes(head[1:], "little" if head[0] else "big") & 0xFFFF) % 1000
    return _WKB_TYPES[code - 1] if 0 < code <= len(_WKB_TYPES) else "Geometry"
