"""base.csv_to_parquet and base.parquet_to_csv."""

from spade_blocks.findings import BlockError
from spade_blocks.tables.model import CsvFormat, Table, TableFile, TableResult
from spade_blocks.tables.options import ReadOptions
from spade_blocks.tables.reading import read_table
from spade_blocks.wording import listed


def csv_to_parquet(table: TableFile, delimiter: str, has_header: bool) -> TableResult:
    return read_table(table, ReadOptions(delimiter=delimiter, has_header=has_header))


def parquet_to_csv(table: Table, delimiter: str, include_header: bool) -> TableResult:
    if nested := [name for name, dtype in table.schema.items() if dtype.is_nested()]:
        message = f"CSV cannot hold the lists or structs in {listed(nested)}; drop them with base.select_columns"
        raise BlockError("column-type", message)
    return TableResult(table.frame, csv_format=CsvFormat(delimiter, include_header))
