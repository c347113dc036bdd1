"""Splits delimited text into records, with their lines. The standard library does it, but for misplaced quotes."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

_LONGEST_FIELD = 2**27


class Dialect(NamedTuple):
    delimiter: str
    is_aligned: bool = False
    """Whether any run of spaces is one delimiter."""


class Record(NamedTuple):
    line: int
    last_line: int
    fields: list[str]
    text: str
    """As written, with its line end."""
    has_stray_quote: bool = False

    @property
    def cells(self) -> list[str]:
        return list(map(str.strip, self.fields))

    @property
    def is_blank(self) -> bool:
        return not any(map(str.strip, self.fields))

    @property
    def filled(self) -> int:
        return len(self.fields) - self.cells.count("")

    @property
    def extent(self) -> int:
        """How many fields there are up to the last that is filled."""
        return next((number for number in range(len(self.fields), 0, -1) if self.fields[number - 1].strip()), 0)


def read_records(path: Path, dialect: Dialect, skip: int = 0) -> Iterator[Record]:
    with path.open(encoding="utf-8-sig", newline="") as stream:
        yield from parse_records(islice(stream, skip, None), dialect, skip + 1)


def parse_records(lines: Iterable[str], dialect: Dialect, line: int = 1) -> Iterator[Record]:
    csv.field_size_limit(_LONGEST_FIELD)
    unread, again, taken = iter(lines), deque[str](), list[str]()

    def feed() -> Iterator[str]:
        while text := again.popleft() if again else next(unread, ""):
            taken.append(text)
            yield text.strip(" \r\n") if dialect.is_aligned else text

    while True:
        try:
            for fields in csv.reader(
                feed(), delimiter=dialect.delimiter, skipinitialspace=dialect.is_aligned, strict=True
            ):
                record = Record(line, line + len(taken) - 1, fields, "".join(taken))
                is_late = f'{dialect.delimiter} "' in record.text and any(each[:2] == ' "' for each in fields)
                yield _with_late_quotes(record, dialect) if is_late else record
                line += len(taken)
                taken.clear()
            return
        except csv.Error:
            # A stray quote must not swallow the lines after it.
            again.extendleft(reversed(taken[1:]))
            yield _split_leniently(taken[0], line, dialect)
            line += 1
            taken.clear()


def _with_late_quotes(record: Record, dialect: Dialect) -> Record:
    """For `1, "a, b"`, where a space precedes the opening quote."""
    lenient = _split_leniently(record.text, record.line, dialect)
    return record if lenient.has_stray_quote else record._replace(fields=lenient.fields)


def _split_leniently(text: str, line: int, dialect: Dialect) -> Record:
    """A field is quoted only if it both begins and ends with a quote. Any other quote is part of its value."""
    gap = " +" if dialect.is_aligned else re.escape(dialect.delimiter)
    field = re.compile(
        rf'(?: *"(?P<doubled>(?:[^"]|"")*+)" *| *"(?P<escaped>(?:\\"|[^"])*+)" *'
        rf'|"(?P<nested>(?:(?!{gap}").)*?)"|(?P<bare>.*?))(?:(?P<gap>{gap})|\Z)',
        re.DOTALL,
    )
    fields, has_stray_quote = [], False
    for found in field.finditer(text.strip(" \r\n" if dialect.is_aligned else "\r\n")):
        if found["doubled"] is not None:
            fields.append(found["doubled"].replace('""', '"'))
        elif found["escaped"] is not None:
            fields.append(found["escaped"].replace('\\"', '"'))
        else:
            fields.append(value := found["nested"] or found["bare"] or "")
            has_stray_quote |= bool(found["nested"]) or value.lstrip().startswith('"')
        if not found["gap"]:
            break
    return Record(line, line, fields, text, has_stray_quote)
