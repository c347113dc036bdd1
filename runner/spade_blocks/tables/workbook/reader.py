"""Reads one sheet of a workbook. A formula gives the value that was stored with it, and nothing is computed."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from spade_blocks.findings import BlockError, Finding
from spade_blocks.tables.choosing import choose_named, choose_only, is_documentation
from spade_blocks.tables.grids import read_grid
from spade_blocks.tables.kinds import unzipped_size
from spade_blocks.tables.model import TableFile, TableResult
from spade_blocks.tables.options import ReadOptions
from spade_blocks.tables.workbook.cells import cell_texts, has_fractions
from spade_blocks.tables.workbook.merged_cells import MergedRange, unmerge
from spade_blocks.tables.workbook.special_cells import SpecialCells, read_special_cells
from spade_blocks.wording import cause_of, counted, quoted

_INSPECTED_ROWS = 200
_DAMAGE = (CalamineError, OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


class _Sheet(NamedTuple):
    cells: CalamineSheet
    merged: list[MergedRange]


def read_workbook(file: TableFile, options: ReadOptions, *, checked: bool) -> TableResult:
    if file.limit:
        file.limit.require(unzipped_size(file.path))  # calamine cannot stop after the first rows.
    with _explaining_damage(file.label), _open(file.path) as book:
        (sheet, merged), warnings = _choose_sheet(book, file.label, options)
        cells = sheet.to_python(skip_empty_area=False)
        label = f"sheet {quoted(sheet.name)} of {file.label}" if len(book.sheet_names) > 1 else file.label
    special = read_special_cells(file.path, sheet.name)
    rows = cell_texts(cells, special.texts, options.decimal or ".")
    warnings += [*unmerge(rows, merged, label, options), *_missing_value_warnings(special, label)]
    if options.decimal is None and has_fractions(cells):
        options = replace(options, decimal=".")
    result = read_grid(rows, file._replace(label=label), options, checked=checked)
    return replace(result, warnings=[*warnings, *result.warnings])


def _open(path: Path) -> CalamineWorkbook:
    try:
        with path.open("rb") as stream:  # Given a path, calamine would go by its extension.
            return CalamineWorkbook.from_filelike(stream)
    except CalamineError as error:
        if isinstance(error, PasswordError) or not zipfile.is_zipfile(path):
            raise
    # A document server may edit the archive in place, and leave headers that disagree. Excel does not mind.
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(repacked := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, archive.read(name))
    repacked.seek(0)
    return CalamineWorkbook.from_filelike(repacked)


def _choose_sheet(book: CalamineWorkbook, label: str, options: ReadOptions) -> tuple[_Sheet, list[Finding]]:
    worksheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if options.sheet is not None:
        name = choose_named("sheet", options.sheet, [each.name for each in worksheets], label)
        return _load_sheet(book, name), []
    filled = {
        each.name: sheet for each in worksheets if (sheet := _load_sheet(book, each.name)).cells.start is not None
    }
    if not filled:
        raise BlockError("unreadable-table", f"{label} is empty")
    hidden = {each.name for each in worksheets if each.visible != SheetVisibleEnum.Visible}
    tables = [name for name in filled if name not in hidden] or list(filled)
    tables = [name for name in tables if not is_documentation(name)] or tables
    tables = [name for name in tables if _has_rows_and_columns(filled[name].cells)] or tables
    name, warnings = choose_only("sheet", tables, list(filled), label, options)
    return filled[name], warnings


def _load_sheet(book: CalamineWorkbook, name: str) -> _Sheet:
    try:
        cells = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # In an .ods file.
        return _Sheet(book.get_sheet_by_name(name, load_merged_cells=False), [])
    return _Sheet(cells, [MergedRange(*first, *last) for first, last in cells.merged_cell_ranges])


def _has_rows_and_columns(sheet: CalamineSheet) -> bool:
    """Notes have one cell in each row."""
    return sum(len(row) - row.count("") > 1 for row in sheet.to_python(nrows=_INSPECTED_ROWS)) > 1


def _missing_value_warnings(special: SpecialCells, label: str) -> Iterator[Finding]:
    if special.errors:
        cell, error = special.errors[0]
        message = f"{label} has an error in {counted(len(special.errors), 'cell')}, such as {error} in {cell}"
        yield Finding("changed-values", f"{message}; errors were read as missing")
    if special.uncomputed:
        message = f"{label} has {counted(len(special.uncomputed), 'formula')} with no stored value, as in "
        yield Finding(
            "changed-values",
            f"{message}{special.uncomputed[0]}; these were read as missing, so compute them with base.mutate",
        )


@contextmanager
def _explaining_damage(label: str) -> Iterator[None]:
    try:
        yield
    except PasswordError as error:
        message = f"{label} is protected by a password; save it without one"
        raise BlockError("unreadable-table", message) from error
    except BaseException as error:
        # A panic in Rust is no `Exception`, and its class cannot be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        message = f"{label} is damaged, cut short or no workbook ({cause_of(error)}); fetch it again"
        raise BlockError("unreadable-table", message) from error
