"""Writes the cells of a sheet as text from which the same values are read."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal

Cell = str | float | date | time | timedelta

_LARGEST_INTEGER = 9e18


def cell_texts(cells: Sequence[Sequence[Cell]], digits: Mapping[tuple[int, int], int], decimal: str) -> list[list[str]]:
    """`digits` is how many a cell's format pads it to, by its row and column."""
    # calamine gives a date for midnight, also among other times of day.
    timed = {column for row in cells for column, cell in enumerate(row) if isinstance(cell, datetime)}
    rows = [[_text(cell, decimal, column in timed) for column, cell in enumerate(row)] for row in cells]
    for (row, column), width in digits.items():
        if row < len(rows) and column < len(rows[row]) and rows[row][column].isdecimal():
            rows[row][column] = rows[row][column].zfill(width)
    return rows


def has_fractions(cells: Sequence[Sequence[Cell]]) -> bool:
    return any(isinstance(cell, float) and not cell.is_integer() for row in cells for cell in row)


def _text(cell: Cell, decimal: str, has_time: bool) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        is_whole = cell.is_integer() and abs(cell) < _LARGEST_INTEGER
        return str(int(Decimal(repr(cell)))) if is_whole else repr(cell).replace(".", decimal)
    if isinstance(cell, timedelta):
        hours, rest = divmod(abs(cell), timedelta(hours=1))
        return f"{'-' if cell < timedelta() else ''}{hours:02}:{str(rest).partition(':')[2]}"
    if has_time and type(cell) is date:
        return f"{cell} 00:00:00"
    return str(cell)
