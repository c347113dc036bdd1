"""Dates as people write them, which unlike `2024-01-31` do not sort by time."""

import re
from collections.abc import Sequence

_DATE = re.compile(
    r"(?![0-9]{4}-[0-9]{2}-[0-9]{2})"
    r"(?P<first>[0-9]{1,2}|[0-9]{4})(?P<gap>[-/. ])(?P<middle>[0-9]{1,2}|[A-Za-z]{3})(?P=gap)(?P<last>[0-9]{1,4})"
    r"(?P<time> .*)?"
)
_TIME = re.compile(r" [0-9]{1,2}:[0-9]{2}(?P<seconds>:[0-9]{2})?(?P<half> [AP]M)?")


def date_format(values: Sequence[str]) -> str | None:
    """The likeliest `strptime` format, if all the values are such dates."""
    dates = [date for value in values if (date := _DATE.fullmatch(value)) and _has_a_year(date)]
    if not dates or len(dates) < len(values):
        return None
    date = dates[0]
    month, year = "%b" if date["middle"].isalpha() else "%m", "%Y" if len(date["last"]) == 4 else "%y"
    if len(date["first"]) == 4:
        fields = ["%Y", month, "%d"]
    elif month == "%b" or date["gap"] == "." or any(int(each["first"]) > 12 for each in dates):
        fields = ["%d", month, year]
    else:
        fields = [month, "%d", year]
    return date["gap"].join(fields) + _time_format(date["time"] or "")


def _has_a_year(date: re.Match[str]) -> bool:
    """Three short numbers are a date only between slashes; `1.2.10` is a version."""
    if len(date["first"]) == 4:
        return len(date["last"]) <= 2 and date["first"].startswith(("18", "19", "20", "21"))
    return len(date["last"]) == 4 or (len(date["last"]) == 2 and (date["gap"] == "/" or date["middle"].isalpha()))


def _time_format(text: str) -> str:
    if not (time := _TIME.fullmatch(text)):
        return ""
    seconds = ":%S" if time["seconds"] else ""
    return f" %I:%M{seconds} %p" if time["half"] else f" %H:%M{seconds}"
