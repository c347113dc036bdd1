"""Recognises a last row that holds totals or a note. It has as many fields as any other, so it may be data."""

import re

import polars as pl

from spade_blocks.findings import Finding
from spade_blocks.tables.delimited.footers import last_records
from spade_blocks.tables.delimited.layout import CsvLayout
from spade_blocks.tables.delimited.records import Record
from spade_blocks.tables.delimited.shape import cell_kind
from spade_blocks.tables.inference.notations import TOTAL_LABEL
from spade_blocks.tables.model import column_named
from spade_blocks.wording import quoted

_LABEL = re.compile(rf"\W*(?:(?P<total>{TOTAL_LABEL.pattern})|sources?:|notes?:)", re.IGNORECASE)
_FEWEST_ADDENDS = 3


def last_row_warning(layout: CsvLayout, table: pl.LazyFrame) -> Finding | None:
    if len(records := list(last_records(layout))) < 2:
        return None
    last, *earlier = records
    subject = f"the last row of {layout.label}, {quoted(last.text)}, was read as data"
    if label := _LABEL.match(last.text):
        if any(label[0].strip('", ;\t') in row.text for row in [*earlier, *layout.sample[:-1]]):
            return None  # A category.
        if not label["total"]:
            return Finding("footer-row", f"{subject}; if it is a total or a note, read the file with table.read")
    elif not (_stands_apart(last, layout) and _holds_sums(table)):
        return None
    return Finding("total-row", f"{subject}; if it is a total, leave it out with base.filter_rows")


def _stands_apart(last: Record, layout: CsvLayout) -> bool:
    """Whether it begins with nothing, or with a word where all others have values. Only then is the table added up."""
    label, rows = last.cells[0], layout.sample[:-1]
    if not rows or len(last.fields) != layout.width or (label and not label[0].isalpha()):
        return False
    kinds = ("number", "date") if label else ("number", "date", "word")
    return any(all(cell_kind(row.cells[0]) == kind for row in rows) for kind in kinds)


def _holds_sums(table: pl.LazyFrame) -> bool:
    """One column can add up by chance, so it takes two if the row has that many numbers."""
    if not (names := [name for name, dtype in table.collect_schema().items() if dtype.is_numeric()]):
        return False
    checks = table.select(_ends_with_its_sum(column_named(name).cast(pl.Float64)) for name in names).collect()
    verdicts = [each for each in checks.row(0) if each is not None]
    return bool(verdicts) and sum(verdicts) >= min(2, len(verdicts))


def _ends_with_its_sum(column: pl.Expr) -> pl.Expr:
    """Null where too few numbers tell."""
    tells = (column.last() != 0) & ((column != 0).sum() > _FEWEST_ADDENDS)
    return pl.when(tells).then((column.last() * 2).is_close(column.sum(), rel_tol=1e-6))
