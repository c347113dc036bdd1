"""Recognises a last row that holds totals or a note. It has as many fields as any other, so it may be data."""

import re

import polars as pl

from spade_blocks.findings import Finding
from spade_blocks.tables.delimited.footers import last_records
from spade_blocks.tables.delimited.layout import CsvLayout
from spade_blocks.tables.delimited.records import Record
from spade_blocks.tables.delimited.shape import cell_kind
from spade_blocks.tables.model import column_named
from spade_blocks.wording import quoted

# Not the French `Somme`, which is also a département.
_TOTALS = (
    "(?:grand )?total(?:s|e|es|t)?|totaal|totaux|sum|summe|summa|gesamt(?:summe|ergebnis)?|insgesamt|eindtotaal|i alt|"
    "razem|ogółem|celkem|összesen|yhteensä|toplam|итого|всего|合计|合計|总计|総計"
)
_LABEL = re.compile(rf"\W*(?:(?P<total>{_TOTALS})\b|sources?:|notes?:)", re.IGNORECASE)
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
    elif not (_stands_apart(last, layout) and _holds_a_sum(table)):
        return None
    return Finding("total-row", f"{subject}; if it is a total, leave it out with base.filter_rows")


def _stands_apart(last: Record, layout: CsvLayout) -> bool:
    """Whether it lacks the kind of value that all other rows begin with. Only then is the table added up."""
    kinds = {cell_kind(row.cells[0]) for row in layout.sample[:-1]}
    return len(kinds) == 1 and cell_kind(last.cells[0]) not in kinds


def _holds_a_sum(table: pl.LazyFrame) -> bool:
    if not (names := [name for name, dtype in table.collect_schema().items() if dtype.is_numeric()]):
        return False
    return any(table.select(_ends_with_its_sum(column_named(name).cast(pl.Float64)) for name in names).collect().row(0))


def _ends_with_its_sum(column: pl.Expr) -> pl.Expr:
    is_sum = (column.last() * 2).is_close(column.sum(), rel_tol=1e-6)
    return is_sum & (column.last() != 0) & ((column != 0).sum() > _FEWEST_ADDENDS)
