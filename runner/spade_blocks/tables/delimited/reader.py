"""Reads a delimited file into the right table, or says why it cannot.

The first rows suggest a layout, and a type for each column. If every row conforms, Polars parses the file once. Any
other file is read as text first, from a repaired copy if its rows are irregular.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice

import polars as pl

from spade_blocks.tables.declared_types import declared_values, null_missing, require_declared_columns
from spade_blocks.tables.delimited.conformance import Conformance, begins_plainly, conformance
from spade_blocks.tables.delimited.encoding import decode, encoding_error
from spade_blocks.tables.delimited.footers import last_records, may_be_note
from spade_blocks.tables.delimited.layout import CsvLayout, read_layout
from spade_blocks.tables.delimited.repair import repair
from spade_blocks.tables.delimited.totals import last_row_warning
from spade_blocks.tables.delimited.warnings import file_warnings, header_as_data_warning
from spade_blocks.tables.inference.columns import TextColumn
from spade_blocks.tables.inference.conversion import ColumnReading, confirm_readings, guess_readings
from spade_blocks.tables.inference.notations import EMPTY, NATIVE, TEXT, Notation
from spade_blocks.tables.inference.warnings import column_warnings
from spade_blocks.tables.model import TableFile, TableResult
from spade_blocks.tables.options import ReadOptions


def read_delimited(file: TableFile, options: ReadOptions, *, checked: bool = True) -> TableResult:
    """Unless `checked`, no time is spent on warnings. The table is the same either way."""
    file, of_encoding = decode(file, options)
    try:
        layout, native, rows = _conforming(read_layout(file, options), file, options)
    except UnicodeError as error:
        raise encoding_error(file.label, options.encoding or "UTF-8", options) from error
    text, columns = _scan(layout, {}), _columns(layout, options)
    require_declared_columns([column.name for column in columns], options, file.label)
    readings = confirm_readings(text, columns, layout.dialect.delimiter, native)
    native = {index: each for index, each in native.items() if readings[index].notation is each}
    frame = _scan(layout, native)
    blank_rows = 0 if rows == "exact" else text.select(_is_blank(layout, {}).sum()).collect().item()
    if blank_rows:
        frame = frame.filter(~_is_blank(layout, native))
    # A delimiter at the end of every line makes a column without a name or a value.
    kept = [
        each
        for each in readings
        if not layout.has_header or layout.names[each.column.index] or each.notation is not EMPTY
    ]
    values = [_values(each, each.column.index in native, layout).alias(each.column.name) for each in kept]
    table = null_missing(frame.select(values), options.missing)
    if not checked:
        return TableResult(table)
    of_file = file_warnings(layout, {each.column.index: each.column.name for each in kept}, blank_rows, options)
    of_last_row = last_row_warning(layout, table)
    total = next(last_records(layout)).cells[0] if of_last_row and of_last_row.code == "total-row" else None
    cause = header_as_data_warning(layout, options)
    of_columns = [cause] if cause else column_warnings(kept, text, file.label, layout.dialect.delimiter, total)
    return TableResult(table, [*of_encoding, *of_file, *filter(None, [of_last_row]), *of_columns])


def _conforming(
    layout: CsvLayout, file: TableFile, options: ReadOptions
) -> tuple[CsvLayout, dict[int, Notation], Conformance]:
    """The layout of a file that Polars reads rightly, and the columns that it can parse by itself."""
    may_conform = begins_plainly(layout) and not (options.tidies and _has_other_lines(layout))
    if may_conform and (found := _native_columns(layout, options)):
        return layout, *found
    layout = repair(layout, options, file.scratch)
    return layout, *(_native_columns(layout, options) or ({}, "with-blank-rows"))


def _native_columns(layout: CsvLayout, options: ReadOptions) -> tuple[dict[int, Notation], Conformance] | None:
    guesses = [] if layout.is_padded else guess_readings(_columns(layout, options), layout.dialect.delimiter)
    native = {
        column.index: notation
        for column, _, notation, _ in guesses
        if notation in NATIVE and not column.declared and notation.fits(column.sample)
    }
    for columns in [native, {}] if native else [native]:
        if rows := conformance(layout, [columns.get(index, TEXT) for index in range(layout.width)]):
            return columns, rows
    return None


def _has_other_lines(layout: CsvLayout) -> bool:
    """Whether there may be notes or repeated names, which have as many fields as a row."""
    repeats_names = layout.has_header and any(record.fields == layout.first.fields for record in layout.sample)
    return repeats_names or any(may_be_note(record, layout) for record in islice(last_records(layout), 1))


def _columns(layout: CsvLayout, options: ReadOptions) -> list[TextColumn]:
    return [
        TextColumn(index, name, list(dict.fromkeys(filter(None, sample))), options)
        for index, (name, sample) in enumerate(zip(_names(layout), layout.column_samples, strict=True))
    ]


def _values(reading: ColumnReading, is_native: bool, layout: CsvLayout) -> pl.Expr:
    column, declared = reading.column, reading.column.declared
    if declared and declared.type != "text":
        return declared_values(reading, declared, layout.label)
    if is_native:
        return pl.nth(column.index)
    if not reading.is_text:
        return reading.notation.parse(column.text)
    return column.trimmed if layout.is_padded else pl.nth(column.index)


def _is_blank(layout: CsvLayout, native: Mapping[int, Notation]) -> pl.Expr:
    return pl.all_horizontal(
        pl.nth(index).str.strip_chars().fill_null("") == ""
        if native.get(index, TEXT).dtype == pl.String
        else pl.nth(index).is_null()
        for index in range(layout.width)
    )


def _scan(layout: CsvLayout, native: Mapping[int, Notation]) -> pl.LazyFrame:
    return pl.scan_csv(
        layout.path,
        glob=False,
        separator=layout.dialect.delimiter,
        has_header=False,
        skip_lines=layout.skip,
        # Polars uses these names in its errors, whatever the columns are renamed to later.
        schema={name: native.get(index, TEXT).dtype for index, name in enumerate(_names(layout))},
        raise_if_empty=False,
        # Only blank rows can still have the wrong number of fields.
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
    )


def _names(layout: CsvLayout) -> list[str]:
    return _distinct([name or f"column_{number}" for number, name in enumerate(layout.names, 1)])


def _distinct(names: Sequence[str]) -> list[str]:
    taken, repeats, distinct = set(names), Counter[str](), dict[str, None]()
    for name in names:
        candidate = name
        while candidate in distinct or (candidate != name and candidate in taken):
            candidate = f"{name}_duplicated_{repeats[name]}"
            repeats[name] += 1
        distinct[candidate] = None
    return list(distinct)
