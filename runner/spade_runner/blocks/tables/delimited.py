"""CSV and TSV into typed tables: the right table, or a message that says what is in the way.

The first rows suggest a kind for each column. One regular expression then confirms that every line of the file is a
sound row of those kinds, after which Polars parses it directly. Only a file that fails this is examined closely.
"""

import codecs
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from spade_runner.blocks.errors import BlockError, counted, listed, quoted, warn
from spade_runner.blocks.tables.doubts import doubt_of_column, doubts_of_file
from spade_runner.blocks.tables.kinds import BOOLEAN, TEXT, VOID, Kind, candidates
from spade_runner.blocks.tables.layout import Layout, check_rows, read_layout


def scan_delimited(path: Path, label: str, delimiter: str, has_header: bool) -> pl.LazyFrame:
    layout = read_layout(path, label, delimiter, has_header)
    options = _options(layout)
    kinds = [fitting[0] for fitting in options]
    if not layout.is_padded and (blanks := _blanks_if_sound(layout, kinds)) is not None:
        frame = _scan(layout, kinds)
    else:
        frame, kinds, blanks = _examine(layout, options)
    if blanks:
        warn(f"skipped {counted(blanks, 'blank row')} of {label}")
        frame = frame.filter(~_is_blank(kinds))
    names = _names(layout, kinds)
    for doubt in doubts_of_file(layout):
        warn(doubt)
    for index, name in names.items():
        if column_doubt := doubt_of_column(layout, index, kinds[index], frame.select(pl.nth(index))):
            warn(f"column {quoted(name)} of {label} {column_doubt}")
    return frame.select(pl.nth(index).alias(name) for index, name in names.items())


def glance_at_delimited(path: Path, delimiter: str) -> tuple[dict[str, pl.DataType], list[list[str]], int]:
    """Columns and first rows from the start of the file alone, and the number of rows."""
    layout = read_layout(path, path.name, delimiter, has_header=True)
    dtypes = [fitting[0].dtype for fitting in _options(layout)]
    rows = _scan(layout, [TEXT] * layout.width).select(pl.len()).collect().item()
    return dict(zip(_distinct(layout.first.fields), dtypes, strict=True)), layout.sample, rows


def _options(layout: Layout) -> list[list[Kind]]:
    return [candidates(layout.column_sample(index)) for index in range(layout.width)]


def _blanks_if_sound(layout: Layout, kinds: Sequence[Kind]) -> int | None:
    """How many rows are blank, if every other line is a whole row of these kinds."""
    if layout.line_end != "\n" or re.match(r"[\w.+-]", layout.delimiter):
        return None
    delimiter = rf"\x{ord(layout.delimiter):02x}"
    text = rf'"(?:[^"\x00]|"")*"|[^"\r\x00{delimiter}]*'
    fields = (text if kind is TEXT else f'(?:{kind.pattern})?|"(?:{kind.pattern})?"' for kind in kinds)
    row = delimiter.join(f"(?:{field})" for field in fields)
    is_sound = pl.first().str.contains(f"^(?:{row})?$")
    is_blank = pl.first().str.contains(f'^(?:"")?(?:{delimiter}(?:"")?)*$')
    try:
        lines = pl.scan_lines(_source(layout), glob=False).slice(layout.skip)
        all_sound, blanks = lines.select(sound=is_sound.all(), blanks=is_blank.sum()).collect().row(0)
    except pl.exceptions.ComputeError:
        return None  # Not UTF-8, or too many columns for one pattern.
    return int(blanks) if all_sound else None


def _examine(layout: Layout, options: list[list[Kind]]) -> tuple[pl.LazyFrame, list[Kind], int]:
    """Reads every value as text, and gives each column the first of its options that all of them fit."""
    as_text = [TEXT] * layout.width
    if _blanks_if_sound(layout, as_text) is None:
        layout = check_rows(layout)
    frame = _scan(layout, as_text)
    tests = {
        (index, kind): pl.nth(index).str.contains(rf"^\s*(?:{kind.pattern})?\s*$").all()
        for index, kinds in enumerate(options)
        for kind in kinds[:-1]
    }
    questions = (test.alias(str(number)) for number, test in enumerate(tests.values()))
    blanks, *answers = frame.select(_is_blank(as_text).sum().alias("blanks"), *questions).collect().row(0)
    fits = dict(zip(tests, answers, strict=True))
    kinds = [next(kind for kind in kinds if fits.get((index, kind), True)) for index, kinds in enumerate(options)]
    return frame.select(_typed(pl.nth(index), kind, layout) for index, kind in enumerate(kinds)), kinds, blanks


def _is_blank(kinds: Sequence[Kind]) -> pl.Expr:
    return pl.all_horizontal(
        pl.nth(index).str.strip_chars().fill_null("") == "" if kind.dtype == pl.String else pl.nth(index).is_null()
        for index, kind in enumerate(kinds)
    )


def _typed(column: pl.Expr, kind: Kind, layout: Layout) -> pl.Expr:
    if kind.dtype == pl.String and not layout.is_padded:
        return column
    trimmed = column.str.strip_chars()
    value = pl.when(trimmed != "").then(trimmed)
    return value.str.to_lowercase() == "true" if kind is BOOLEAN else value.cast(kind.dtype)


def _scan(layout: Layout, kinds: Sequence[Kind]) -> pl.LazyFrame:
    # Polars uses these names in its errors, whatever the columns are renamed to later.
    header = layout.first.fields if layout.has_header else [""] * layout.width
    names = _distinct([field.strip() or f"column_{number}" for number, field in enumerate(header, 1)])
    return pl.scan_csv(
        _source(layout),
        glob=False,
        separator=layout.delimiter,
        eol_char=layout.line_end,
        quote_char='"' if layout.uses_quotes else None,
        has_header=False,
        skip_rows=layout.skip,
        schema={name: kind.dtype for name, kind in zip(names, kinds, strict=True)},
        raise_if_empty=False,
        # Only blank rows can still have the wrong number of fields.
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
    )


def _source(layout: Layout) -> Path | bytes:
    # Polars takes a file that begins `x^` for a zlib stream.
    return codecs.BOM_UTF8 + layout.path.read_bytes() if layout.first.text.startswith("x^") else layout.path


def _names(layout: Layout, kinds: Sequence[Kind]) -> dict[int, str]:
    """The columns to keep, by position: all but those that have neither a name nor a value."""
    if not layout.has_header:
        return {index: f"column_{index + 1}" for index in range(layout.width)}
    header = {
        index: field.strip()
        for index, field in enumerate(layout.first.fields)
        if field.strip() or kinds[index] is not VOID
    }
    # pandas and R leave the first column, their row names, unnamed.
    if unnamed := [index for index, name in header.items() if index and not name]:
        raise BlockError(
            f"column {unnamed[0] + 1} of {layout.label} has no name on line {layout.first.line}; if that line is a "
            "title, delete the lines above the column names; otherwise name the column"
        )
    written = [name or "column_1" for name in header.values()]
    names = _distinct(written)
    if renamed := [new for old, new in zip(written, names, strict=True) if old != new]:
        warn(f"{layout.label} repeats column names, so the later ones became {listed(renamed)}")
    return dict(zip(header, names, strict=True))


def _distinct(names: Sequence[str]) -> list[str]:
    taken, repeats, distinct = set(names), Counter[str](), dict[str, None]()
    for name in names:
        candidate = name
        while candidate in distinct or (candidate != name and candidate in taken):
            candidate = f"{name}_duplicated_{repeats[name]}"
            repeats[name] += 1
        distinct[candidate] = None
    return list(distinct)
