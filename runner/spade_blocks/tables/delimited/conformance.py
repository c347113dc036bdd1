"""Confirms that Polars will read a file rightly.

Polars pads short rows, drops misplaced quotes and reads `007` as 7, all in silence. So one regular expression first
checks every row, which costs less than half of what parsing does.
"""

import codecs
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal

import polars as pl

from spade_blocks.tables.delimited.layout import CsvLayout
from spade_blocks.tables.inference.notations import TEXT, Notation

Conformance = Literal["exact", "with-blank-rows"]

_CHUNK_BYTES = 2**22
_LONE_CR = re.compile(rb"\r(?!\n)")


def conformance(layout: CsvLayout, notations: Sequence[Notation]) -> Conformance | None:
    """None unless each row is blank, or well-formed and in these notations."""
    delimiter = layout.dialect.delimiter
    may_be_in_a_value = re.match(r"[\w.+-]", delimiter) and any(each is not TEXT for each in notations)
    if layout.dialect.is_aligned or may_be_in_a_value:
        return None
    gap = rf"\x{ord(delimiter):02x}"
    row = gap.join(f"(?:{field_pattern(each, delimiter)})" for each in notations)
    spaces = " " if all(each is TEXT for each in notations) else ""
    rows = pl.first().str.contains(rf"\A\n(?:(?:{row}|[{gap}{spaces}]*)\r?\n)*\z")
    # Written so that the search can skip ahead to a few pairs of characters.
    blank = pl.first().str.contains(rf'\n\n|\n(?:[ \t\r{gap}]|""|" )[ \t\r"{gap}]*\n').alias("blank")
    has_blank_rows = False
    try:
        for chunk in _chunks(layout):
            matches, has_blank = (
                pl.Series([chunk], dtype=pl.Binary).cast(pl.String).to_frame().select(rows, blank).row(0)
            )
            if not matches:
                return None
            has_blank_rows |= has_blank
    except (pl.exceptions.ComputeError, pl.exceptions.InvalidOperationError):
        return None  # Not UTF-8, or too many columns for one pattern.
    return "with-blank-rows" if has_blank_rows else "exact"


def field_pattern(notation: Notation, delimiter: str) -> str:
    if notation is TEXT:
        return rf'"[^"]*(?:""[^"]*)*"|[^"\r\n\x{ord(delimiter):02x}]*'
    return f'(?:{notation.pattern})?|"(?:{notation.pattern})?"'


def begins_plainly(layout: CsvLayout) -> bool:
    """Whether Polars counts the lines above the rows as Python does, and takes the file for text."""
    with layout.path.open("rb") as stream:
        start = stream.read(2)
        stream.seek(0)
        lines = (stream.readline(_CHUNK_BYTES) for _ in range(max(layout.skip, 1)))
        return start != b"x^" and not any(map(_LONE_CR.search, lines))  # `x^` begins a zlib stream.


def _chunks(layout: CsvLayout) -> Iterator[bytes]:
    """Whole rows, between two line feeds."""
    with layout.path.open("rb") as stream:
        if stream.read(3) != codecs.BOM_UTF8:
            stream.seek(0)
        next(islice(stream, layout.skip, layout.skip), None)
        while chunk := stream.read(_CHUNK_BYTES):
            parts = [b"\n", chunk, stream.readline(_CHUNK_BYTES)]
            quotes = sum(part.count(b'"') for part in parts if b'"' in part)
            while quotes % 2 and len(parts) < 10_000 and (line := stream.readline(_CHUNK_BYTES)):
                parts.append(line)
                quotes += line.count(b'"')
            is_last = not stream.peek(1) and not (parts[-1] or chunk).endswith(b"\n")
            yield b"".join([*parts, b"\n" * is_last])
