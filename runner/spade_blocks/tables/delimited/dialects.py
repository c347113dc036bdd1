"""Finds the delimiter: the one that splits the most lines into rows of one width."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from spade_blocks.args.scalars import delimiter_fix
from spade_blocks.args.text import ArgText, location_of
from spade_blocks.findings import ArgFix, ArgLocation, BlockError, Finding
from spade_blocks.tables.delimited.records import Dialect, Record, read_records
from spade_blocks.tables.delimited.shape import COMMENT, Shape, is_prose, is_value
from spade_blocks.tables.model import TableFile
from spade_blocks.tables.options import ReadOptions
from spade_blocks.wording import quoted

SAMPLE_ROWS = 100
_SEARCHED_ROWS = 1000
_USUAL_DELIMITERS = "\t;|,"
_SEP_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*\s*', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_COMMA_OUTSIDE_A_NUMBER = re.compile(r"(?<!\d),|,(?!\d)")


class Head(NamedTuple):
    dialect: Dialect
    records: list[Record]
    """The first that are not blank."""
    may_be_aligned: bool = False
    """Whether spaces would split its one column into a table."""


def read_head(file: TableFile, options: ReadOptions) -> Head:
    """If the first hundred rows are not alike, it has more, since the table may begin after them."""
    skip, delimiter = options.skip or 0, options.delimiter
    with file.path.open(encoding="utf-8-sig", newline="") as stream:
        first = next(islice(stream, skip, None), "")
    if "\0" in first:
        raise UnicodeError
    if (stated := _SEP_LINE.fullmatch(first)) and stated[1].isascii():
        skip, delimiter = skip + 1, delimiter or stated[1]
    usual = "\t" if file.path.suffix.lower() == ".tsv" else ","
    present = [each for each in _USUAL_DELIMITERS if each in _QUOTED.sub("", first)]
    head = _head(file.path, Dialect(delimiter or (present[0] if len(present) == 1 else usual)), skip, SAMPLE_ROWS)
    if not head.records:
        raise _emptiness(file.label, options)
    # Spade's blocks go by the extension if that gives a table.
    if _is_regular(head) and (delimiter or len(present) == 1 or not options.tidies):
        return head
    if delimiter is None:
        return _sniff(file.path, usual, skip, at_spaces=options.tidies)
    head = _head(file.path, Dialect(delimiter), skip)
    if delimiter == " " and not _is_regular(head):
        return _head(file.path, Dialect(" ", is_aligned=True), skip)
    _require_delimiter(head, file, skip, options)
    return head


def delimiter_warnings(head: Head, width: int, label: str, options: ReadOptions) -> Iterator[Finding]:
    """For a file that another delimiter would split too."""
    records, delimiter = head.records[:SAMPLE_ROWS], head.dialect.delimiter
    if head.dialect.is_aligned and options.delimiter is None:
        yield Finding(
            "assumed-delimiter", f"{label} was split at spaces; if it has one column, {options.remedy('delimiter')}"
        )
    if head.may_be_aligned:
        message = f"{label} was read as one column; if spaces set its columns apart, read it with table.read"
        yield Finding("wrong-delimiter", message)
        return
    bare = [_QUOTED.sub("", record.text) for record in (records if width == 1 and len(records) > 2 else records[:1])]
    for other in _USUAL_DELIMITERS.replace(delimiter, ""):
        if other not in "".join(bare) or (width > 1 and other == ","):
            continue
        if 2 * sum(other in _QUOTED.sub("", record.text) for record in records) > len(records):
            how = "read as one column" if width == 1 else f"split at {quoted(delimiter)}"
            remedy = "set `delimiter`" if options.delimiter else options.remedy("delimiter")
            message = f"{label} was {how}, though most rows hold {quoted(other)}; if that is its delimiter, {remedy}"
            yield Finding("wrong-delimiter", message, location_of(delimiter), None, _fixes(delimiter, other))
            return


def _head(path: Path, dialect: Dialect, skip: int, rows: int = _SEARCHED_ROWS) -> Head:
    records = (record for record in read_records(path, dialect, skip) if not record.is_blank)
    return Head(dialect, list(islice(records, rows)))


def _is_regular(head: Head) -> bool:
    first, last = head.records[0], head.records[-1]
    may_be_notes = (
        COMMENT.match(last.text) or last.filled < 2 or (is_prose(last) and not any(map(is_value, last.cells)))
    )
    return (
        len(first.fields) > 1
        and all(len(record.fields) == len(first.fields) for record in head.records)
        and not (may_be_notes and len(head.records) == SAMPLE_ROWS)
    )


def _sniff(path: Path, usual: str, skip: int, *, at_spaces: bool) -> Head:
    plain = _head(path, Dialect(usual), skip)
    text = "".join(record.text for record in plain.records)
    heads = [plain if each == usual else _head(path, Dialect(each), skip) for each in _USUAL_DELIMITERS if each in text]
    if tables := [head for head in heads if _is_table(head)]:
        return max(tables, key=_merit)
    is_aligned = _is_aligned_table(aligned := _head(path, Dialect(" ", is_aligned=True), skip))
    if is_aligned and at_spaces:
        return aligned
    if any(len(record.fields) > 1 for record in plain.records):
        plain = _head(path, Dialect(next((each for each in _USUAL_DELIMITERS if each not in text), usual)), skip)
    return plain._replace(may_be_aligned=is_aligned)


def _is_table(head: Head) -> bool:
    """A column of `Smith, Ann` or of `1,5` is no table with its name for a title."""
    split = [record for record in head.records if len(record.fields) > 1]
    if not split or split[0] is head.records[0]:
        return len(split) >= min(len(head.records), 2) and bool(split)
    shape, first = Shape(head.records), head.records[0]
    has_one_line_above = split[0].line == first.last_line + 1 and not COMMENT.match(first.text)
    if len(shape.rows) < 2 or 2 * len(split) < sum(record.line >= split[0].line for record in head.records):
        return False
    if not has_one_line_above or any(map(shape.is_words, shape.rows[:2])):
        return True
    is_everywhere = len(shape.rows) + 1 == len(head.records) and not is_prose(split[0])
    return is_everywhere and (shape.width > 2 or not shape.kinds) and not _splits_numbers(head)


def _is_aligned_table(head: Head) -> bool:
    """Spaces are also found in any text, so there must be columns of numbers, and rows that are all alike."""
    if not head.records:
        return False
    shape = Shape(head.records)
    below = [record for record in head.records if record.line >= shape.rows[0].line and not COMMENT.match(record.text)]
    is_even = len(shape.rows) > 1 and len(shape.rows) >= 0.9 * len(below)
    is_named = shape.is_words(shape.rows[0]) and (shape.width > 2 or len(shape.kinds) == 2)
    is_one_name = len(head.records[0].fields) < shape.width - 1 and head.records[1] is shape.rows[0] and not is_named
    is_numeric = list(shape.kinds.values()).count("number") > 1 and len(head.records[0].fields) > 1
    return is_even and shape.width > 1 and not is_one_name and (is_named or is_numeric)


def _merit(head: Head) -> tuple[int, bool, int]:
    shape = Shape(head.records)
    rows = [row for row in shape.rows if not COMMENT.match(row.text) and not row.has_stray_quote]
    return (
        sum(not is_prose(row) or any(map(is_value, row.cells)) for row in rows),
        not _splits_numbers(head),
        shape.width,
    )


def _splits_numbers(head: Head) -> bool:
    """Whether all its delimiters may be decimal commas."""
    return head.dialect.delimiter == "," and not any(_COMMA_OUTSIDE_A_NUMBER.search(each.text) for each in head.records)


def _require_delimiter(head: Head, file: TableFile, skip: int, options: ReadOptions) -> None:
    """Raises if the given delimiter makes no table of the file, and another does."""
    delimiter, is_one_column = head.dialect.delimiter, all(len(record.fields) == 1 for record in head.records)
    if options.tidies and is_one_column and not any(record.has_stray_quote for record in head.records):
        return
    if not (found := _sniff(file.path, delimiter, skip, at_spaces=False)).records or not _is_table(found):
        return
    other = found.dialect.delimiter
    if other == delimiter or (_is_table(head) and _merit(head)[0] >= _merit(found)[0]):
        return
    if not is_one_column or len(found.records[0].fields) > 1:
        message = f"{file.label} has {quoted(other)} between its fields, not {quoted(delimiter)}; set `delimiter: "
        fixes = _fixes(delimiter, other)
        raise BlockError("wrong-delimiter", f"{message}{quoted(other)}`", location_of(delimiter), fixes=fixes)


def _fixes(delimiter: str, other: str) -> tuple[ArgFix, ...]:
    return (delimiter_fix(delimiter, other),) if isinstance(delimiter, ArgText) else ()


def _emptiness(label: str, options: ReadOptions) -> BlockError:
    if not options.skip:
        return BlockError("unreadable-table", f"{label} is empty")
    message = f"{label} has nothing after line {options.skip}; lower `skip`"
    return BlockError("unreadable-table", message, ArgLocation("skip"))
