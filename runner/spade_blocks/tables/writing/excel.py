"""Writes a table as a workbook of one sheet."""

from collections.abc import Sequence
from datetime import datetime
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from spade_blocks.findings import BlockError, Finding
from spade_blocks.tables.model import Table
from spade_blocks.tables.writing.excel_columns import ExcelColumn, excel_column

_MOST_ROWS = 1_048_575
_MOST_COLUMNS = 16_384
_WIDEST_COLUMN = 80
# The time of writing would make every file differ.
_CREATED = datetime(1980, 1, 1)


def write_excel(frame: pl.LazyFrame, path: Path) -> list[Finding]:
    rows = frame.head(_MOST_ROWS + 1).collect()
    if rows.height > _MOST_ROWS:
        message = (
            f"an Excel sheet holds {_MOST_ROWS:,} rows under its header, and the table has more; "
            "write CSV or Parquet, or a file for each item of table.split"
        )
        raise BlockError("cannot-compute", message)
    columns = [excel_column(values) for values in rows]
    _write_workbook(columns, path)
    return [column.warning for column in columns if column.warning]


def check_sheet_width(table: Table) -> None:
    if len(table.schema) > _MOST_COLUMNS:
        message = (
            f"an Excel sheet holds {_MOST_COLUMNS:,} columns, and {table.label} has {len(table.schema):,}; "
            "write CSV or Parquet, or keep fewer with base.select_columns"
        )
        raise BlockError("cannot-compute", message)


class _ExactFloat(float):
    """XlsxWriter formats a number to 16 digits, and some floats need 17."""

    def __format__(self, specification: str) -> str:
        return repr(self).removesuffix(".0")


def _write_workbook(columns: Sequence[ExcelColumn], path: Path) -> None:
    import xlsxwriter  # Only Excel needs it.

    # After an error XlsxWriter leaves a file open, which Windows does not remove.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        try:
            with xlsxwriter.Workbook(path, options) as workbook:
                workbook.set_properties({"created": _CREATED})
                _write_sheet(workbook, columns)
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # The OSError that it wraps.


def _write_sheet(workbook: Any, columns: Sequence[ExcelColumn]) -> None:
    """Each cell is written by its type, since XlsxWriter's `write` takes some texts for formulas and links."""
    sheet = workbook.add_worksheet()
    header = workbook.add_format({"bold": True, "num_format": "@"})
    sheet.freeze_panes(1, 0)
    for index, column in enumerate(columns):
        # Capitals and bold letters are wider than the digit that Excel measures in.
        width = min(max(column.width, len(column.cells.name)) * 1.2 + 2, _WIDEST_COLUMN)
        sheet.set_column(index, index, width, workbook.add_format({"num_format": column.number_format}))
        sheet.write_string(0, index, column.cells.name, header)
    cells = pl.DataFrame({str(index): column.cells for index, column in enumerate(columns)})
    for row, values in enumerate(cells.iter_rows(), 1):
        for index, value in enumerate(values):
            if isinstance(value, bool):
                sheet.write_boolean(row, index, value)
            elif isinstance(value, str):
                sheet.write_string(row, index, value)
            elif value is not None and isfinite(value):
                sheet.write_number(row, index, _ExactFloat(value))
            elif value is not None:
                sheet.write_string(row, index, str(value).replace("nan", "NaN"))
