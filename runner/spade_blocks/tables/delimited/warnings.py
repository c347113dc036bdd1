"""Warnings about a well-formed file that may mean something other than what was read."""

import re
from collections.abc import Iterator

import polars as pl

from spade_blocks.args.text import location_of
from spade_blocks.findings import ArgFix, ArgLocation, Finding, FindingCode
from spade_blocks.tables.delimited.column_types import FLOAT, FLOAT_OR_NAN, TEXT, ColumnType
from spade_blocks.tables.delimited.dates import date_format
from spade_blocks.tables.delimited.layout import CsvLayout, delimiter_fixes
from spade_blocks.wording import counted, listed, quoted

_FOOTER = re.compile(r"\W*((?:grand )?totals?\b|sum\b|sources?:|notes?:)", re.IGNORECASE)
_DIGITS = re.compile(r"[-+]?[0-9]+(?:\.[0-9]*)?")
_WORD = re.compile(r"[^\W\d]")
_YEAR = re.compile(r"(?:1[89]|2[01])[0-9]{2}")
_CODE = re.compile(r"0[0-9][0-9.]*|[0-9]{19,}")
_MISSING = re.compile(r"(?i)#?n/?a|null|none|nan|-+|\.+|\?")
_FORMATTED_NUMBER = re.compile(r"[-+\u2212(]?[$€£]?(?:[0-9]{1,3}(?:[,.'\s][0-9]{3})+|[0-9]+)(?:[.,][0-9]+)?\s?[%)€-]?")
_GROUPED_BY_POINT = re.compile(r"-?(?:0|[1-9][0-9]{0,2}(?:\.[0-9]{3})?)")
_CODE_AS_FLOAT = re.compile(r"[0-9]+E[0-9]+|[0-9]{17,}")
_SAMPLE_VALUES = 100


def file_warnings(layout: CsvLayout, blank_rows: int, renamed_columns: list[str]) -> Iterator[Finding]:
    label, other = layout.label, layout.other_delimiter
    if blank_rows:
        yield Finding("blank-rows", f"skipped {counted(blank_rows, 'blank row')} of {label}")
    if renamed_columns:
        message = f"{label} repeats column names, so the later ones became {listed(renamed_columns)}"
        yield Finding("duplicate-column", message)
    if other and (other in layout.first.text or (layout.width == 1 and len(layout.sample) > 1)):
        message = (
            f"{label} was split at {quoted(layout.delimiter)}, though most rows hold {quoted(other)}; "
            "if that is its delimiter, set `delimiter` in base.csv_to_parquet, and delete any title line"
        )
        yield Finding(
            "wrong-delimiter", message, location_of(layout.delimiter), None, delimiter_fixes(layout.delimiter, other)
        )
    if layout.has_header and _header_resembles_data(layout):
        message = f"{label} has numbers for column names; if its first row is data, set `has_header: false`"
        yield Finding("suspect-header", message)
    elif layout.has_header and layout.width > 1 and layout.first.fields in layout.sample:
        message = f"the column names of {label} come again further down, where they were read as data; delete them"
        yield Finding("suspect-header", message)
    if last := _footer(layout):
        message = f"the last row of {label}, {quoted(last)}, was read as data; if it is a total or a note, delete it"
        yield Finding("footer-row", message)


def header_as_data_warning(layout: CsvLayout) -> Finding | None:
    """If every column of numbers begins with a word. Then that is the cause of all that is odd about the columns."""
    columns = [] if layout.has_header else [layout.column_sample(index) for index in range(layout.width)]
    firsts = [first for first, *rest in columns if any(rest) and all(map(_DIGITS.fullmatch, filter(None, rest)))]
    if not firsts or not all(_WORD.match(first) and not _MISSING.fullmatch(first) for first in firsts):
        return None
    message = (
        f"the first row of {layout.label} looks like column names, such as {quoted(firsts[0])}, and was read as data"
    )
    fix = ArgFix("Change to `true`", ArgLocation("has_header"), "true")
    return Finding("suspect-header", f"{message}; set `has_header: true`", fix.location, fixes=(fix,))


def column_warning(
    layout: CsvLayout, index: int, name: str, column_type: ColumnType, column: pl.LazyFrame
) -> Finding | None:
    values = [value for value in layout.column_sample(index) if value]
    if column_type is TEXT:
        found = _text_warning(values or _first_values(column), column)
    else:
        found = _number_warning(values, column_type, layout.delimiter)
    return Finding(found[0], f"column {quoted(name)} of {layout.label} {found[1]}", column=name) if found else None


def _number_warning(values: list[str], column_type: ColumnType, delimiter: str) -> tuple[FindingCode, str] | None:
    if column_type is FLOAT_OR_NAN:
        return "nan-values", "holds NaN, which compares above every number and spoils sums; leave missing values empty"
    if column_type is not FLOAT:
        return None
    if code := next(filter(_CODE_AS_FLOAT.fullmatch, values), None):
        return "suspect-number", (
            f"was read as numbers, so that {quoted(code)} became {float(code)}; if it is a code, put a letter first"
        )
    may_be_grouped = delimiter == ";" and all(map(_GROUPED_BY_POINT.fullmatch, values))
    if may_be_grouped and (example := next((value for value in values if "." in value), None)):
        return "suspect-number", (
            f"was read with a decimal point in {example}; if that sets off thousands, delete the points"
        )
    return None


def _text_warning(values: list[str], column: pl.LazyFrame) -> tuple[FindingCode, str] | None:
    present = [value for value in values if not _MISSING.fullmatch(value)]
    if written := date_format(present):
        return "dates-as-text", (
            f"has dates such as {quoted(present[0])}, which are text and so do not compare or sort by time; "
            f"convert them in base.mutate, with a format such as DATE(x, '{written}')"
        )
    if values and _resembles_numbers(present) and (example := _text_among_numbers(column, values)):
        return "numbers-as-text", (
            f"is text, not numbers, because of values such as {quoted(example)}; write numbers like 1234.5 and leave "
            "missing ones empty, or convert it in base.mutate with REPLACE and TRY_CAST"
        )
    return None


def _header_resembles_data(layout: CsvLayout) -> bool:
    """Whether every column of numbers has one for its name. Years are names often enough."""
    names = [
        name.strip()
        for index, name in enumerate(layout.first.fields)
        if (values := [value for value in layout.column_sample(index) if value]) and all(map(_DIGITS.fullmatch, values))
    ]
    return all(map(_DIGITS.fullmatch, names)) and not all(map(_YEAR.fullmatch, names))


def _footer(layout: CsvLayout) -> str | None:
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
    numbers = sum(1 for value in present if _FORMATTED_NUMBER.fullmatch(value))
    return 2 * numbers >= len(present) and not any(map(_CODE.fullmatch, present))


def _text_among_numbers(column: pl.LazyFrame, sample: list[str]) -> str | None:
    value = pl.first().str.strip_chars()
    if all(map(_MISSING.fullmatch, sample)):
        has_numbers = not column.filter(value.str.contains(f"^(?:{FLOAT.pattern})$")).head(1).collect().is_empty()
        return sample[0] if has_numbers else None
    non_numbers = column.filter(~value.str.contains(f"^(?:{FLOAT.pattern}|[0-9]*)$")).head(1).collect()
    return None if non_numbers.is_empty() else str(non_numbers.item())
