"""Warnings about columns: what was assumed in converting them, and why some were left as text."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from spade_blocks.findings import ArgFix, ArgLocation, Finding, FindingCode
from spade_blocks.tables.inference.columns import TextColumn
from spade_blocks.tables.inference.conversion import ColumnReading
from spade_blocks.tables.inference.dates import DateNotation, date_notations
from spade_blocks.tables.inference.notations import FLOAT, FLOAT_OR_NAN, ONLY_MISSING, TEXT, is_missing
from spade_blocks.wording import listed, quoted

DECIMAL_FIXES = tuple(ArgFix(f"Set `decimal` to `{mark}`", ArgLocation("decimal"), mark) for mark in ".,")

_Doubt = tuple[FindingCode, str]
_CODE = re.compile(r"0[0-9][0-9.]*|\+[0-9 ]+|[0-9]{16,}")
_FORMATTED_NUMBER = re.compile(
    r"[<>]? ?[-+\u2212(]?[$€£]?(?:\d{1,3}(?:[,.'\s]\d{3})+|\d+)(?:[.,]\d+)?(?:[eE][-+]\d+)?\s?[%)€-]?"
)
_GROUPED_BY_POINT = re.compile(r"-?(?:0|[1-9][0-9]{0,2}(?:\.[0-9]{3})?)")
_CODE_AS_FLOAT = re.compile(r"[0-9]+E[0-9]+|[0-9]{17,}")
_SORTABLE_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{2}:[0-9]{2}:[0-9]{2}$")
_SAMPLE_VALUES = 100
_MOST_OF_A_KIND = 5


def column_warnings(
    readings: Sequence[ColumnReading], text: pl.LazyFrame, label: str, delimiter: str, total: Sequence[str]
) -> list[Finding]:
    """`text` has the columns as they were written, and `total` the cells of a last row that seems to add them up."""
    warnings, assumed = [], dict[str, list[str]]()
    for reading in readings:
        column = reading.column
        if column.options.tidies:
            for assumption in _assumptions(reading, delimiter):
                assumed.setdefault(assumption, []).append(column.name)
        if column.declared:
            continue
        if reading.is_ambiguous:
            warnings.append(ambiguity(reading, label))
        elif doubt := (
            _text_doubt(column, text, total) if reading.notation is TEXT else _number_doubt(reading, delimiter)
        ):
            warnings.append(
                Finding(doubt[0], f"column {quoted(column.name)} of {label} {doubt[1]}", column=column.name)
            )
    for assumption, names in assumed.items():
        message = f"in column{'s' * (len(names) > 1)} {listed(names, _MOST_OF_A_KIND)} of {label}, {assumption}"
        warnings.append(Finding("assumed-format", message, column=names[0] if len(names) == 1 else None))
    return warnings


def ambiguity(reading: ColumnReading, label: str) -> Finding:
    """For a column that two notations fit."""
    column, subject = reading.column, f"column {quoted(reading.column.name)} of {label}"
    outcome = "" if column.declared else ", and was left as text"
    if formats := [each.formats[0] for each in reading.fitting if isinstance(each, DateNotation)]:
        kind = "date" if reading.fitting[0].dtype == pl.Date else "datetime"
        message = (
            f"{subject} has dates such as {quoted(column.values[0])}, with either the day or the month first{outcome}; "
            f'in `types`, give it the type {kind} and the "format" {" or ".join(map(quoted, formats))}'
        )
        return Finding("ambiguous-format", message, column.declared and column.declared.column.location, column.name)
    example = next(value for value in column.values if "." in value or "," in value)
    message = (
        f"{subject} has numbers such as {quoted(example)}, whose mark sets off either thousands or decimals{outcome}; "
        'set `decimal` to "." or ","'
    )
    return Finding("ambiguous-format", message, ArgLocation("decimal"), column.name, DECIMAL_FIXES)


def _assumptions(reading: ColumnReading, delimiter: str) -> Iterator[str]:
    column, notation = reading.column, reading.notation
    if reading.is_text:
        return
    if notation is ONLY_MISSING and not column.declared:
        yield f"all values, such as {quoted(column.sample[0])}, were read as missing; to keep them, set `types`"
    elif signs := column.missing_signs:
        yield f"{listed(signs)} was read as missing; to choose what is, set `missing`"
    if isinstance(notation, DateNotation) and not (column.declared and column.declared.format):
        if short := next((each for each in notation.formats if "%y" in each), None):
            yield (
                f"dates were read as {quoted(short)}, with years of two digits as 1970 to 2069; "
                'if that is wrong, give their "format" in `types`'
            )
        if reading.is_by_analogy:
            yield f"dates were read with the {notation.convention}, as in other columns; if not, set `types`"
    elif notation.dtype.is_numeric():
        if len(reading.fitting) > 1 and not reading.is_by_analogy and any("," in each for each in column.values):
            yield 'commas such as that of 1,234 were taken to set off thousands; if not, set `decimal: ","`'
        if reading.is_by_analogy and notation.convention == "," and _suggests_a_point(column, delimiter):
            example = next(each for each in column.values if "." in each or "," in each)
            yield (
                f"numbers such as {quoted(example)} were read with a decimal comma, as in other columns; "
                "if that is wrong, read the column as a string in `types`, and convert it with REPLACE and CAST"
            )
        if not column.declared and any("(" in each for each in column.values):
            yield "numbers in brackets were read as negative; to keep them as text, say so in `types`"


def _suggests_a_point(column: TextColumn, delimiter: str) -> bool:
    """Where the decimal mark is a comma, commas seldom part the fields, and prices are seldom in these currencies."""
    return delimiter == "," or any(sign in value for value in column.values for sign in "$£¥₹")


def _number_doubt(reading: ColumnReading, delimiter: str) -> _Doubt | None:
    values = reading.column.sample
    if reading.notation is FLOAT_OR_NAN:
        return "nan-values", "holds NaN, which compares above every number and spoils sums; table.read makes it missing"
    if reading.notation is not FLOAT:
        return None
    if code := next(filter(_CODE_AS_FLOAT.fullmatch, values), None):
        return "suspect-number", (
            f"was read as numbers, so {quoted(code)} became {float(code)}; if it is a code, read it with table.read"
        )
    may_be_grouped = delimiter == ";" and all(map(_GROUPED_BY_POINT.fullmatch, values))
    if may_be_grouped and (example := next((value for value in values if "." in value), None)):
        return "suspect-number", (
            f"was read with a decimal point in {example}; "
            'if that sets off thousands, read it with table.read and set `decimal: ","`'
        )
    return None


def _text_doubt(column: TextColumn, text: pl.LazyFrame, total: Sequence[str]) -> _Doubt | None:
    tidies = column.options.tidies
    present = [value for value in column.values if not is_missing(value)]
    if not present and not tidies:
        present = _first_values(text, column)
    if not present or column.is_named_as_code:
        return None
    if not tidies and not _SORTABLE_DATE.match(present[0]) and date_notations(present):
        return "dates-as-text", (
            f"has dates such as {quoted(present[0])}, which are text and so do not compare or sort by time; "
            "read the file with table.read, which converts them"
        )
    if tidies and _mostly_dates(present):
        return "dates-as-text", "is text, not dates, because of " + _misfit_and_remedy(column, 'its "format"', total)
    if not _resembles_numbers(present):
        return None
    if tidies:
        return "numbers-as-text", "is text, not numbers, because of " + _misfit_and_remedy(column, "its type", total)
    if example := _text_among_numbers(column, text):
        return "numbers-as-text", (
            f"is text, not numbers, because of values such as {quoted(example)}; "
            "read the file with table.read, which converts such numbers and takes NA for missing"
        )
    return None


def _misfit_and_remedy(column: TextColumn, setting: str, total: Sequence[str]) -> str:
    if (misfit := column.misfit()) in total:
        # `missing` alone would leave the total among the rows, and double every sum.
        return f"{quoted(misfit)} in the last row; add that to `missing`, and leave the row out with base.filter_rows"
    return f"values such as {quoted(misfit)}; add those that mean no value to `missing`, or give {setting} in `types`"


def _first_values(text: pl.LazyFrame, column: TextColumn) -> list[str]:
    """Of a column that begins with nothing but missing values."""
    values = text.select(column.trimmed).filter(~pl.first().is_in(column.sample)).head(_SAMPLE_VALUES).collect()
    return [value for value in values.to_series() if not is_missing(value)]


def _mostly_dates(values: Sequence[str]) -> bool:
    first = values[:10]
    return 2 * sum(any(each.dtype != pl.Time for each in date_notations([value])) for value in first) > len(first)


def _resembles_numbers(values: Sequence[str]) -> bool:
    """Whether a person could take a column that begins so for quantities, whatever keeps it from being typed so."""
    numbers = sum(1 for value in values if _FORMATTED_NUMBER.fullmatch(value))
    return 2 * numbers >= len(values) and not any(map(_CODE.fullmatch, values))


def _text_among_numbers(column: TextColumn, text: pl.LazyFrame) -> str | None:
    others = text.select(column.trimmed).filter(~pl.first().str.contains(f"^(?:{FLOAT.pattern}|[0-9]*)$"))
    return next(iter(others.head(1).collect().to_series()), None)
