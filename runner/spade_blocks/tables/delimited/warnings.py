"""Warnings about a file whose rows may mean something other than what was read."""

import re
from collections.abc import Iterator, Mapping

from spade_blocks.findings import ArgFix, ArgLocation, Finding
from spade_blocks.tables.delimited.layout import HEADER_FIXES, CsvLayout
from spade_blocks.tables.delimited.shape import YEAR
from spade_blocks.tables.inference.notations import is_missing
from spade_blocks.tables.options import ReadOptions
from spade_blocks.wording import counted, listed, quoted

_DIGITS = re.compile(r"[-+]?[0-9]+(?:\.[0-9]*)?")
_WORD = re.compile(r"[^\W\d]")


def file_warnings(
    layout: CsvLayout, names: Mapping[int, str], blank_rows: int, options: ReadOptions
) -> Iterator[Finding]:
    """`names` are those of the table's columns, by their positions in the file."""
    label = layout.label
    yield from layout.warnings
    if blank_rows:
        yield Finding("blank-rows", f"skipped {counted(blank_rows, 'blank row')} of {label}")
    if renamed := [name for index, name in names.items() if layout.names[index] not in ("", name)]:
        yield Finding("duplicate-column", f"{label} repeats column names, so the later ones became {listed(renamed)}")
    if layout.has_header:
        yield from _header_warnings(layout, names, options)


def header_as_data_warning(layout: CsvLayout, options: ReadOptions) -> Finding | None:
    """If every column of numbers begins with a word. Then that is the cause of all that is odd about the columns."""
    columns = layout.column_samples if options.has_header is False and layout.sample else []
    firsts = [first for first, *rest in columns if any(rest) and all(map(_DIGITS.fullmatch, filter(None, rest)))]
    if not firsts or not all(_WORD.match(first) and not is_missing(first) for first in firsts):
        return None
    message = (
        f"the first row of {layout.label} looks like column names, such as {quoted(firsts[0])}, and was read as data"
    )
    fix = ArgFix("Change to `true`", ArgLocation("has_header"), "true")
    return Finding("suspect-header", f"{message}; set `has_header: true`", fix.location, fixes=(fix,))


def _header_warnings(layout: CsvLayout, names: Mapping[int, str], options: ReadOptions) -> Iterator[Finding]:
    label = layout.label
    # pandas and R leave the first column, their row names, unnamed.
    if unnamed := [name for index, name in names.items() if index and not layout.names[index]]:
        message = f"line {layout.first.line} of {label} leaves columns unnamed, which became {listed(unnamed, 5)}"
        yield Finding("unnamed-columns", f"{message}; if the names stand further down, {options.remedy('skip')}")
    if not (options.tidies and options.has_header) and _header_resembles_data(layout):
        message = f"{label} has numbers for column names; if its first row is data, set `has_header: false`"
        message += " in table.read" * (not options.tidies and not options.has_header)
        yield Finding("suspect-header", message, fixes=HEADER_FIXES if options.tidies else HEADER_FIXES[:1])
    elif layout.width > 1 and any(record.fields == layout.first.fields for record in layout.sample):
        message = f"the column names of {label} come again further down, where they were read as data"
        yield Finding("suspect-header", f"{message}; table.read skips them")


def _header_resembles_data(layout: CsvLayout) -> bool:
    """Whether every column of numbers has one for its name. Years are names often enough."""
    if not any(map(_DIGITS.fullmatch, layout.names)):
        return False
    names = [
        name
        for name, sample in zip(layout.names, layout.column_samples, strict=True)
        if (any(sample) or not layout.sample) and all(map(_DIGITS.fullmatch, filter(None, sample)))
    ]
    return all(map(_DIGITS.fullmatch, names)) and not all(map(YEAR.fullmatch, names))
