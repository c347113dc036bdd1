"""Tells the notes under a table from its last rows."""

import re
from collections.abc import Iterator, Sequence

from spade_blocks.tables.delimited.layout import CsvLayout
from spade_blocks.tables.delimited.records import Record, parse_records
from spade_blocks.tables.delimited.shape import cell_kind, is_prose, is_value

_NOTE = re.compile(r"(?i)(?:(?:data )?sources?|(?:foot)?notes?|quellen?|fuentes?|fonte) ?:|#\s|©|[*†]+ ?\w+ \w")
_SENTENCE = re.compile(r"(?:\S+ ){5}|(?:\S+ ){2,}\S+\.$")
_TAIL_BYTES = 4096


def may_be_note(record: Record, layout: CsvLayout) -> bool:
    """A note has a few words, and no values after them."""
    cells = record.cells
    if _NOTE.match(cells[0]):
        return record.filled <= 1 or len(cells) != layout.width or not layout.shape.is_data(record) or is_prose(record)
    if len(cells) != layout.width and is_prose(record) and not layout.is_padded:
        return True
    is_sparse = 2 * record.filled <= layout.width or (len(cells) < layout.width and record.filled == 1)
    return is_sparse and not any(map(is_value, cells[1:])) and "word" in map(cell_kind, cells)


def footer_start(last: Sequence[Record], layout: CsvLayout, follows_gap: Sequence[bool]) -> int:
    """Where the notes begin among the last records, each of which may be one."""
    if last and _are_scattered(last, layout):
        return 0
    starts = (index for index, record in enumerate(last) if _is_note(record, layout, follows_gap[index]))
    return next(starts, len(last))


def last_records(layout: CsvLayout) -> Iterator[Record]:
    """Those of the last lines that are not blank, last first. They have no numbers, and may be parts of a value."""
    with layout.path.open("rb") as stream:
        start = stream.seek(max(0, layout.path.stat().st_size - _TAIL_BYTES))
        lines = stream.read().decode(errors="replace").splitlines()[1 if start else layout.skip :]
    return (each for line in lines[:-21:-1] for each in parse_records([line], layout.dialect) if not each.is_blank)


def _are_scattered(last: Sequence[Record], layout: CsvLayout) -> bool:
    """Whether most stand in other columns than the first, which the rows all fill, and some among numbers."""
    indented = sum(not record.cells[0] for record in last)
    is_first_filled = all(row.cells[0] for row in layout.sample if row.line < last[0].line)
    return 2 * indented > len(last) and is_first_filled and any(map(layout.shape.is_words, last))


def _is_note(record: Record, layout: CsvLayout, follows_gap: bool) -> bool:
    first, shape = record.cells[0], layout.shape
    earlier = [row.cells[0] for row in layout.sample if row.line < record.line]
    if marker := _NOTE.match(first):
        return not any(cell.startswith(marker[0]) for cell in earlier)
    if len(record.fields) != layout.width and (len(record.fields) == 1 or is_prose(record)):
        return True
    if not earlier or record.filled >= shape.filled:
        return False
    is_sentence = _SENTENCE.match(first) is not None and len(first) > max(map(len, earlier))
    return follows_gap or is_sentence or (0 in shape.kinds and cell_kind(first) == "word")
