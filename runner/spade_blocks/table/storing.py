"""Stores the results of the table blocks that give no plain table."""

from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from spade_blocks.args.paths import PathArg
from spade_blocks.args.text import ArgText
from spade_blocks.base.fan_out import item_path, write_expansion
from spade_blocks.data.destinations import save_file
from spade_blocks.table.splitting import Partition
from spade_blocks.table.writing import extension_of
from spade_blocks.tables.model import Table
from spade_blocks.tables.writing import write_parquet, write_table
from spade_blocks.working_folder import WorkingFolder


def store_items(folder: WorkingFolder, frame: pl.LazyFrame, by: list[ArgText]) -> None:
    partition, items = Partition(frame, by), []
    for index, (item, rows) in enumerate(partition.items()):
        path = item_path(folder, index, len(partition), ".parquet")
        write_parquet(rows, folder.path / path)
        items.append((path, item))
    write_expansion(folder, items)


def store_at_destination(folder: WorkingFolder, frame: pl.LazyFrame, uri: PathArg, overwrite: bool) -> None:
    with TemporaryDirectory(dir=folder.path) as scratch:
        file = Path(scratch, f"table{extension_of(uri)}")
        folder.warn(*write_table(Table(frame), file))
        save_file(folder, file, {}, uri, overwrite)
