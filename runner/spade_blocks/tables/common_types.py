"""One type for a column of several tables, as a join and a stack need it."""

from collections.abc import Iterable, Sequence

import polars as pl

from spade_blocks.args.sql import sql_name
from spade_blocks.tables.geometry import Geometry
from spade_blocks.tables.model import Table, column_named
from spade_blocks.tables.times import common_time_type

_SQL_TIMES = {pl.Datetime: "TIMESTAMP", pl.Time: "TIME"}


def lossless_type(tables: Sequence[Table], name: str) -> pl.DataType | None:
    """For text, times and geometries that are only stored in different ways. None if a value would change."""
    first, *others = (table.schema[name] for table in tables)
    if all(dtype == first or (isinstance(first, Geometry) and first.is_compatible(dtype)) for dtype in others):
        return first
    if all(table.holds_text(name) for table in tables):
        return pl.String()
    return common_time_type([table.frame.select(column_named(name)) for table in tables])


def supertype(dtypes: Iterable[pl.DataType]) -> pl.DataType | None:
    """The one in which Polars would stack them, though it may round values."""
    try:
        return pl.concat((pl.DataFrame(schema={"any": each}) for each in dtypes), how="vertical_relaxed").dtypes[0]
    except pl.exceptions.PolarsError:
        return None


def cast_to(dtype: pl.DataType, table: Table, name: str) -> pl.Expr:
    """The table's column in that type, or nulls if it has none."""
    stored = table.schema.get(name)
    column = pl.lit(None).alias(name) if stored is None else column_named(name)
    if stored == dtype:
        return column
    if isinstance(stored, pl.BaseExtension):
        column = column.ext.storage()
    if isinstance(dtype, pl.BaseExtension):
        return column.cast(dtype.ext_storage()).ext.to(dtype)
    return column.cast(dtype)


def differ_only_in_storage(one: pl.DataType, other: pl.DataType) -> bool:
    """Whether at most the unit of a time differs, or the spelling of a CRS."""
    if isinstance(one, pl.Datetime) and isinstance(other, pl.Datetime):
        return one.time_zone == other.time_zone
    if isinstance(one, Geometry):
        return one.is_compatible(other)
    return one == other or (isinstance(one, pl.Duration) and isinstance(other, pl.Duration))


def first_conflict(tables: Sequence[Table], name: str) -> Table:
    """The table to name beside the first, when they have no common type."""
    first = tables[0].schema[name]

    def is_akin(table: Table) -> bool:
        dtype = table.schema[name]
        return differ_only_in_storage(first, dtype) or (first.is_numeric() and dtype.is_numeric())

    return min((table for table in tables if table.schema[name] != first), key=is_akin)


def remedy_for(one: pl.DataType, other: pl.DataType, name: str) -> str | None:
    """For times and geometries, which a cast to a number would spoil."""
    column = sql_name(name)
    match one, other:
        case Geometry(), Geometry():
            return "save them in one CRS and encoding first, as GeoPandas does with to_crs and to_parquet"
        case (Geometry(), _) | (_, Geometry()):
            return "save both as GeoParquet first, so that each has its CRS"
        case pl.Datetime(), pl.Datetime() if bool(one.time_zone) != bool(other.time_zone):
            return f"if the times without a zone are in UTC, give the others CAST({column} AS TIMESTAMP) in base.mutate"
        case pl.Datetime(), pl.Datetime():
            return (
                "no unit holds both the finest fractions and the farthest years; "
                f"drop the fractions in base.mutate with CAST({column} AS TIMESTAMP(6))"
            )
        case (pl.Date(), pl.Datetime()) | (pl.Datetime(), pl.Date()):
            return f"in base.mutate, CAST({column} AS DATE) keeps the day, and CAST({column} AS TIMESTAMP) the hour too"
        case (pl.String(), pl.Date()) | (pl.Date(), pl.String()):
            # CAST would take the day to come first.
            return (
                'give the text its "format" in `types` of table.read, or convert it in base.mutate, with '
                f"CAST({column} AS DATE) for 2024-01-31 and DATE({column}, '%m/%d/%Y') for 01/31/2024"
            )
        case (pl.String(), time) | (time, pl.String()) if type(time) in _SQL_TIMES:
            return f"convert the text in base.mutate, for example with CAST({column} AS {_SQL_TIMES[type(time)]})"
    return "give it one type in base.mutate" if one.is_temporal() or other.is_temporal() else None
