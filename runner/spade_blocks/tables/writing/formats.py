"""Chooses a file's format by its extension."""

from pathlib import Path

from spade_blocks.findings import Finding
from spade_blocks.tables.model import CsvFormat, Table
from spade_blocks.tables.writing.excel import check_sheet_width, write_excel
from spade_blocks.tables.writing.flat_columns import check_flat, flatten
from spade_blocks.tables.writing.sinks import write_csv, write_parquet

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_PARQUET = (".parquet", ".pq")
_EXCEL = ".xlsx"
_ROW_GROUP_CELLS = 2_000_000
WRITTEN_EXTENSIONS = (*_DELIMITERS, *_PARQUET, _EXCEL)


def write_table(table: Table, path: Path) -> list[Finding]:
    """Returns a warning for each column that the format holds in another form."""
    check_writable(table, extension := path.suffix.lower())
    if extension in _PARQUET:
        # Left to Polars, row groups end where its batches do, and those differ with the source and the machine.
        write_parquet(table.frame, path, row_group_size=_ROW_GROUP_CELLS // max(len(table.schema), 20) + 1)
        return []
    flat = flatten(table)
    if extension == _EXCEL:
        return [*flat.warnings, *write_excel(flat.frame, path)]
    write_csv(flat.frame, path, CsvFormat(_DELIMITERS[extension]))
    return [*flat.warnings]


def check_writable(table: Table, extension: str) -> None:
    """Raises for what the table's columns alone rule out. It reads no row. `extension` is a written one."""
    if (extension := extension.lower()) in _PARQUET:
        return
    table.require_any_column()
    check_flat(table, "Excel" if extension == _EXCEL else "CSV")
    if extension == _EXCEL:
        check_sheet_width(table)
