"""Writes a table to a file. The same table always gives the same bytes."""

from spade_blocks.tables.writing.formats import WRITTEN_EXTENSIONS, check_writable, write_table
from spade_blocks.tables.writing.sinks import write_csv, write_parquet

__all__ = ["WRITTEN_EXTENSIONS", "check_writable", "write_csv", "write_parquet", "write_table"]
