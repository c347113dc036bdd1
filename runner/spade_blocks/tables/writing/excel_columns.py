"""Turns a column into Excel's cells. One that Excel's numbers or dates would change becomes text, with a warning."""

from datetime import date
from typing import NamedTuple, cast

import polars as pl

from spade_blocks.args.sql import sql_name
from spade_blocks.findings import BlockError, Finding
from spade_blocks.wording import quoted

_MOST_DIGITS = 15
_LONGEST_TEXT = 32_767
# XlsxWriter escapes `_x000D_`, but not where its last underscore begins another escape.
_GARBLED_ESCAPE = r"_x[[:xdigit:]]{4}(_x[[:xdigit:]]{4}_|[\x00-\x08\x0B-\x1F\uFFFE\uFFFF])"
_DAY_IN_MILLISECONDS = 86_400_000
_UNITS_IN_A_MILLISECOND = {"ms": 1, "us": 1000, "ns": 1_000_000}
_EPOCH = date(1899, 12, 30)
# Excel takes 1900 for a leap year, so spreadsheets disagree on the days before March.
_FIRST_DAY, _LAST_DAY = ((day - _EPOCH).days for day in (date(1900, 3, 1), date.max))
_UNIX_EPOCH = (date(1970, 1, 1) - _EPOCH).days


class ExcelColumn(NamedTuple):
    cells: pl.Series
    """Text, booleans or numbers. A date or a time is a number of days."""
    number_format: str
    width: int
    """In characters."""
    warning: Finding | None = None


def excel_column(values: pl.Series) -> ExcelColumn:
    if values.dtype == pl.Boolean:
        return ExcelColumn(values, "General", len("FALSE"))
    if values.dtype.is_float():
        return _floats(values)
    if values.dtype.is_numeric():
        return _exact_numbers(values)
    if values.dtype.is_temporal():
        return _times(values)
    return _texts(values.cast(pl.String))


def _texts(texts: pl.Series) -> ExcelColumn:
    # Excel counts in UTF-16, where an emoji takes two places.
    lengths = texts.str.len_chars() + texts.str.count_matches(r"[\x{10000}-\x{10FFFF}]")
    if (longest := _largest(lengths)) > _LONGEST_TEXT:
        message = (
            f"an Excel cell holds {_LONGEST_TEXT:,} characters, and a value of {quoted(texts.name)} has {longest:,}; "
            f"write CSV or Parquet, or cut it in base.mutate with LEFT({sql_name(texts.name)}, {_LONGEST_TEXT // 2})"
        )
        raise BlockError("cannot-compute", message, column=texts.name)
    if not (garbled := texts.filter(texts.str.contains(_GARBLED_ESCAPE))).is_empty():
        message = (
            f"Excel would take part of {quoted(garbled[0])} in {quoted(texts.name)} for an escaped character; "
            "write CSV or Parquet, or change its _x with REPLACE in base.mutate"
        )
        raise BlockError("cannot-compute", message, column=texts.name)
    return ExcelColumn(texts, "@", longest)


def _as_texts(texts: pl.Series, reason: str) -> ExcelColumn:
    message = f"column {quoted(texts.name)} is written as text, since {reason}"
    return _texts(texts)._replace(warning=Finding("changed-values", message, column=texts.name))


def _floats(values: pl.Series) -> ExcelColumn:
    # Through its digits, so that a Float32 of 0.1 is not 0.100000001490116.
    numbers = values if values.dtype == pl.Float64 else values.cast(pl.String).cast(pl.Float64)
    column = ExcelColumn(numbers, "General", min(_largest(numbers.cast(pl.String).str.len_bytes()), _MOST_DIGITS))
    if numbers.is_finite().all():
        return column
    message = f"Excel has no NaN or infinity, so those in column {quoted(values.name)} are written as text"
    return column._replace(warning=Finding("changed-values", message, column=values.name))


def _exact_numbers(values: pl.Series) -> ExcelColumn:
    texts = values.cast(pl.String)
    scale = values.dtype.scale if isinstance(values.dtype, pl.Decimal) else 0
    digits = (texts.str.strip_chars_end("0") if scale else texts).str.replace(".", "", literal=True)
    if _largest(digits.str.strip_chars_start("-0").str.len_bytes()) > _MOST_DIGITS:
        return _as_texts(texts, f"Excel keeps only {_MOST_DIGITS} digits of a number")
    # Excel's formats have at most 30 decimal places.
    number_format = f"0.{'0' * min(scale, 30)}" if scale else "0"
    return ExcelColumn(texts.cast(pl.Float64), number_format, _largest(texts.str.len_bytes()))


def _times(values: pl.Series) -> ExcelColumn:
    milliseconds, is_finer = _milliseconds(values)
    is_dated = values.dtype in (pl.Date, pl.Datetime)
    days = milliseconds / _DAY_IN_MILLISECONDS + (_UNIX_EPOCH if is_dated else 0)
    if isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone:
        in_utc = f"CAST({sql_name(values.name)} AS TIMESTAMP(3))"
        reason = f"Excel has no time zones; in base.mutate, {in_utc} gives times in UTC that it can hold"
    elif not days.is_between(_FIRST_DAY if is_dated else 0, _LAST_DAY + 1, closed="left").all():
        reason = "Excel's dates run from March 1900 to 9999" if is_dated else "Excel shows no negative or vast duration"
    elif is_finer:
        reason = "Excel's times are no finer than a millisecond"
    else:
        seconds = "ss" if (milliseconds % 1000 == 0).all() else "ss.000"
        formats = {pl.Date: "yyyy-mm-dd", pl.Datetime: f"yyyy-mm-dd hh:mm:{seconds}", pl.Time: f"hh:mm:{seconds}"}
        number_format = formats.get(type(values.dtype), f"[h]:mm:{seconds}")
        return ExcelColumn(days, number_format, len(number_format) + (4 if values.dtype == pl.Duration else 0))
    return _as_texts(values.dt.to_string("iso"), reason)


def _milliseconds(values: pl.Series) -> tuple[pl.Series, bool]:
    """Since 1970 or since midnight, and whether that drops a fraction."""
    counts = values.to_physical().cast(pl.Int64)
    if values.dtype == pl.Date:
        return counts * _DAY_IN_MILLISECONDS, False
    units = _UNITS_IN_A_MILLISECOND[getattr(values.dtype, "time_unit", "ns")]
    return counts // units, (counts % units != 0).any()


def _largest(lengths: pl.Series) -> int:
    return cast(int, lengths.max() or 0)
