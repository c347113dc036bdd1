"""Tables into and out of a working folder. They stay lazy, so that Polars can stream what does not fit in memory."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from spade_runner.blocks.call import Call
from spade_runner.blocks.errors import BlockError, explain, listed, quoted
from spade_runner.blocks.tables.delimited import scan_delimited

PARQUET = (".parquet", ".pq")
DELIMITERS = {".csv": ",", ".txt": ",", ".tsv": "\t"}


@dataclass(frozen=True)
class Table:
    frame: pl.LazyFrame
    label: str
    """What messages call it."""

    @cached_property
    def schema(self) -> pl.Schema:
        return self.frame.collect_schema()

    def require(self, columns: Iterable[str]) -> None:
        if fault := self.lacks(columns):
            raise BlockError(fault)

    def lacks(self, columns: Iterable[str]) -> str | None:
        unknown = [name for name in dict.fromkeys(columns) if name not in self.schema]
        return f"{self.label} has no column {listed(unknown)} (it has {listed(self.schema)})" if unknown else None

    def is_void(self, column: str) -> bool:
        """Whether a column has no values. CSV types such a column as text for want of evidence."""
        return bool(self.frame.select(pl.col(column).is_null().all()).collect().item())

    def holds_text(self, column: str) -> bool:
        """R's factors and the categories of pandas are text too."""
        return self.schema[column] in (pl.String, pl.Categorical, pl.Enum)

    def holds_codes(self, column: str) -> bool:
        """Whether a column is digits held as text, as it is when some of them begin with a zero."""
        digits = pl.col(column).str.contains("^[0-9]+$").all()
        return self.schema[column] == pl.String and bool(self.frame.select(digits).collect().item())


def read_table(call: Call, port: str = "table", *, needs_columns: bool = True) -> Table:
    file = call.file(port)
    table = _open(file, "the table" if port == "table" else f"the {port} table", file.name)
    if needs_columns and not table.schema:
        raise BlockError(f"{table.label} has no columns, as after a reduce over no items; see why the map found none")
    return table


def read_tables(call: Call) -> list[Table]:
    """Leaves out tables without columns, which an empty fan-out further in gives."""
    tables = (_open(file, label := call.describe(file), label) for file in call.files("tables"))
    return [table for table in tables if table.schema]


def write_table(call: Call, frame: pl.LazyFrame | pl.DataFrame) -> None:
    frame.lazy().sink_parquet(call.output("result") / "result.parquet", compression="snappy")


def scan_parquet(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path, glob=False, hive_partitioning=False)


def _open(file: Path, label: str, file_label: str) -> Table:
    extension = file.suffix.lower()
    if extension in DELIMITERS:
        return Table(scan_delimited(file, file_label, DELIMITERS[extension], has_header=True), label)
    if file.name.startswith(".") and not extension:
        raise BlockError(f"{file_label} is a hidden file, not a table; choose files with a pattern such as *.csv")
    if extension not in PARQUET:
        raise BlockError(
            f"cannot read {file_label} as a table: its extension is {quoted(file.suffix)}, not one of "
            f"{listed([*PARQUET, *DELIMITERS])}; if it is delimited text, pass it through base.csv_to_parquet"
        )
    table = Table(scan_parquet(file), label)
    try:
        _ = table.schema
    except pl.exceptions.PolarsError as error:
        raise BlockError(f"{file_label} is not a readable Parquet file: {explain(error)}") from error
    return table
