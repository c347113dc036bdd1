"""Writes the cells of a sheet as text from which the same values are read."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal

Cell = str | float | date | time | timedelta

_LARGEST_INTEGER = 9e18
_LONG_NUMBER = 1e15


def cell_texts(cells: Sequence[Sequence[Cell]], texts: Mapping[tuple[int, int], str], decimal: str) -> list[list[str]]:
    """`texts` stand in for the cells at those rows and columns."""
    # calamine gives a date for midnight, also among other times of day.
    timed = {column for row in cells for column, cell in enumerate(row) if isinstance(cell, datetime)}
    fractional = {column for row in cells for column, cell in enumerate(row) if _is_fraction(cell)}
    rows = [[_text(cell, decimal, at in timed, at in fractional) for at, cell in enumerate(row)] for row in cells]
    for (row, column), text in texts.items():
        if row < len(rows) and column < len(rows[row]) and (column not in fractional or text.startswith("0")):
            rows[row][column] = text
    return rows


def has_fractions(cells: Sequence[Sequence[Cell]]) -> bool:
    return any(_is_fraction(cell) for row in cells for cell in row)


def _is_fraction(cell: Cell) -> bool:
    """Or too large for an integer."""
    return isinstance(cell, float) and not (cell.is_integer() and abs(cell) < _LARGEST_INTEGER)


def _text(cell: Cell, decimal: str, has_time: bool, is_among_fractions: bool) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        # A long row of digits would be taken for an id, and make text of a column of fractions.
        is_whole = cell.is_integer() and (abs(cell) < _LONG_NUMBER or not is_among_fractions)
        return str(int(Decimal(repr(cell)))) if is_whole else repr(cell).replace(".", decimal)
    if isinstance(cell, timedelta):
        hours, rest = divmod(abs(cell), timedelta(hours=1))
        return f"{'-' if cell < timedelta() else ''}{hours:02}:{str(rest).partition(':')[2]}"
    if has_time and type(cell) is date:
        return f"{cell} 00:00:00"
    return str(cell)
