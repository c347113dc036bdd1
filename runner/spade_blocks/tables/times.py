"""Times of different units. Nanoseconds reach only from 1677 to 2262, and coarser units drop digits."""

from collections.abc import Sequence
from typing import Literal

import polars as pl

TimeUnit = Literal["ns", "us", "ms"]

_NANOSECONDS: dict[TimeUnit, int] = {"ns": 1, "us": 10**3, "ms": 10**6}
_LARGEST_COUNT = 2**63 - 1


def fits_unit(times: pl.Expr, stored: TimeUnit, unit: TimeUnit) -> pl.Expr:
    """Whether each time or duration would stay the same in that unit."""
    counts, old, new = times.to_physical(), _NANOSECONDS[stored], _NANOSECONDS[unit]
    if new > old:
        return counts % (new // old) == 0
    return counts.is_between(-(limit := _LARGEST_COUNT // (old // new)), limit)


def common_time_type(columns: Sequence[pl.LazyFrame]) -> pl.DataType | None:
    """For frames of one column: the finest type that keeps every value. Times of several zones meet in UTC.

    None unless all are durations, all are times with a zone, or all are times without one.
    """
    typed = [(column, column.collect_schema().dtypes()[0]) for column in columns]
    times = [(column, dtype) for column, dtype in typed if isinstance(dtype, pl.Datetime | pl.Duration)]
    zones = {getattr(dtype, "time_zone", None) for _, dtype in times}
    kinds = {type(dtype) for _, dtype in times}
    if len(times) < len(typed) or len(kinds) > 1 or (None in zones and len(zones) > 1):
        return None
    finest = min((_NANOSECONDS[dtype.time_unit] for _, dtype in times))
    for unit in (unit for unit, length in _NANOSECONDS.items() if length >= finest):
        fits = [each.select(fits_unit(pl.first(), dtype.time_unit, unit).all()) for each, dtype in times]
        if pl.concat(fits).collect().to_series().all():
            return (
                pl.Duration(unit)
                if pl.Duration in kinds
                else pl.Datetime(unit, "UTC" if len(zones) > 1 else zones.pop())
            )
    return None
