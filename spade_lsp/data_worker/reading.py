"""Reads a file with the blocks' own reader: all of it, or its first rows."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from spade_blocks.findings import BlockError, Finding
from spade_blocks.tables.kinds import is_parquet, is_table
from spade_blocks.tables.model import TableFile, TableResult, explaining_data_errors
from spade_blocks.tables.options import ReadOptions
from spade_blocks.tables.reading import read_table
from spade_lsp.data_worker.budgets import Budgets
from spade_lsp.data_worker.values import DataFile, FileReading, KnownTable
from spade_lsp.snapshot.facts import ColumnOrigin, HeaderCell

TableReader = Callable[[TableFile], TableResult]

# The last row of a sample is not the file's, and a later row can make text of a column of numbers.
_NEED_THE_WHOLE_FILE = {"footer-row", "nan-values", "suspect-number"}
_HEADER_BYTES = 2**16
_UNNAMED_FIRST_COLUMN = re.compile(rb'(\xef\xbb\xbf)?\s*("")?[,;\t|]')


def read_as_table(file: DataFile, budgets: Budgets) -> FileReading:
    """As every table block but base.csv_to_parquet does."""
    if file.table and not file.csv_format:
        return FileReading(file.table, [])
    file.reading = file.reading or read_with(_read_by_extension, file, budgets)
    return file.reading


def read_with(reader: TableReader, file: DataFile, budgets: Budgets) -> FileReading:
    try:
        if file.path is None and file.table is None:
            return FileReading(None, [], _refusal(file) if reader is _read_by_extension else None)
        with _on_disk(file, budgets) as path, TemporaryDirectory() as scratch, explaining_data_errors():
            return _read(reader, file, path, Path(scratch), budgets) if path else FileReading(None, [])
    except BlockError as error:
        is_certain = file.table is None or file.table.extent == "whole"
        return FileReading(None, [], error.finding if is_certain else None)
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


def _read_by_extension(file: TableFile) -> TableResult:
    return read_table(file, ReadOptions())


def _read(reader: TableReader, file: DataFile, path: Path, scratch: Path, budgets: Budgets) -> FileReading:
    result = reader(TableFile(path, file.name, scratch))
    frame, is_sampled, is_text = result.frame, file.is_sampled, not is_parquet(file.name)
    if not is_text:
        # Its size says little, since it is compressed.
        width = max(len(frame.collect_schema()), 1)
        is_sampled |= frame.select(pl.len()).collect().item() * width > budgets.table_cells // 2
        frame = frame.head(min(budgets.sample_rows, budgets.table_cells // width)) if is_sampled else frame
    rows = frame.collect()
    if file.table:
        return _read_again(file.table, rows, result)
    table = KnownTable(rows, _origins(file, rows.columns, is_text), columns_vary=file.is_from_last_run)
    if not is_sampled:
        return FileReading(table, list(result.warnings))
    if is_text and "column_1" not in rows.columns and _UNNAMED_FIRST_COLUMN.match(path.read_bytes()):
        return FileReading(None, [])  # That column is dropped only if every row leaves it empty.
    table = replace(table, extent="sample", unsure_types=_unsure_types(rows) if is_text else frozenset())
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


def _refusal(file: DataFile) -> Finding | None:
    """For a file whose content is not known, and whose name alone may rule it out."""
    if not is_table(file.name):
        _read_by_extension(TableFile(Path(file.name), file.name, Path()))
    return None


@contextmanager
def _on_disk(file: DataFile, budgets: Budgets) -> Iterator[Path | None]:
    """The reader takes a file, so a sample or a table in memory becomes one. None if no sample can be cut."""
    if file.path and (not file.is_sampled or is_parquet(file.name)):
        yield file.path
        return
    with TemporaryDirectory(prefix="spade-lsp-") as folder:
        path = Path(folder, "sample" + Path(file.name).suffix)
        if file.table and file.csv_format:
            separator, has_header = file.csv_format
            file.table.frame.write_csv(path, separator=separator, include_header=has_header)
        elif file.table:
            file.table.frame.head(1).write_parquet(path)
        elif file.path:
            path.write_bytes(_first_rows(file.path, budgets.sample_bytes))
        yield path if path.stat().st_size else None


def _first_rows(path: Path, size: int) -> bytes:
    """Cut at a line end that is outside quotes."""
    with path.open("rb") as stream:
        data = stream.read(size)
    line_end = b"\n" if b"\n" in data else b"\r"
    end = last = data.rfind(line_end) + 1
    quotes = data.count(b'"', 0, end)
    while quotes % 2 and end:
        previous = data.rfind(line_end, 0, end - 1) + 1
        quotes, end = quotes - data.count(b'"', previous, end), previous
    sample = data[: end or last]
    return sample if sample.strip() else b""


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
