"""What the rows of a table look like, by which they are told from the titles, names and notes around them."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from statistics import median_low
from typing import Literal

from spade_blocks.tables.delimited.records import Record
from spade_blocks.tables.inference.notations import is_missing

CellKind = Literal["number", "date", "word"]

YEAR = re.compile(r"(?:1[6-9]|2[01])[0-9]{2}")
COMMENT = re.compile(r'"?(?:#(?!"?[,;\t|]"?\w)|//\s)')  # A first column may be called `#`.
_NUMBER = re.compile(r"[<>~]? ?[-+\u2212(]?[$€£]? ?[.,]?\d[\d.,'\s]*(?:[eE][-+]?\d+)? ?[%)€*-]?|-?[iI]nf")
_DATE = re.compile(r"\d{1,4}[-/.:](?:\d{1,2}|[A-Za-z]{3})(?:[-/.: T][-\d/.:+ TZ]*(?:[AP]M|UTC)?)?")
_TYPICAL_ROWS = 30


def cell_kind(cell: str) -> CellKind | None:
    if not cell or is_missing(cell):
        return None
    return "number" if _NUMBER.fullmatch(cell) else "date" if _DATE.fullmatch(cell) else "word"


def is_value(cell: str) -> bool:
    return cell_kind(cell) in ("number", "date")


def is_prose(record: Record) -> bool:
    """Whether its delimiters may be the commas of a sentence."""
    return len(record.fields) > 1 and all(field.startswith(" ") for field in record.fields[1:])


class Shape:
    """Of the table in these records, none of which is blank."""

    def __init__(self, records: Sequence[Record]) -> None:
        rows = [record for record in records if len(record.fields) > 1] or list(records)
        rows = _unless_too_few([row for row in rows if not COMMENT.match(row.text)], rows)
        rows = _unless_too_few([row for row in rows if not is_prose(row) or is_value(row.fields[1].strip())], rows)
        counts = Counter(len(row.fields) for row in rows)
        # Lines such as `Station,Bangor` may outnumber the rows of a small table, but they are narrower.
        self.width = max(counts, key=lambda width: ((counts[width] - 1) * width**2, counts[width]))
        self.widths = set(counts)
        self.rows = [row for row in rows if len(row.fields) == self.width]

    @cached_property
    def typical(self) -> list[list[str]]:
        """The cells of the last rows, which are the furthest from any title."""
        rows = [row.cells for row in self.rows[1:][::-1][: 2 * _TYPICAL_ROWS]]
        return ([cells for cells in rows if len(cells) - cells.count("") > 1] or rows)[:_TYPICAL_ROWS]

    @cached_property
    def filled(self) -> int:
        return median_low([len(cells) - cells.count("") for cells in self.typical] or [self.rows[0].filled])

    @cached_property
    def kinds(self) -> dict[int, CellKind]:
        """Of the columns that hold numbers or dates."""
        kinds: dict[int, CellKind] = {}
        for index, cells in enumerate(zip(*self.typical, strict=True)):
            counts = Counter(filter(None, map(cell_kind, cells)))
            kind: CellKind = "number" if counts["number"] >= counts["date"] else "date"
            if counts[kind] and 2 * counts[kind] >= counts.total():
                kinds[index] = kind
        return kinds

    def typed_cells(self, record: Record) -> dict[int, str]:
        """Those that stand in a column of numbers or dates, and are not missing."""
        cells = record.cells
        return {index: cells[index] for index in self.kinds if index < len(cells) and cell_kind(cells[index])}

    def is_data(self, record: Record) -> bool:
        cells = self.typed_cells(record)
        return bool(cells) and all(cell_kind(cell) == self.kinds[index] for index, cell in cells.items())

    def is_words(self, record: Record) -> bool:
        """Whether it has words where the rows have numbers or dates, as names and units do."""
        cells = self.typed_cells(record)
        return bool(cells) and not any(map(is_value, cells.values()))


def _unless_too_few(kept: list[Record], rows: list[Record]) -> list[Record]:
    return kept if len(kept) > 1 else rows
