"""base.csv_to_parquet and base.parquet_to_csv."""

from spade_runner.blocks.call import Call
from spade_runner.blocks.errors import BlockError, listed
from spade_runner.blocks.tables.delimited import scan_delimited
from spade_runner.blocks.tables.files import read_table, write_table


def csv_to_parquet(call: Call) -> None:
    delimiter, has_header = call.args.delimiter(), call.args.flag("has_header", True)
    file = call.file("table")
    write_table(call, scan_delimited(file, file.name, delimiter, has_header))


def parquet_to_csv(call: Call) -> None:
    delimiter, include_header = call.args.delimiter(), call.args.flag("include_header", True)
    table = read_table(call, needs_columns=False)
    if nested := [name for name, dtype in table.schema.items() if dtype.is_nested()]:
        raise BlockError(
            f"CSV cannot hold the lists or structs in {listed(nested)}; drop them with base.select_columns"
        )
    table.frame.sink_csv(call.output("result") / "result.csv", separator=delimiter, include_header=include_header)
