"""What may be meant otherwise than it was read, in a delimited file that is sound."""

import re
from collections.abc import Iterator

import polars as pl

from spade_runner.blocks.errors import quoted
from spade_runner.blocks.tables.dates import date_format
from spade_runner.blocks.tables.kinds import FLOAT, FLOAT_OR_NAN, TEXT, Kind
from spade_runner.blocks.tables.layout import Layout

_FOOTER = re.compile(r"\W*((?:grand )?totals?\b|sum\b|sources?:|notes?:)", re.IGNORECASE)
_DIGITS = re.compile(r"[-+]?[0-9]+(?:\.[0-9]*)?")
_YEAR = re.compile(r"(?:1[89]|2[01])[0-9]{2}")
_CODE = re.compile(r"0[0-9][0-9.]*|[0-9]{19,}")
_MISSING = re.compile(r"(?i)#?n/?a|null|none|nan|-+|\.+|\?")
_NUMBER_FOR_PEOPLE = re.compile(r"[-+\u2212(]?[$€£]?(?:[0-9]{1,3}(?:[,.'\s][0-9]{3})+|[0-9]+)(?:[.,][0-9]+)?\s?[%)€-]?")
_GROUPED_BY_POINT = re.compile(r"-?(?:0|[1-9][0-9]{0,2}(?:\.[0-9]{3})?)")
_CODE_AS_FLOAT = re.compile(r"[0-9]+E[0-9]+|[0-9]{17,}")
_SAMPLE_VALUES = 100


def doubts_of_file(layout: Layout) -> Iterator[str]:
    if layout.rival and (layout.rival in layout.first.text or (layout.width == 1 and len(layout.sample) > 1)):
        yield (
            f"{layout.label} was split at {quoted(layout.delimiter)}, though most rows hold {quoted(layout.rival)}; "
            "if that is its delimiter, set `delimiter` in base.csv_to_parquet, and delete any title line"
        )
    if layout.has_header and _header_resembles_data(layout):
        yield f"{layout.label} has numbers for column names; if its first row is data, set `has_header: false`"
    elif layout.has_header and layout.width > 1 and layout.first.fields in layout.sample:
        yield f"the column names of {layout.label} come again further down, where they were read as data; delete them"
    if last := _footer(layout):
        yield f"the last row of {layout.label}, {quoted(last)}, was read as data; if it is a total or a note, delete it"


def doubt_of_column(layout: Layout, index: int, kind: Kind, column: pl.LazyFrame) -> str | None:
    """The rest of a sentence whose subject is the column."""
    values = [value for value in layout.column_sample(index) if value]
    if kind is FLOAT_OR_NAN:
        return "holds NaN, which compares above every number and spoils sums; leave missing values empty"
    if kind is FLOAT and (code := next(filter(_CODE_AS_FLOAT.fullmatch, values), None)):
        return f"was read as numbers, so that {quoted(code)} became {float(code)}; if it is a code, put a letter first"
    if kind is FLOAT and layout.delimiter == ";" and all(map(_GROUPED_BY_POINT.fullmatch, values)):
        example = next((value for value in values if "." in value), None)
        return example and f"was read with a decimal point in {example}; if that sets off thousands, delete the points"
    if kind is not TEXT:
        return None
    values = values or _first_values(column)
    present = [value for value in values if not _MISSING.fullmatch(value)]
    if written := date_format(present):
        return (
            f"has dates such as {quoted(present[0])}, which are text and so do not compare or sort by time; "
            f"convert them in base.mutate, with a format such as DATE(x, '{written}')"
        )
    if values and _resembles_numbers(present) and (culprit := _text_among_numbers(column, values)):
        return (
            f"is text, not numbers, because of values such as {quoted(culprit)}; write numbers like 1234.5 and leave "
            "missing ones empty, or convert it in base.mutate with REPLACE and TRY_CAST"
        )
    return None


def _header_resembles_data(layout: Layout) -> bool:
    """Whether every column of numbers has one for its name. Years are names often enough."""
    names = [
        name.strip()
        for index, name in enumerate(layout.first.fields)
        if (values := [value for value in layout.column_sample(index) if value]) and all(map(_DIGITS.fullmatch, values))
    ]
    return all(map(_DIGITS.fullmatch, names)) and not all(map(_YEAR.fullmatch, names))


def _footer(layout: Layout) -> str | None:
    """The last row, if it reads like a total or a note. It has as many fields as any other, so it may be data."""
    with layout.path.open("rb") as file:
        file.seek(max(0, layout.path.stat().st_size - 4096))
        lines = [line for line in file.read().decode(errors="replace").splitlines() if re.search(r"\w", line)]
    if len(lines) < 3 or not (label := _FOOTER.match(lines[-1])):
        return None
    is_a_category = sum(label[1] in line for line in lines[1:]) > 1
    return None if is_a_category else lines[-1]


def _first_values(column: pl.LazyFrame) -> list[str]:
    trimmed = column.select(pl.first().str.strip_chars())
    return trimmed.filter(pl.first() != "").head(_SAMPLE_VALUES).collect().to_series().to_list()


def _resembles_numbers(present: list[str]) -> bool:
    """Whether a person could take a column that begins so for quantities, whatever keeps it from being typed so."""
    numbers = sum(1 for value in present if _NUMBER_FOR_PEOPLE.fullmatch(value))
    return 2 * numbers >= len(present) and not any(map(_CODE.fullmatch, present))


def _text_among_numbers(column: pl.LazyFrame, sample: list[str]) -> str | None:
    value = pl.first().str.strip_chars()
    if all(map(_MISSING.fullmatch, sample)):
        has_numbers = not column.filter(value.str.contains(f"^(?:{FLOAT.pattern})$")).head(1).collect().is_empty()
        return sample[0] if has_numbers else None
    culprits = column.filter(~value.str.contains(f"^(?:{FLOAT.pattern}|[0-9]*)$")).head(1).collect()
    return None if culprits.is_empty() else str(culprits.item())
