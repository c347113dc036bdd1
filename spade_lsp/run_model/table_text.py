"""A table's preview as aligned text, for the terminal, for hovers and for editors that cannot open the file."""

from itertools import accumulate
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from spade_blocks.wording import counted
from spade_lsp.run_model.wording import printable
from spade_runner.events import TablePreview

_GAP = "  "
_NUMERIC_TYPES = ("Int", "UInt", "Float", "Decimal")


class TableText(NamedTuple):
    lines: list[str]
    """The names, the types, a rule, and the first rows."""
    columns_shown: int
    omitted: str
    """Such as `4 more rows and 2 more columns`, or empty."""


def table_text(
    table: TablePreview,
    *,
    cell_width: int | None = None,
    most_columns: int | None = None,
    line_width: int | None = None,
    align_numbers: bool = False,
) -> TableText:
    """Takes as many whole columns as fit the line, since squeezing all of them in would leave none readable."""
    columns = [
        _column([name, dtype, *(row[index] for row in table.head)], cell_width, align_numbers)
        for index, (name, dtype) in enumerate(table.columns[:most_columns])
    ]
    if line_width is not None:
        ends = accumulate(cell_len(column[0] + _GAP) for column in columns)
        columns = columns[: max(1, sum(end <= line_width + len(_GAP) for end in ends))]
    omitted = {"row": table.rows - len(table.head), "column": len(table.columns) - len(columns)}
    return TableText(
        [_GAP.join(row).rstrip() for row in zip(*columns, strict=True)],
        len(columns),
        " and ".join(counted(count, f"more {noun}") for noun, count in omitted.items() if count > 0),
    )


def _column(texts: list[str], most_width: int | None, align_numbers: bool) -> list[str]:
    """From its name, its type and its values to cells of one width."""
    cells = [_shortened(printable(text.replace("\n", " ")), most_width) for text in texts]
    width = max(map(cell_len, cells))
    is_right_aligned = align_numbers and texts[1].startswith(_NUMERIC_TYPES)
    padded = [
        " " * (width - cell_len(cell)) + cell if is_right_aligned else set_cell_size(cell, width) for cell in cells
    ]
    return [*padded[:2], "─" * width, *padded[2:]]


def _shortened(text: str, width: int | None) -> str:
    return text if width is None or cell_len(text) <= width else set_cell_size(text, width - 1) + "…"
