"""Converts columns of text. The first values suggest a notation, and each one that does not fit suggests another."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from spade_blocks.tables.inference.columns import TextColumn
from spade_blocks.tables.inference.dates import DateNotation
from spade_blocks.tables.inference.notations import EMPTY, MISSING_WORDS, ONLY_MISSING, TEXT, Notation


class ColumnReading(NamedTuple):
    column: TextColumn
    fitting: Sequence[Notation]
    """All that fit every value."""
    notation: Notation
    """`TEXT` if none fits, or if nothing decides between two."""
    is_by_analogy: bool = False
    """Whether other columns decided between two."""

    @property
    def is_ambiguous(self) -> bool:
        return bool(self.fitting) and self.notation is TEXT

    @property
    def is_text(self) -> bool:
        """A column of nothing but `None` or `-` may mean just that."""
        if self.notation is ONLY_MISSING:
            return not self.column.declared and any(
                each not in MISSING_WORDS or each == "None" for each in self.column.sample
            )
        return self.notation.dtype == pl.String and self.notation is not EMPTY


def guess_readings(columns: Sequence[TextColumn], delimiter: str) -> list[ColumnReading]:
    """From the values seen so far. A column that shows its convention settles it for the others."""
    fitting = [column.fitting() for column in columns]
    shown = {
        rivals[0].convention
        for column, rivals in zip(columns, fitting, strict=True)
        if len(rivals) == 1 and _shows_convention(column, rivals[0])
    }
    return [_choose(column, rivals, shown, delimiter) for column, rivals in zip(columns, fitting, strict=True)]


def confirm_readings(
    frame: pl.LazyFrame, columns: Sequence[TextColumn], delimiter: str, confirmed: Mapping[int, Notation]
) -> list[ColumnReading]:
    """Tests the guesses on all the rows, until they hold. The columns in `confirmed` are known to fit that notation."""
    tested = set(confirmed.items())
    while True:
        readings = guess_readings(columns, delimiter)
        tests = [
            (reading.column, notation)
            for reading in readings
            for notation in (reading.fitting if reading.notation is TEXT else [reading.notation])
            if (reading.column.index, notation) not in tested
        ]
        if not tests:
            return [_unless_alike(frame, reading) for reading in readings]
        misfits = frame.select(_misfit(*test).alias(str(number)) for number, test in enumerate(tests)).collect().row(0)
        for (column, notation), misfit in zip(tests, misfits, strict=True):
            if misfit is None:
                tested.add((column.index, notation))
                continue
            column.sample.append(misfit)
            if misfit not in column.missing:
                column.ruled_out[notation] = misfit


def _misfit(column: TextColumn, notation: Notation) -> pl.Expr:
    """Any one value that does not fit. Unlike `first`, `max` skips nulls and streams."""
    text = column.trimmed if notation is EMPTY else column.text
    return pl.when(~notation.accepts(text)).then(text).max()


def _shows_convention(column: TextColumn, notation: Notation) -> bool:
    return isinstance(notation, DateNotation) or any("." in value or "," in value for value in column.values)


def _choose(column: TextColumn, rivals: Sequence[Notation], shown: set[str], delimiter: str) -> ColumnReading:
    if len(rivals) < 2:
        return ColumnReading(column, rivals, rivals[0] if rivals else TEXT)
    if len(likely := [each for each in rivals if each.convention in shown]) == 1:
        return ColumnReading(column, rivals, likely[0], is_by_analogy=True)
    # Where the decimal mark is a comma, spreadsheets put semicolons between fields.
    has_commas = any("," in value for value in column.values)
    is_point_usual = delimiter == "," or (delimiter != ";" and not has_commas)
    return ColumnReading(column, rivals, rivals[0] if rivals[0].convention == "." and is_point_usual else TEXT)


def _unless_alike(frame: pl.LazyFrame, reading: ColumnReading) -> ColumnReading:
    """The order of day and month does not matter if every date is like 1/1/2024."""
    if len(reading.fitting) < 2 or reading.notation is not TEXT:
        return reading
    first, second = (notation.parse(reading.column.text) for notation in reading.fitting)
    if not frame.select((first == second).all()).collect().item():
        return reading
    return ColumnReading(reading.column, reading.fitting[:1], reading.fitting[0])
