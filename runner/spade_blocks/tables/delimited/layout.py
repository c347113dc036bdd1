"""Where in a delimited file its names and its rows stand, as its first lines show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from spade_blocks.findings import ArgFix, BlockError, Finding, setting
from spade_blocks.tables.delimited.dialects import SAMPLE_ROWS, delimiter_warnings, read_head
from spade_blocks.tables.delimited.header import header_index, is_headerless, joined_names, label_rows
from spade_blocks.tables.delimited.records import Dialect, Record
from spade_blocks.tables.delimited.shape import Shape
from spade_blocks.tables.model import TableFile
from spade_blocks.tables.options import ReadOptions
from spade_blocks.wording import counted, quoted

HEADER_FIXES = (setting("has_header", False), setting("has_header", True))


@dataclass(frozen=True)
class CsvLayout:
    path: Path
    label: str
    dialect: Dialect
    shape: Shape
    first: Record
    """The header or, if there is none, the first row."""
    has_header: bool
    names: list[str]
    """One for each column, and empty for one that has none."""
    skip: int
    """How many lines precede the rows."""
    sample: list[Record]
    """The first rows."""
    warnings: list[Finding]

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def is_padded(self) -> bool:
        """Whether spaces set the fields apart, as in `a, b, c`, and so are no part of the values."""
        names = self.first.fields
        is_spaced = all(n.startswith(" ") for n in names[1:]) or all(n.endswith(" ") for n in names[:-1])
        return len(names) > 1 and (is_spaced or self.first.text.count(f'{self.dialect.delimiter} "') == len(names) - 1)

    @cached_property
    def column_samples(self) -> list[Sequence[str]]:
        rows = [record.cells for record in self.sample if len(record.fields) == self.width]
        return list(zip(*rows, strict=True)) or [()] * self.width


def read_layout(file: TableFile, options: ReadOptions) -> CsvLayout:
    head = read_head(file, options)
    shape = Shape(head.records)
    at = header_index(head.records, shape, options)
    above, first, below = head.records[:at], head.records[at], head.records[at + 1 :]
    warnings, skip_fixes = [], _skip_fixes(above, first)
    has_header = options.has_header is not False
    if options.tidies and options.has_header is None and is_headerless(first, shape):
        message = f"{file.label} has no column names, since line {first.line} looks like data"
        message += "; if it holds the names, set `has_header: true`"
        warnings.append(Finding("assumed-header", message, fixes=HEADER_FIXES))
        has_header = False
    if has_header:
        labels = label_rows(first, below, shape, options) if options.tidies else []
        names, skip, below = first.cells, (labels or [first])[-1].last_line, below[len(labels) :]
        if options.tidies and above and (joined := joined_names(above[-1], first)):
            warnings.append(_joining(above.pop(), first, joined, file.label, skip_fixes))
            names, skip_fixes = joined, ()  # No `skip` keeps the joined names.
        names = _widened(names, first, below, shape, file.label, options)
        warnings += _label_warnings(labels, shape, file.label)
    else:
        below, skip = [first, *below], first.line - 1
        names = [""] * max(
            len(record.fields) for record in (below if options.tidies else [first]) if _is_row(record, shape, first)
        )
    of_skipping = _skipping(above, file.label, options, skip_fixes)
    warnings[:0] = [*delimiter_warnings(head, len(names), file.label, options), *of_skipping]
    return CsvLayout(
        file.path, file.label, head.dialect, shape, first, has_header, names, skip, below[:SAMPLE_ROWS], warnings
    )


def lines_of(records: Sequence[Record], label: str) -> str:
    """Such as `lines 1 to 3 of a.csv ("Table 1" and so on)`."""
    first, last = records[0], records[-1]
    text = quoted(", ".join(filter(None, first.cells)))
    if first is last:
        return f"line {first.line} of {label} ({text})"
    return f"lines {first.line} to {last.last_line} of {label} ({text} and so on)"


def _is_row(record: Record, shape: Shape, first: Record) -> bool:
    return record is first or len(record.fields) == shape.width or shape.is_data(record)


def _widened(
    names: list[str], header: Record, rows: Sequence[Record], shape: Shape, label: str, options: ReadOptions
) -> list[str]:
    """For a header with fewer fields than the rows."""
    lacking = [""] * (shape.width - len(names))
    wide = [row for row in rows if len(row.fields) == shape.width and row.extent > len(names)]
    if not lacking or not wide:
        return names + lacking
    if len(lacking) == 1 and len(wide) == len(rows) and _has_row_names(rows, shape):
        return lacking + names
    if options.tidies and not any(len(row.fields) == len(names) for row in rows):
        return names + lacking
    if any(len(row.fields) == len(names) for row in rows):
        return names
    raise BlockError(
        "unreadable-table",
        f"line {wide[0].line} of {label} has {counted(shape.width, 'field')} but line {header.line} has "
        f"{len(names)}; read it with table.read, which keeps columns that have no name",
    )


def _has_row_names(rows: Sequence[Record], shape: Shape) -> bool:
    """R writes them in quotes, and gives them no field in the header."""
    is_distinct = len({row.fields[0] for row in rows}) == len(rows)
    return is_distinct and (
        all(row.text.startswith('"') for row in rows) or ("," not in rows[0].text and 0 not in shape.kinds)
    )


def _skip_fixes(above: Sequence[Record], first: Record) -> tuple[ArgFix, ...]:
    """None if a record has several lines, since in a sheet `skip` would count it as one."""
    return (setting("skip", first.line - 1),) if all(each.line == each.last_line for each in above) else ()


def _skipping(
    above: Sequence[Record], label: str, options: ReadOptions, fixes: tuple[ArgFix, ...]
) -> Iterator[Finding]:
    if above:
        message = f"skipped {lines_of(above, label)}, above the table; if that is wrong, {options.remedy('skip')}"
        yield Finding("skipped-lines", message, fixes=fixes)


def _label_warnings(labels: Sequence[Record], shape: Shape, label: str) -> Iterator[Finding]:
    if labels:
        message = f"skipped {lines_of(labels, label)}, as labels or units"
        if words := list(shape.typed_cells(labels[0]).values()):
            message += "; if it is data, make its columns text in `types`, or add its words, such as "
            message += f"{quoted(words[0])}, to `missing`"
        yield Finding("label-rows", message)


def _joining(upper: Record, lower: Record, names: Sequence[str], label: str, fixes: tuple[ArgFix, ...]) -> Finding:
    message = f"lines {upper.line} and {lower.line} of {label} were joined into names such as "
    message += f"{quoted(max(names, key=len))}; to keep only the lower, set `skip`"
    return Finding("joined-header", message, fixes=fixes)
