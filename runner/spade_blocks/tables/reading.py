"""Reads a table of any format. Blocks and previews share this, so they agree on every type."""

from dataclasses import replace

from spade_blocks.findings import BlockError
from spade_blocks.tables.archives import decompress, extract_table
from spade_blocks.tables.delimited.reader import read_delimited
from spade_blocks.tables.kinds import describe_other, file_kind
from spade_blocks.tables.model import TableFile, TableResult
from spade_blocks.tables.options import ReadOptions
from spade_blocks.tables.parquet.reader import read_parquet
from spade_blocks.tables.workbook.reader import read_workbook


def read_table(file: TableFile, options: ReadOptions, *, checked: bool = True) -> TableResult:
    """`checked` is as for `read_delimited`."""
    match kind := file_kind(file.path):
        case "text" | "json" | "folder":
            return read_delimited(file, options, checked=checked)
        case "parquet":
            return read_parquet(file)
        case "workbook":
            return read_workbook(file, options, checked=checked)
        case "zip":
            member, warnings = extract_table(file, options)
            result = read_table(member, options, checked=checked)
            return replace(result, warnings=[*warnings, *result.warnings])
        case "other":
            raise BlockError("unreadable-table", f"{file.label} is {describe_other(file.path)}, not a table")
        case _:
            return read_table(decompress(file, kind), options, checked=checked)
