"""Copies the rows of an irregular file into a regular one, or names the line that allows no reading."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from tempfile import mkdtemp

from spade_blocks.findings import BlockError, Finding, FindingCode
from spade_blocks.tables.delimited.conformance import field_pattern
from spade_blocks.tables.delimited.dialects import SAMPLE_ROWS
from spade_blocks.tables.delimited.footers import footer_start, may_be_note
from spade_blocks.tables.delimited.layout import CsvLayout, lines_of
from spade_blocks.tables.delimited.records import Dialect, Record, read_records
from spade_blocks.tables.delimited.shape import COMMENT
from spade_blocks.tables.inference.notations import TEXT
from spade_blocks.tables.options import ReadOptions
from spade_blocks.wording import counted, quoted

_REPAIRS: dict[FindingCode, str] = {
    "comment-lines": "is a comment, and was skipped",
    "repeated-header": "repeats the column names, and was skipped",
    "short-rows": "has too few fields, so its last columns were left empty",
    "stray-quotes": "has a double quote that is unclosed or out of place, which was kept as text",
}
_LONGEST_FOOTER = 500


@dataclass
class _Occurrences:
    first: Record | None = None
    count: int = 0


def repair(layout: CsvLayout, options: ReadOptions, scratch: Path) -> CsvLayout:
    """Gives the layout of the copy."""
    path, repairer = Path(mkdtemp(dir=scratch), "rows.csv"), _Repairer(layout, options)
    with path.open("w", encoding="utf-8", newline="") as copy:
        copy.write("rows\n")  # Polars takes some first bytes for those of a compressed file.
        copy.writelines(repairer.lines())
    dialect = Dialect(layout.dialect.delimiter)
    sample = list(islice((each for each in read_records(path, dialect, 1) if not each.is_blank), SAMPLE_ROWS))
    warnings = [*layout.warnings, *repairer.warnings()]
    return replace(layout, path=path, dialect=dialect, skip=1, sample=sample, warnings=warnings)


class _Repairer:
    def __init__(self, layout: CsvLayout, options: ReadOptions) -> None:
        self._layout, self._options, self._delimiter = layout, options, layout.dialect.delimiter
        field = f"(?:{field_pattern(TEXT, self._delimiter)})"
        self._well_formed = re.compile(f"{field}(?:{re.escape(self._delimiter)}{field})*")
        self._needs_quotes = re.compile(f'["\r\n{re.escape(self._delimiter)}]')
        self._named_width = layout.first.extent if layout.has_header else layout.width
        self._names = layout.first.fields if options.tidies and layout.has_header and layout.width > 1 else None
        self._faults = defaultdict[FindingCode, _Occurrences](_Occurrences)
        self._footer: list[Record] = []

    def lines(self) -> Iterator[str]:
        """A row that may be a note is held back, until a later row shows that it is not."""
        layout, held, blanks, gaps = self._layout, deque[tuple[Record, bool]](), 0, 0
        for record in read_records(layout.path, layout.dialect, layout.skip):
            if record.is_blank:
                blanks += 1
                continue
            is_full = len(record.fields) == layout.width and "" not in record.fields and layout.width > 3
            if not is_full and may_be_note(record, layout):
                held.append((record, blanks > 0 and gaps == 0))
                yield from self._lines_of(held.popleft()[0]) if len(held) > _LONGEST_FOOTER else ()
                continue
            while held:
                yield from self._lines_of(held.popleft()[0])
            yield "\n" * blanks
            blanks, gaps = 0, gaps + blanks
            yield from self._lines_of(record)
        last = [record for record, _ in held]
        start = footer_start(last, layout, [follows_gap for _, follows_gap in held])
        # For Spade's blocks, a row with all its fields is data.
        if self._options.tidies or any(len(record.fields) != layout.width for record in last[start:]):
            last, self._footer = last[:start], last[start:]
        for record in last:
            yield from self._lines_of(record)
        yield "" if self._footer else "\n" * blanks

    def warnings(self) -> Iterator[Finding]:
        label = self._layout.label
        for fault, occurrences in self._faults.items():
            if occurrences.first:
                more = f" (the same for {counted(occurrences.count - 1, 'more line')})" if occurrences.count > 1 else ""
                yield Finding(fault, f"{lines_of([occurrences.first], label)} {_REPAIRS[fault]}{more}")
        if self._footer:
            message = f"skipped {lines_of(self._footer, label)}, as notes below the table"
            are_whole = all(len(record.fields) == self._layout.width for record in self._footer)
            yield Finding("footer-row", message + "; base.csv_to_parquet would read them as rows" * are_whole)

    def _lines_of(self, record: Record) -> tuple[str] | tuple[()]:
        width, fields = self._layout.width, record.fields
        if fields == self._names:
            self._note("repeated-header", record)
            return ()
        if len(fields) != width and COMMENT.match(record.text) and not self._layout.shape.is_data(record):
            self._note("comment-lines", record)
            return ()
        if len(fields) != width:
            fields = self._fitted(record)
        if record.has_stray_quote:
            self._note("stray-quotes", record)
        text = record.text.rstrip("\r\n")
        is_intact = fields is record.fields and not self._layout.dialect.is_aligned
        # Unlike its fields, its text still tells `""` from nothing.
        if is_intact and ('"' not in text or self._well_formed.fullmatch(text)):
            return (f"{text}\n",)
        return (self._delimiter.join(map(self._written, fields)) + "\n",)

    def _written(self, field: str) -> str:
        return '"' + field.replace('"', '""') + '"' if self._needs_quotes.search(field) else field

    def _fitted(self, record: Record) -> list[str]:
        width, is_short = self._layout.width, len(record.fields) < self._named_width
        if record.extent > width or (is_short and (record.has_stray_quote or not self._options.tidies)):
            raise self._width_error(record)
        if is_short:
            self._note("short-rows", record)
        return (record.fields + [""] * width)[:width]

    def _note(self, fault: FindingCode, record: Record) -> None:
        occurrences = self._faults[fault]
        occurrences.first, occurrences.count = occurrences.first or record, occurrences.count + 1

    def _width_error(self, record: Record) -> BlockError:
        layout = self._layout
        if record.has_stray_quote:
            cause = "a double quote that is unclosed or out of place"
            remedy = 'enclose the whole value in double quotes, and write each one inside it as ""'
        else:
            cause = f"{counted(len(record.fields), 'field')} but line {layout.first.line} has {layout.width}"
            remedy = "table.read would leave its last columns empty"
            if record.extent > layout.width:
                remedy = (
                    f"put double quotes around values that hold {quoted(self._delimiter)}, or, if the table begins "
                    f"further down, {self._options.remedy('skip')}"
                )
        return BlockError("unreadable-table", f"line {record.line} of {layout.label} has {cause}; {remedy}")
