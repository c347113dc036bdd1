"""Finds the column names among the titles and comments above a table, and the labels below them."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from spade_blocks.tables.delimited.records import Record
from spade_blocks.tables.delimited.shape import COMMENT, YEAR, Shape, cell_kind, is_prose, is_value
from spade_blocks.tables.options import ReadOptions

_MOST_LABEL_ROWS = 3
_UNIT = re.compile(r"[(\[].*[)\]]|[%$€£]|.{0,3}[°µ²³].{0,4}|[kcm]?[gml](?:/\w+)?|ha|ft|pp[mb]|(?i:units?)")
_RULE = re.compile(r"[-=\u2013]+")


def header_index(records: Sequence[Record], shape: Shape, options: ReadOptions) -> int:
    """Where the names stand or, if there are none, the first row."""
    if options.skip is not None:
        return 0
    if options.has_header is False:
        return next((index for index, each in enumerate(records) if not _is_title(each, shape, options)), 0)
    start = _after_other_table(records, shape) or (_after_details(records, shape) if options.tidies else 0)
    end = next((index for index in range(start, len(records)) if _begins_table(records[index], shape)), start)
    if not shape.kinds:
        return end
    above = [index for index in range(start, end) if _may_be_names(records[index], shape)]
    if above:
        return min(above, key=lambda index: _flaws(records[index], shape))
    rows = (index for index in range(start, end) if shape.is_data(records[index]) and records[index].filled > 2)
    return next(rows, end)


def is_headerless(first: Record, shape: Shape) -> bool:
    """Whether the first row is plainly data. Years, and numbers that rise along the row, are often names."""
    cells = list(shape.typed_cells(first).values())
    if not shape.is_data(first) or first.filled < shape.filled or all(map(YEAR.fullmatch, cells)):
        return False
    try:
        numbers = list(map(float, cells))
    except ValueError:
        return True
    is_series = all(a < b for a, b in pairwise(numbers)) or all(a > b for a, b in pairwise(numbers))
    # Any two numbers rise or fall.
    is_too_short = len(numbers) < (2 if all(map(str.isdecimal, cells)) else 3)
    return is_too_short or not is_series or any(row.fields == first.fields for row in shape.rows if row is not first)


def label_rows(header: Record, below: Sequence[Record], shape: Shape, options: ReadOptions) -> list[Record]:
    """The rows of units or descriptions under the names."""
    exempt = {*(options.missing or ())}
    as_text = {each.column for each in options.types if each.type == "text"}
    typed = [index for index in shape.kinds if index >= len(header.cells) or header.cells[index] not in as_text]

    def is_labels(record: Record) -> bool:
        if all(map(_RULE.fullmatch, filter(None, record.cells))) and (shape.width > 1 or len(record.cells[0]) > 1):
            return True
        words = [cell for index, cell in shape.typed_cells(record).items() if index in typed and cell not in exempt]
        rest = [each for each in below if each.line > record.line]
        if not words or not shape.is_words(record) or not rest or _recurs(record, rest):
            return False
        follows_labels = record is not below[0] and (len(words) > 1 or not record.cells[0])
        return (
            follows_labels
            or len(set(words)) > 1
            or bool(_UNIT.fullmatch(words[0]))
            or _differs_in_text(record, header, shape)
        )

    return list(takewhile(is_labels, below[:_MOST_LABEL_ROWS]))


def joined_names(upper: Record, lower: Record) -> list[str] | None:
    """For a header of two rows, such as `Height,,Weight,` above `min,max,min,max`. None if the lower names suffice."""
    names = lower.cells
    if len(upper.fields) != len(names) or upper.last_line + 1 != lower.line or upper.extent < 2:
        return None
    has_gaps = any(heading and not name for heading, name in zip(upper.cells, names, strict=True))
    if not has_gaps and len(set(filter(None, names))) == lower.filled:
        return None
    joined, heading = [], ""
    for above, name in zip(upper.cells, names, strict=True):
        heading = above or (heading if name else "")
        joined.append(f"{heading} {name}".strip())
        heading = heading if name else ""
    return joined


def _is_title(record: Record, shape: Shape, options: ReadOptions) -> bool:
    if len(record.fields) != shape.width:
        return bool(COMMENT.match(record.text)) or not shape.is_data(record)
    return options.tidies and record.extent == 1 < shape.filled and not shape.is_data(record)


def _after_other_table(records: Sequence[Record], shape: Shape) -> int:
    """Skips a small table of another width, as of a station's place, if a blank line and names follow it."""
    index = records.index(shape.rows[0])
    is_apart = index > 1 and _follows_blank(records, index)
    return index if is_apart and shape.is_words(records[index]) and not shape.is_words(records[index - 1]) else 0


def _after_details(records: Sequence[Record], shape: Shape) -> int:
    """Skips details such as `Latitude,44.8`, which look like rows, if a blank line and names follow them."""
    starts = (
        index
        for index in range(1, min(len(records) - 1, 100))
        if _follows_blank(records, index)
        and records[index].filled >= max(shape.filled, 2)
        and shape.is_words(records[index])
        and not any(is_value(record.cells[0]) for record in records[:index])
        and len({record.cells[0] for record in records[:index]}) == index
        and shape.is_data(records[index + 1])
        and records[index - 1].filled <= 2
        and records[index].cells != records[0].cells
    )
    return next(starts, 0) if shape.width <= 3 else 0


def _follows_blank(records: Sequence[Record], index: int) -> bool:
    return records[index].line > records[index - 1].last_line + 1


def _begins_table(record: Record, shape: Shape) -> bool:
    """Whether it is a full row of values or, in a table of nothing but text, the names."""
    if shape.width == 1:
        return not record.text.startswith("# ")
    if COMMENT.match(record.text) and (is_prose(record) or len(record.fields) != shape.width):
        return False
    if shape.kinds:
        return record.filled >= shape.filled and _fits(record, shape) and shape.is_data(record)
    is_sentence = is_prose(record) and not is_prose(shape.rows[-1])
    return _fits(record, shape) and not is_sentence and _named(record) >= max(min(shape.filled, 2), shape.filled / 2)


def _may_be_names(record: Record, shape: Shape) -> bool:
    if shape.is_data(record) and (record.filled < 3 or len(record.fields) != shape.width):
        return record.line == 1 and record.extent == shape.width == len(record.fields)
    if not _fits(record, shape):
        return record.filled >= max(2, shape.filled / 2) and not COMMENT.match(record.text)
    return _named(record) >= min(max(2, shape.filled / 2), shape.width) or shape.filled == record.filled


def _flaws(record: Record, shape: Shape) -> tuple[int, ...]:
    """The first of the rows with the fewest is the header."""
    is_short = len(record.fields) < shape.width - 1 or (len(record.fields) < shape.width and is_prose(record))
    is_sentence = is_prose(record) and not is_prose(shape.rows[-1])
    is_comment = bool(COMMENT.match(record.text))
    is_long = record.extent > (2 if len(record.fields) in shape.widths else 1) * shape.width
    # A logger's line about itself has a serial number among its words.
    is_number = [cell.isdecimal() for cell in shape.typed_cells(record).values() if not is_value(cell) or len(cell) > 3]
    is_mixed = any(is_number) and not all(is_number) and not any(map(YEAR.fullmatch, record.cells))
    is_wordy = is_sentence and not shape.is_words(record)
    return is_short or is_long, is_comment, is_wordy or is_mixed, -_named(record), is_sentence


def _fits(record: Record, shape: Shape) -> bool:
    return len(record.fields) >= shape.width >= record.extent or len(record.fields) in shape.widths - {1, 2}


def _named(record: Record) -> int:
    """pandas and R leave the first column, their row names, unnamed."""
    return record.filled + (not record.fields[0].strip() and len(record.fields) > 1 and bool(record.fields[1].strip()))


def _recurs(record: Record, rest: Sequence[Record]) -> bool:
    """Whether one of its cells is also a value further down."""
    cells = [(index, cell) for index, cell in enumerate(record.cells) if cell_kind(cell)]
    rows = [row.cells for row in rest[:100] if row.fields != record.fields or row is rest[0]]
    return any(row[index : index + 1] == [cell] for row in rows for index, cell in cells)


def _differs_in_text(record: Record, header: Record, shape: Shape) -> bool:
    """Whether the columns of text show too that this is no row. One word among numbers may be a value."""
    texts = {index: cell for index, cell in enumerate(record.cells[: shape.width]) if index not in shape.kinds}
    if texts and not any(texts.values()):
        return True
    for index, cell in texts.items():
        has_digits = [bool(re.search(r"\d", each)) for each in (cell, *(row[index] for row in shape.typical[:-1]))]
        if cell and (
            _UNIT.fullmatch(cell) or cell.lower() in [name.lower() for name in header.cells[index : index + 1]]
        ):
            return True
        if cell and len(has_digits) > 1 and not has_digits[0] and all(has_digits[1:]):
            return True
    return False
