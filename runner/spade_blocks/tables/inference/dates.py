"""Dates and times as people write them, and their `strptime` formats."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import polars as pl

from spade_blocks.tables.inference.notations import TEXT, Notation

DAY_FIRST, MONTH_FIRST = "day first", "month first"

_FIELDS = {
    "%Y": "(?:1[6-9]|2[0-2]|99)[0-9]{2}",
    "%y": "[0-9]{2}",
    "%m": "(?:0?[1-9]|1[0-2])",
    "%d": "(?:0?[1-9]|[12][0-9]|3[01])",
    "%B": "(?i:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6})",
    "%A": "(?i:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6})",
    "%H": "[0-9]{1,2}",
    "%I": "[0-9]{1,2}",
    "%M": "[0-9]{2}",
    "%S": "[0-9]{2}",
    "%.f": r"(?:\.[0-9]{1,9})?",
    "%p": "[AaPp][Mm]",
    "%#z": "(?:Z|[-+][0-9]{2}(?::?[0-9]{2})?)",
    ".": r"\.",
}
_FIELD = re.compile("|".join(map(re.escape, _FIELDS)))
_ANY_ORDER = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%Y-%B-%d"),
    *("%d-%B-%Y", "%d-%B-%y", "%d %B %Y", "%d %B %y", "%d/%B/%Y", "%d%B%Y", "%B %d, %Y", "%B %d %Y"),
    *("%A, %B %d, %Y", "%A, %d %B %Y"),
]
_DATES = {
    DAY_FIRST: ["%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y"],
    MONTH_FIRST: ["%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y"],
}
_TIME = re.compile(
    r"(?P<gap>T|,? )[0-9]{1,2}:[0-9]{2}(?P<seconds>:[0-9]{2}(?:\.[0-9]+)?)?"
    r"(?:(?P<space> ?)(?:(?P<half>[AaPp][Mm])|(?P<utc>UTC|GMT)|(?P<offset>Z|[-+][0-9:]{2,5})))?$"
)
_SHORT_DOTTED_DATE = re.compile(r"[0-9]{2}\.[0-9]{2}\.[0-9]{2}\b")
_MAY_BE_DATE = re.compile(r"[0-9]+[-/.][0-9]+[-/.][0-9]|.{0,14}" + _FIELDS["%B"] + "[-/ ]?[0-9]")


@dataclass(frozen=True)
class DateNotation(Notation):
    formats: tuple[str, ...] = ()

    def accepts(self, text: pl.Expr) -> pl.Expr:
        return super().accepts(text) & self.parse(text).is_not_null()

    def parse(self, text: pl.Expr) -> pl.Expr:
        if len(self.formats) == 1:
            return self._parse_as(text, self.formats[0])
        # `%Y` alone would take the 24 of `1/31/24` for the year 24.
        matching = (pl.when(text.str.contains(f"^{_pattern(each)}$")).then(text) for each in self.formats)
        return pl.coalesce(map(self._parse_as, matching, self.formats))

    def _parse_as(self, text: pl.Expr, written: str) -> pl.Expr:
        if self.dtype == pl.Date:
            return text.str.to_date(written, strict=False)
        if self.dtype == pl.Time:
            return text.str.to_time(written, strict=False)
        return text.str.to_datetime(written, time_unit="us", time_zone=_zone(written), strict=False)


# `10:30` alone may be minutes and seconds.
_CLOCKS = [
    DateNotation(pl.Time(), r"[0-9]{1,2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]{1,9})?", formats=("%H:%M:%S%.f",)),
    DateNotation(pl.Time(), "[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})? [AaPp][Mm]", formats=("%I:%M:%S %p", "%I:%M %p")),
]


def date_notations(values: Sequence[str]) -> list[DateNotation]:
    """Those in which all the values are dates. There are two if the day and the month could change places."""
    if values and (clock := next((each for each in _CLOCKS if each.fits(values)), None)):
        return [clock]
    if not values or not all(map(_MAY_BE_DATE.match, values)):
        return []
    # `1.2.10` is a version.
    dotted = ["%d.%m.%y"] if all(map(_SHORT_DOTTED_DATE.match, values)) else []
    if notation := _notation(values, [*_ANY_ORDER, *dotted], ""):
        return [notation]
    return [each for order, dates in _DATES.items() if (each := _notation(values, [*dates, *_ANY_ORDER], order))]


def declared_date(written: str) -> DateNotation:
    """For a format that the user gave."""
    written = written.replace(".%f", "%.f")  # As Python writes it.
    has_time = re.search("%[-_0]?[HIklTRXrcs+]", written)
    pattern = ".*[0-9]{4}.*" if "%Y" in written else TEXT.pattern
    return DateNotation(pl.Datetime("us", _zone(written)) if has_time else pl.Date(), pattern, formats=(written,))


def is_date_format(written: str) -> bool:
    """Whether Polars can read back the year of a date that it wrote in this format."""
    notation = declared_date(written)
    try:
        text = pl.lit(datetime(2024, 1, 31, tzinfo=UTC)).dt.to_string(notation.formats[0].replace("%#z", "%z"))
        return bool(pl.select(notation.parse(text).dt.year() == 2024).item())
    except pl.exceptions.PolarsError:
        return False


def _notation(values: Sequence[str], dates: Sequence[str], order: str) -> DateNotation | None:
    formats: list[str] = []
    fitting = re.compile("")
    for value in values:
        if fitting.fullmatch(value):
            continue
        if (written := _format_of(value, dates)) is None:
            return None
        formats.append(written)
        fitting = re.compile("|".join(map(_pattern, formats)))
    if len(zones := set(map(_zone, formats))) > 1:
        return None
    dtype = pl.Datetime("us", zones.pop()) if any("%M" in each for each in formats) else pl.Date()
    return DateNotation(dtype, fitting.pattern, order, tuple(formats))


def _format_of(value: str, dates: Sequence[str]) -> str | None:
    formats = (date + _time_format(value) for date in dates)
    return next((each for each in formats if re.fullmatch(_pattern(each), value)), None)


def _time_format(value: str) -> str:
    if not (time := _TIME.search(value)):
        return ""
    clock = ("%I" if time["half"] else "%H") + ":%M" + (":%S%.f" if time["seconds"] else "")
    suffix = "%p" if time["half"] else "%#z" if time["offset"] else time["utc"] or ""
    return time["gap"] + clock + (time["space"] or "") + suffix


def _pattern(written: str) -> str:
    return _FIELD.sub(lambda field: _FIELDS[field[0]], written)


def _zone(written: str) -> str | None:
    return "UTC" if re.search("%[#:]*z|%[+]|UTC|GMT", written) else None
