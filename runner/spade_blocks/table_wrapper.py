"""The I/O of every table block: its inputs from the working folder, and its result into it."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from spade_blocks.data.sources import fetch_table
from spade_blocks.registry import BundledBlock
from spade_blocks.tables.model import Table, TableFile, TableResult, explaining_data_errors
from spade_blocks.tables.options import ReadOptions
from spade_blocks.tables.parquet.concatenation import concatenate
from spade_blocks.tables.reading import read_table
from spade_blocks.tables.writing import write_csv, write_parquet
from spade_blocks.working_folder import WorkingFolder

_PARQUET = "result.parquet"


def run_table_block(block: BundledBlock, function: Callable[..., TableResult], folder: WorkingFolder) -> None:
    collections = {port: folder.files(port) for port, kind in block.wired_inputs.items() if kind == "collection"}
    if block.stacked_input and concatenate(collections[block.stacked_input], folder.output("result") / _PARQUET):
        return
    with explaining_data_errors(), TemporaryDirectory(dir=folder.path, ignore_cleanup_errors=True) as scratch:
        inputs = {
            port: _read_all(collections[port], folder, Path(scratch))
            if port in collections
            else _input(block, port, folder, Path(scratch))
            for port in block.wired_inputs
        }
        result = function(**inputs)
        folder.warn(*result.warnings)
        if block.result_storer:
            store = block.load(block.result_storer)
            store(folder, result.frame, **block.parse_args(folder.params, store))
        else:
            _write(result, folder.output("result"))


def _input(block: BundledBlock, port: str, folder: WorkingFolder, scratch: Path) -> Table | TableFile:
    if block.takes == "table-files" and (uri := block.source_uri(folder.params)):
        return TableFile(path := fetch_table(folder.base, uri, scratch), path.name, scratch)
    file = TableFile(path := folder.file(port), path.name, scratch)
    if block.takes == "table-files":
        return file
    return _read(file, block.label_of(port), folder)


def _read_all(paths: list[Path], folder: WorkingFolder, scratch: Path) -> list[Table]:
    files = [TableFile(path, folder.describe(path), scratch) for path in paths]
    return [_read(file, file.label, folder) for file in files]


def _read(file: TableFile, label: str, folder: WorkingFolder) -> Table:
    result = read_table(file, ReadOptions())
    folder.warn(*result.warnings)
    return Table(result.frame, label)


def _write(result: TableResult, output: Path) -> None:
    with result.computing() as frame:
        if csv := result.csv_format:
            write_csv(frame, output / "result.csv", csv)
        else:
            write_parquet(frame, output / _PARQUET)
