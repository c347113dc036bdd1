"""Reads a delimited file into the right table, or says why it cannot.

The first rows suggest a type for each column. One regular expression then confirms that every line of the file is a
well-formed row of those types, after which Polars parses it directly. Any other file is read as text first.
"""

import codecs
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from spade_blocks.findings import BlockError
from spade_blocks.tables.delimited.column_types import BOOLEAN, EMPTY, TEXT, ColumnType, candidate_types
from spade_blocks.tables.delimited.layout import CsvLayout, check_rows, has_quoted_fields, read_layout
from spade_blocks.tables.delimited.warnings import column_warning, file_warnings, header_as_data_warning
from spade_blocks.tables.model import TableFile, TableResult
from spade_blocks.tables.options import ReadOptions


def read_delimited(file: TableFile, options: ReadOptions, *, checked: bool = True) -> TableResult:
    """Unless `checked`, there are no warnings, and a malformed row after the first hundred may go unnoticed.

    A file that passes the checks gives the same table either way.
    """
    delimiter = options.delimiter or ("\t" if file.path.suffix.lower() == ".tsv" else ",")
    layout = read_layout(file.path, file.label, delimiter, options.has_header is not False)
    candidates = _candidates(layout)
    types = [fitting[0] for fitting in candidates]
    if not layout.is_padded and (blanks := _blank_rows_if_well_formed(layout, types)) is not None:
        frame = _scan(layout, types)
    else:
        layout = replace(layout, uses_quotes=has_quoted_fields(layout))
        if checked and _blank_rows_if_well_formed(layout, [TEXT] * layout.width) is None:
            check_rows(layout)
        frame, types, blanks = _read_as_text_first(layout, candidates)
    if blanks:
        frame = frame.filter(~_is_blank(types))
    header = _header(layout, types)
    names = dict(zip(header, _distinct(list(header.values())), strict=True))
    table = frame.select(pl.nth(index).alias(name) for index, name in names.items())
    if not checked:
        return TableResult(table)
    renamed = [name for index, name in names.items() if name != header[index]]
    of_columns = (
        column_warning(layout, index, name, types[index], frame.select(pl.nth(index))) for index, name in names.items()
    )
    warnings = [cause] if (cause := header_as_data_warning(layout)) else filter(None, of_columns)
    return TableResult(table, [*file_warnings(layout, blanks, renamed), *warnings])


def _candidates(layout: CsvLayout) -> list[list[ColumnType]]:
    return [candidate_types(layout.column_sample(index)) for index in range(layout.width)]


def _blank_rows_if_well_formed(layout: CsvLayout, types: Sequence[ColumnType]) -> int | None:
    """How many rows are blank, if every other line is a whole row of these types."""
    if layout.line_end != "\n" or re.match(r"[\w.+-]", layout.delimiter):
        return None
    if layout.first.text.count('"') % 2:
        return None  # Polars would take the rows after a header such as `width"` for part of it.
    delimiter = rf"\x{ord(layout.delimiter):02x}"
    text = rf'"(?:[^"\x00]|"")*"|[^"\r\x00{delimiter}]*'
    fields = (
        text if column_type is TEXT else f'(?:{column_type.pattern})?|"(?:{column_type.pattern})?"'
        for column_type in types
    )
    row = delimiter.join(f"(?:{field})" for field in fields)
    is_well_formed = pl.first().str.contains(f"^(?:{row})?$")
    is_blank = pl.first().str.contains(f'^(?:"")?(?:{delimiter}(?:"")?)*$')
    try:
        lines = pl.scan_lines(_source(layout), glob=False).slice(layout.skip)
        all_well_formed, blanks = lines.select(well_formed=is_well_formed.all(), blanks=is_blank.sum()).collect().row(0)
    except pl.exceptions.ComputeError:
        return None  # Not UTF-8, or too many columns for one pattern.
    return int(blanks) if all_well_formed else None


def _read_as_text_first(
    layout: CsvLayout, candidates: list[list[ColumnType]]
) -> tuple[pl.LazyFrame, list[ColumnType], int]:
    """Reads every value as text, and gives each column the first of its candidates that all of them fit."""
    as_text = [TEXT] * layout.width
    frame = _scan(layout, as_text)
    tests = {
        (index, column_type): pl.nth(index).str.contains(rf"^\s*(?:{column_type.pattern})?\s*$").all()
        for index, types in enumerate(candidates)
        for column_type in types[:-1]
    }
    checks = (test.alias(str(number)) for number, test in enumerate(tests.values()))
    blanks, *answers = frame.select(_is_blank(as_text).sum().alias("blanks"), *checks).collect().row(0)
    fits = dict(zip(tests, answers, strict=True))
    types = [next(each for each in types if fits.get((index, each), True)) for index, types in enumerate(candidates)]
    return frame.select(_typed(pl.nth(index), each, layout) for index, each in enumerate(types)), types, blanks


def _is_blank(types: Sequence[ColumnType]) -> pl.Expr:
    return pl.all_horizontal(
        pl.nth(index).str.strip_chars().fill_null("") == ""
        if column_type.dtype == pl.String
        else pl.nth(index).is_null()
        for index, column_type in enumerate(types)
    )


def _typed(column: pl.Expr, column_type: ColumnType, layout: CsvLayout) -> pl.Expr:
    if column_type.dtype == pl.String and not layout.is_padded:
        return column
    trimmed = column.str.strip_chars()
    value = pl.when(trimmed != "").then(trimmed)
    return value.str.to_lowercase() == "true" if column_type is BOOLEAN else value.cast(column_type.dtype)


def _scan(layout: CsvLayout, types: Sequence[ColumnType]) -> pl.LazyFrame:
    # Polars uses these names in its errors, whatever the columns are renamed to later.
    header = layout.first.fields if layout.has_header else [""] * layout.width
    names = _distinct([field.strip() or f"column_{number}" for number, field in enumerate(header, 1)])
    return pl.scan_csv(
        _source(layout),
        glob=False,
        separator=layout.delimiter,
        eol_char=layout.line_end,
        quote_char='"' if layout.uses_quotes else None,
        has_header=False,
        skip_rows=layout.skip,
        schema={name: column_type.dtype for name, column_type in zip(names, types, strict=True)},
        raise_if_empty=False,
        # Only blank rows can still have the wrong number of fields.
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
    )


def _source(layout: CsvLayout) -> Path | bytes:
    # Polars takes a file that begins `x^` for a zlib stream.
    return codecs.BOM_UTF8 + layout.path.read_bytes() if layout.first.text.startswith("x^") else layout.path


def _header(layout: CsvLayout, types: Sequence[ColumnType]) -> dict[int, str]:
    """The names of the columns to keep, by position: all but those that have neither a name nor a value."""
    if not layout.has_header:
        return {index: f"column_{index + 1}" for index in range(layout.width)}
    header = {
        index: field.strip()
        for index, field in enumerate(layout.first.fields)
        if field.strip() or types[index] is not EMPTY
    }
    # pandas and R leave the first column, their row names, unnamed.
    if unnamed := [index for index, name in header.items() if index and not name]:
        raise BlockError(
            "unreadable-table",
            f"column {unnamed[0] + 1} of {layout.label} has no name on line {layout.first.line}; if that line is a "
            "title, delete the lines above the column names; otherwise name the column",
        )
    return {index: name or "column_1" for index, name in header.items()}


def _distinct(names: Sequence[str]) -> list[str]:
    taken, repeats, distinct = set(names), Counter[str](), dict[str, None]()
    for name in names:
        candidate = name
        while candidate in distinct or (candidate != name and candidate in taken):
            candidate = f"{name}_duplicated_{repeats[name]}"
            repeats[name] += 1
        distinct[candidate] = None
    return list(distinct)
