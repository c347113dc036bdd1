"""The shape of a delimited file: its header, its line ends and whether its rows are well-formed.

Polars pads short rows and drops misplaced quotes silently, and its errors name no line. So the standard
library reads the first rows of every file, and all the rows of one that looks irregular.
"""

import codecs
import csv
import mmap
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from spade_blocks.args.scalars import delimiter_fix
from spade_blocks.args.text import ArgText, location_of
from spade_blocks.findings import ArgFix, BlockError
from spade_blocks.wording import counted, quoted

_SAMPLE_ROWS = 100
_USUAL_DELIMITERS = ",;\t|"
_LONGEST_FIELD = 2**27
_QUOTED = re.compile(r'"[^"]*"')


class _CsvRecord(NamedTuple):
    line: int
    fields: list[str]
    text: str

    @property
    def is_blank(self) -> bool:
        return not any(map(str.strip, self.fields))

    @property
    def ends_in_lone_cr(self) -> bool:
        return self.text.endswith("\r")


@dataclass(frozen=True)
class CsvLayout:
    path: Path
    label: str
    delimiter: str
    first: _CsvRecord
    """The first row that is not blank, which sets the number of columns."""
    has_header: bool
    skip: int
    """How many rows precede the data."""
    sample: list[list[str]]
    other_delimiter: str | None
    """Another delimiter that most of the first rows hold."""
    uses_quotes: bool = True

    @property
    def width(self) -> int:
        return len(self.first.fields)

    @property
    def line_end(self) -> str:
        return "\r" if self.first.ends_in_lone_cr else "\n"

    @property
    def is_padded(self) -> bool:
        """Whether spaces set the fields apart, as in `a, b, c`, and so are no part of the values."""
        names = self.first.fields
        return self.width > 1 and (
            all(n.startswith(" ") for n in names[1:]) or all(n.endswith(" ") for n in names[:-1])
        )

    def column_sample(self, index: int) -> list[str]:
        return [row[index].strip() for row in self.sample]


def read_layout(path: Path, label: str, delimiter: str, has_header: bool) -> CsvLayout:
    rows = ((index, record) for index, record in enumerate(_records(path, label, delimiter)) if not record.is_blank)
    head = list(islice(rows, _SAMPLE_ROWS))
    if not head:
        raise BlockError("unreadable-table", f"{label} is empty")
    records = [record for _, record in head]
    other_delimiter = _other_delimiter([record.text for record in records], delimiter)
    widths = {len(record.fields) for record in records}
    if other_delimiter and other_delimiter in records[0].text and (len(widths) > 1 or widths == {1}):
        raise _delimiter_error(label, delimiter, other_delimiter)
    sample = records[1:] if has_header else records
    skip = head[0][0] + has_header
    layout = CsvLayout(
        path, label, delimiter, records[0], has_header, skip, [record.fields for record in sample], other_delimiter
    )
    for record in sample:
        _check_width(layout, record)
    if layout.is_padded and (late := next((r for r in records if f'{delimiter} "' in _QUOTED.sub('"', r.text)), None)):
        message = f"line {late.line} of {label} has a space before an opening quote; delete such spaces"
        raise BlockError("unreadable-table", message)
    return layout


def has_quoted_fields(layout: CsvLayout) -> bool:
    """Whether any field begins with a quote. If none does, a quote is an ordinary character, as in `5" pipe`."""
    with layout.path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        starts = (f'{before}"'.encode() for before in (layout.delimiter, "\n", "\r"))
        return data[:4].removeprefix(codecs.BOM_UTF8).startswith(b'"') or any(data.find(each) >= 0 for each in starts)


def check_rows(layout: CsvLayout) -> None:
    """Reads the whole file, to name the line of any fault."""
    for record in _records(layout.path, layout.label, layout.delimiter):
        if len(record.fields) != layout.width and not record.is_blank:
            _check_width(layout, record)
        if record.text[-1] in "\r\n" and record.ends_in_lone_cr != layout.first.ends_in_lone_cr:
            message = f"{layout.label} mixes two kinds of line end (see line {record.line}); save it again"
            raise BlockError("unreadable-table", message)
        if layout.uses_quotes and record.text.count('"') % 2:
            raise _quoting_error(layout.label, record.line)


def _records(path: Path, label: str, delimiter: str) -> Iterator[_CsvRecord]:
    csv.field_size_limit(_LONGEST_FIELD)
    pending: list[str] = []

    def recording(lines: Iterator[str]) -> Iterator[str]:
        for text in lines:
            if "\0" in text:
                raise UnicodeError
            pending.append(text)
            yield text

    line, header = 1, ""
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            for fields in csv.reader(recording(file), delimiter=delimiter, strict=True):
                yield (record := _CsvRecord(line, fields, "".join(pending)))
                header = header or record.text
                line += len(pending)
                pending.clear()
        except UnicodeError as error:
            raise BlockError(
                "unreadable-table",
                f'{label} is not UTF-8 text; save it as "CSV UTF-8" if it is a workbook or in another encoding, and '
                "unpack it if it is compressed",
            ) from error
        except csv.Error as error:
            # With the wrong delimiter, correct quotes look misplaced.
            if other_delimiter := _other_delimiter(["".join(pending), header], delimiter):
                raise _delimiter_error(label, delimiter, other_delimiter) from error
            raise _quoting_error(label, line) from error


def _other_delimiter(rows: list[str], delimiter: str) -> str | None:
    bare = [_QUOTED.sub("", row) for row in rows if row]
    others = _USUAL_DELIMITERS.replace(delimiter, "")
    return next((other for other in others if 2 * sum(other in row for row in bare) > len(bare)), None)


def _check_width(layout: CsvLayout, record: _CsvRecord) -> None:
    if (width := len(record.fields)) == layout.width:
        return
    if width < layout.width:
        remedy = "if it is a note or a total, delete it; otherwise add the missing fields"
    elif layout.width == 1 or all(len(row) != layout.width for row in layout.sample):
        remedy = (
            f"if {quoted(layout.first.text.strip())} is a title or a note, delete the lines above the column names; "
            f"otherwise name every column, and put double quotes around values that hold {quoted(layout.delimiter)}"
        )
    else:
        remedy = f"put double quotes around values that hold {quoted(layout.delimiter)}"
    raise BlockError(
        "unreadable-table",
        f"line {record.line} of {layout.label} has {counted(width, 'field')} "
        f"but line {layout.first.line} has {layout.width}; {remedy}",
    )


def delimiter_fixes(delimiter: str, other_delimiter: str) -> tuple[ArgFix, ...]:
    """None if the delimiter comes from the file's extension, and not from an arg."""
    return (delimiter_fix(delimiter, other_delimiter),) if isinstance(delimiter, ArgText) else ()


def _delimiter_error(label: str, delimiter: str, other_delimiter: str) -> BlockError:
    remedy = "set" if isinstance(delimiter, ArgText) else "read it with base.csv_to_parquet and"
    return BlockError(
        "wrong-delimiter",
        f"{label} has {quoted(other_delimiter)} between its fields, not {quoted(delimiter)}; "
        f"{remedy} `delimiter: {quoted(other_delimiter)}`",
        location_of(delimiter),
        fixes=delimiter_fixes(delimiter, other_delimiter),
    )


def _quoting_error(label: str, line: int) -> BlockError:
    return BlockError(
        "unreadable-table",
        f"line {line} of {label} has a double quote that is unclosed or out of place; "
        'enclose the whole value in double quotes, and write each one inside it as ""',
    )
