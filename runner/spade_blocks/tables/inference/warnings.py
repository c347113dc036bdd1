"""Warnings about columns: what was assumed in converting them, and why some were left as text."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from spade_blocks.findings import ArgFix, ArgLocation, Finding, FindingCode, adding, setting
from spade_blocks.tables.inference.columns import TextColumn
from spade_blocks.tables.inference.conversion import ColumnReading
from spade_blocks.tables.inference.dates import DateNotation, date_notations
from spade_blocks.tables.inference.notations import FLOAT, FLOAT_OR_NAN, ONLY_MISSING, TEXT, TOTAL_LABEL, is_missing
from spade_blocks.wording import listed, quoted

DECIMAL_FIXES = tuple(setting("decimal", mark) for mark in ".,")

_CODE = re.compile(r"0[0-9][0-9.]*|\+[0-9 ]+|[0-9]{16,}")
_FORMATTED_NUMBER = re.compile(
    r"[<>]? ?[-+\u2212(]?[$€£]?(?:\d{1,3}(?:[,.'\s]\d{3})+|\d+)(?:[.,]\d+)?(?:[eE][-+]\d+)?\s?[%)€-]?"
)
_GROUPED_BY_POINT = re.compile(r"-?(?:0|[1-9][0-9]{0,2}(?:\.[0-9]{3})?)")
_CODE_AS_FLOAT = re.compile(r"[0-9]+E[0-9]+|[0-9]{17,}")
_SORTABLE_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{2}:[0-9]{2}:[0-9]{2}$")
_SAMPLE_VALUES = 100
_MOST_OF_A_KIND = 5


class _Doubt(NamedTuple):
    code: FindingCode
    text: str
    fixes: tuple[ArgFix, ...] = ()


class _MissingArg(NamedTuple):
    """`missing` holds for every column, and once it is given no sign such as `-` is assumed."""

    readings: Sequence[ColumnReading]

    def fixes(self, *values: str) -> tuple[ArgFix, ...]:
        """None for a value that may be a quantity, or that a column of words holds."""
        signs = (sign for each in self.readings if not each.is_text for sign in each.column.missing_signs)
        added = list(dict.fromkeys([*values, *signs]))
        words = (each.column for each in self.readings if each.is_text and not _resembles_values(each.column))
        if re.search(r"\d", "".join(added)) or any(value in column.sample for column in words for value in added):
            return ()
        return (adding(f"Read {listed(added, _MOST_OF_A_KIND)} as missing in every column", "missing", added),)


def column_warnings(
    readings: Sequence[ColumnReading], text: pl.LazyFrame, label: str, delimiter: str, total: str | None
) -> list[Finding]:
    """`text` has the columns as they were written, and `total` is the label of a last row that seems to add them up."""
    warnings, assumed = [], dict[_Doubt, list[str]]()
    missing = _MissingArg(readings)
    for reading in readings:
        column = reading.column
        if column.options.tidies:
            for assumption in _assumptions(reading, delimiter, missing):
                assumed.setdefault(assumption, []).append(column.name)
        if column.declared:
            continue
        if reading.is_ambiguous:
            warnings.append(ambiguity(reading, label))
        elif doubt := (
            _text_doubt(column, text, total, missing) if reading.notation is TEXT else _number_doubt(reading, delimiter)
        ):
            message = f"column {quoted(column.name)} of {label} {doubt.text}"
            warnings.append(Finding(doubt.code, message, column=column.name, fixes=doubt.fixes))
    for assumption, names in assumed.items():
        message = f"in column{'s' * (len(names) > 1)} {listed(names, _MOST_OF_A_KIND)} of {label}, {assumption.text}"
        warnings.append(
            Finding(assumption.code, message, None, names[0] if len(names) == 1 else None, assumption.fixes)
        )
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
        if column.declared:
            return Finding("ambiguous-format", message, column.declared.column.location, column.name)
        fixes = tuple(_type_fix(column.name, kind, each) for each in formats)
        return Finding("ambiguous-format", message, column=column.name, fixes=fixes)
    example = next(value for value in column.values if "." in value or "," in value)
    message = (
        f"{subject} has numbers such as {quoted(example)}, whose mark sets off either thousands or decimals{outcome}; "
        'set `decimal` to "." or ","'
    )
    return Finding("ambiguous-format", message, ArgLocation("decimal"), column.name, DECIMAL_FIXES)


def _type_fix(name: str, kind: str, date_format: str) -> ArgFix:
    record = {"column": name, "type": kind, "format": date_format}
    return adding(f"Read {quoted(name)} as {quoted(date_format)}", "types", [record])


def _assumptions(reading: ColumnReading, delimiter: str, missing: _MissingArg) -> Iterator[_Doubt]:
    column, notation = reading.column, reading.notation
    if reading.is_text:
        return
    if notation is ONLY_MISSING and not column.declared:
        yield _Doubt(
            "assumed-missing",
            f"all values, such as {quoted(column.sample[0])}, were read as missing; to keep them, set `types`",
        )
    elif signs := column.missing_signs:
        yield _Doubt(
            "assumed-missing", f"{listed(signs)} was read as missing; to choose what is, set `missing`", missing.fixes()
        )
    if isinstance(notation, DateNotation) and not (column.declared and column.declared.format):
        if short := next((each for each in notation.formats if "%y" in each), None):
            yield _Doubt(
                "assumed-century",
                f"dates were read as {quoted(short)}, with years of two digits as 1970 to 2069; "
                'if that is wrong, give their "format" in `types`',
            )
        if reading.is_by_analogy:
            yield _Doubt(
                "assumed-date-order",
                f"dates were read with the {notation.convention}, as in other columns; if not, set `types`",
            )
    elif notation.dtype.is_numeric():
        if len(reading.fitting) > 1 and not reading.is_by_analogy and any("," in each for each in column.values):
            yield _Doubt(
                "assumed-decimal-mark",
                'commas such as that of 1,234 were taken to set off thousands; if not, set `decimal: ","`',
                DECIMAL_FIXES,
            )
        if reading.is_by_analogy and notation.convention == "," and _suggests_a_point(column, delimiter):
            example = next(each for each in column.values if "." in each or "," in each)
            yield _Doubt(
                "assumed-decimal-mark",
                f"numbers such as {quoted(example)} were read with a decimal comma, as in other columns; "
                "if that is wrong, read the column as text in `types`, and convert it with REPLACE and CAST",
            )
        if not column.declared and any("(" in each for each in column.values):
            yield _Doubt(
                "assumed-negative", "numbers in brackets were read as negative; to keep them as text, say so in `types`"
            )


def _suggests_a_point(column: TextColumn, delimiter: str) -> bool:
    """Where the decimal mark is a comma, commas seldom part the fields, and prices are seldom in these currencies."""
    return delimiter == "," or any(sign in value for value in column.values for sign in "$£¥₹")


def _number_doubt(reading: ColumnReading, delimiter: str) -> _Doubt | None:
    values = reading.column.sample
    if reading.notation is FLOAT_OR_NAN:
        return _Doubt(
            "nan-values", "holds NaN, which compares above every number and spoils sums; table.read makes it missing"
        )
    if reading.notation is not FLOAT:
        return None
    if code := next(filter(_CODE_AS_FLOAT.fullmatch, values), None):
        return _Doubt(
            "suspect-number",
            f"was read as numbers, so {quoted(code)} became {float(code)}; if it is a code, read it with table.read",
        )
    may_be_grouped = delimiter == ";" and all(map(_GROUPED_BY_POINT.fullmatch, values))
    if may_be_grouped and (example := next((value for value in values if "." in value), None)):
        return _Doubt(
            "suspect-number",
            f"was read with a decimal point in {example}; "
            'if that sets off thousands, read it with table.read and set `decimal: ","`',
            DECIMAL_FIXES[1:],
        )
    return None


def _text_doubt(column: TextColumn, text: pl.LazyFrame, total: str | None, missing: _MissingArg) -> _Doubt | None:
    tidies = column.options.tidies
    present = [value for value in column.values if not is_missing(value)]
    if not present and not tidies:
        present = _first_values(text, column)
    if not present or column.is_named_as_code:
        return None
    if not tidies and not _SORTABLE_DATE.match(present[0]) and date_notations(present):
        return _Doubt(
            "dates-as-text",
            f"has dates such as {quoted(present[0])}, which are text and so do not compare or sort by time; "
            "read the file with table.read, which converts them",
        )
    if tidies and _mostly_dates(present):
        return _misfit_doubt("dates-as-text", column, total, missing)
    if not _resembles_numbers(present):
        return None
    if tidies:
        return _misfit_doubt("numbers-as-text", column, total, missing)
    if example := _text_among_numbers(column, text):
        return _Doubt(
            "numbers-as-text",
            f"is text, not numbers, because of values such as {quoted(example)}; "
            "read the file with table.read, which converts such numbers and takes NA for missing",
        )
    return None


def _misfit_doubt(code: FindingCode, column: TextColumn, total: str | None, missing: _MissingArg) -> _Doubt:
    kind, declared = ("dates", 'its "format"') if code == "dates-as-text" else ("numbers", "its type")
    cause = f"is text, not {kind}, because of"
    if (misfit := column.misfit()) == total or TOTAL_LABEL.match(misfit):
        # `missing` alone would leave the total among the rows, and double every sum.
        remedy = "add that to `missing`, and leave its row out with base.filter_rows"
        return _Doubt(code, f"{cause} {quoted(misfit)}; if it marks a total, {remedy}")
    remedy = f"add those that mean no value to `missing`, or give {declared} in `types`"
    return _Doubt(
        code, f"{cause} values such as {quoted(misfit)}; {remedy}", missing.fixes(misfit, *column.missing_signs)
    )


def _first_values(text: pl.LazyFrame, column: TextColumn) -> list[str]:
    """Of a column that begins with nothing but missing values."""
    values = text.select(column.trimmed).filter(~pl.first().is_in(column.sample)).head(_SAMPLE_VALUES).collect()
    return [value for value in values.to_series() if not is_missing(value)]


def _resembles_values(column: TextColumn) -> bool:
    present = [value for value in column.values if not is_missing(value)]
    return bool(present) and (_resembles_numbers(present) or _mostly_dates(present))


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
