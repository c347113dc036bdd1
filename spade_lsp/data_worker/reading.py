"""Reads a file with the blocks' own reader: all of it, or its first rows."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import polars as pl

from spade_blocks.findings import BlockError, Finding
from spade_blocks.tables.kinds import file_kind
from spade_blocks.tables.limits import ReadLimit, TooLarge
from spade_blocks.tables.model import TableFile, TableResult, explaining_data_errors
from spade_blocks.tables.options import ReadOptions
from spade_blocks.tables.reading import read_table
from spade_lsp.data_worker.budgets import Budgets
from spade_lsp.data_worker.scratch import scratch_folder
from spade_lsp.data_worker.values import DataFile, FileReading, KnownTable
from spade_lsp.snapshot.facts import ColumnOrigin, HeaderCell

TableReader = Callable[[TableFile], TableResult]

_SETTLED_BY_LATER_ROWS = {"ambiguous-format"}
"""A 13 can show whether the day or the month comes first."""
# The last row of a sample is not the file's, and a later row can make text of a column of numbers.
_NEED_THE_WHOLE_FILE = {"footer-row", "nan-values", "suspect-number", "total-row", *_SETTLED_BY_LATER_ROWS}
_HEADER_BYTES = 2**16
_UNNAMED_FIRST_COLUMN = re.compile(rb'(\xef\xbb\xbf)?\s*("")?[,;\t|]')


def read_as_table(file: DataFile, budgets: Budgets) -> FileReading:
    """As every table block but base.csv_to_parquet does."""
    if file.table and not file.csv_format:
        return FileReading(file.table, [])
    file.reading = file.reading or read_with(_read_without_options, file, budgets)
    return file.reading


def read_with(reader: TableReader, file: DataFile, budgets: Budgets) -> FileReading:
    if file.path is None and file.table is None and file.text is None:
        return FileReading(None, [])
    whole_bytes = budgets.sample_bytes if file.is_sampled else budgets.source_bytes
    limit = ReadLimit(whole_bytes, budgets.sample_bytes, budgets.parts)
    try:
        with scratch_folder() as scratch, explaining_data_errors():
            source = TableFile(file.path or _written(file, scratch), file.name, scratch, limit if file.path else None)
            return _read(reader(source), file, source.path, limit.samples, budgets)
    except BlockError as error:
        is_certain = file.table is None or file.table.extent == "whole"
        is_certain &= not (limit.samples and error.finding.code in _SETTLED_BY_LATER_ROWS)
        return FileReading(None, [], error.finding if is_certain else None)
    except TooLarge:
        message = f"{file.name} is too large to read while you type, so its columns are not checked"
        return FileReading(None, [Finding("not-checked", message)])
    except OSError:
        return FileReading(None, [])  # It has changed since it was listed, and will be looked at again.


def parquet_columns(path: Path) -> object:
    try:
        return tuple(pl.scan_parquet(path, glob=False, hive_partitioning=False).collect_schema())
    except pl.exceptions.PolarsError:
        return path


def parquet_shape(path: Path) -> tuple[int, list[str]] | None:
    """Its number of rows and its columns. None for any other file."""
    frame = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    try:
        return frame.select(pl.len()).collect().item(), frame.collect_schema().names()
    except pl.exceptions.PolarsError:
        return None


def _read_without_options(file: TableFile) -> TableResult:
    return read_table(file, ReadOptions())


def _read(result: TableResult, file: DataFile, path: Path, samples: list[Path], budgets: Budgets) -> FileReading:
    frame, kind = result.frame, file_kind(path)
    is_cut = False
    if kind != "text" and not file.table:
        # Its size says little, since it may be compressed.
        width = max(len(frame.collect_schema()), 1)
        is_large = kind in ("parquet", "folder") and (file.is_sampled or bool(samples))
        is_cut = is_large or frame.select(pl.len()).collect().item() * width > budgets.table_cells // 2
        frame = frame.head(min(budgets.sample_rows, budgets.table_cells // width)) if is_cut else frame
    rows = frame.collect()
    if file.table:
        return _read_again(file.table, rows, result)
    table = KnownTable(rows, _origins(file, rows.columns, kind == "text"), columns_vary=file.is_from_last_run)
    if not samples:
        return FileReading(replace(table, extent="sample") if is_cut else table, list(result.warnings))
    if "column_1" not in rows.columns and any(_UNNAMED_FIRST_COLUMN.match(each.read_bytes()) for each in samples):
        return FileReading(None, [])  # That column is dropped only if every row leaves it empty.
    unsettled = {each.column for each in result.warnings if each.column and each.code in _SETTLED_BY_LATER_ROWS}
    table = replace(table, extent="sample", unsure_types=_unsure_types(rows) | unsettled)
    return FileReading(table, [_of_sample(each) for each in result.warnings if each.code not in _NEED_THE_WHOLE_FILE])


def _read_again(written: KnownTable, rows: pl.DataFrame, result: TableResult) -> FileReading:
    """A table that one block writes as CSV and the next reads."""
    if rows.columns != written.frame.columns:
        return FileReading(None, [])
    if written.extent == "whole":
        return FileReading(replace(written, frame=rows), list(result.warnings))
    return FileReading(replace(written, frame=rows, unsure_types=written.unsure_types | _unsure_types(rows)), [])


def _unsure_types(sample: pl.DataFrame) -> frozenset[str]:
    """One more row can turn numbers into text, and no values into numbers, but never text into anything else."""
    return frozenset(each.name for each in sample if each.dtype != pl.String or not each.str.contains(r"\S").any())


def _of_sample(warning: Finding) -> Finding:
    return (
        replace(warning, message=f"{warning.message}, in its first rows") if warning.code == "blank-rows" else warning
    )


def _written(file: DataFile, scratch: Path) -> Path:
    """The reader takes a file, so what is in memory becomes one."""
    if file.table is None:
        (path := scratch / file.name).write_text(file.text or "", encoding="utf-8")
    elif file.csv_format:
        separator, has_header = file.csv_format
        file.table.frame.write_csv(path := scratch / "table.csv", separator=separator, include_header=has_header)
    else:
        file.table.frame.write_parquet(path := scratch / "table.parquet")
    return path


def _origins(file: DataFile, names: list[str], is_text: bool) -> dict[str, tuple[ColumnOrigin, ...]]:
    is_users = file.path and not file.is_from_last_run
    cells = _header_cells(file.path, names) if file.path and is_users and is_text else {}
    path = str(file.path) if is_users else None
    return {name: (ColumnOrigin(file.block, name, "file", file.location, path, cells.get(name)),) for name in names}


def _header_cells(path: Path, names: list[str]) -> dict[str, HeaderCell]:
    """Each name where it next stands in the file. One that is not there, such as `column_1`, gets the line's start."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
        text = stream.read(_HEADER_BYTES)
    spans, end = {}, 0
    for name in names:
        start = text.find(written := name.replace('"', '""'), end)
        spans[name] = (start, end := start + len(written)) if start >= 0 else (end, end)
    header = text[:end]
    return {name: HeaderCell(header, *span) for name, span in spans.items()}
