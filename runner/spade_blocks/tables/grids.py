"""Reads rows of cells as delimited text, so that a sheet gets the same titles, labels and types as a CSV file."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from spade_blocks.tables.delimited.reader import read_delimited
from spade_blocks.tables.model import TableFile, TableResult
from spade_blocks.tables.options import ReadOptions


def read_grid(rows: Iterable[Sequence[str]], file: TableFile, options: ReadOptions, *, checked: bool) -> TableResult:
    path = Path(mkdtemp(dir=file.scratch), "cells.csv")
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
        writer = csv.writer(stream)
        for index, row in enumerate(rows):
            # `skip` counts lines, so a row that it skips must be one line.
            writer.writerow([" ".join(cell.split()) for cell in row] if index < (options.skip or 0) else row)
    result = read_delimited(file._replace(path=path), replace(options, delimiter=",", encoding=None), checked=checked)
    return replace(result, warnings=[each for each in result.warnings if each.code != "wrong-delimiter"])
