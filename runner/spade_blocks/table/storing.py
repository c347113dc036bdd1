"""Stores the results of the table blocks that give no plain table."""

import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from spade_blocks.args.paths import PathArg
from spade_blocks.args.text import ArgText
from spade_blocks.base.fan_out import item_path, write_expansion
from spade_blocks.conventions import WRITTEN_TABLES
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


def store_at_destination(folder: WorkingFolder, frame: pl.LazyFrame, uri: PathArg, overwrite: bool | None) -> None:
    """Unless `overwrite` is set, it replaces only what it saved itself, and nobody has changed since."""
    note = last_saved_note(folder.base, uri)
    last_saved = note.read_text(errors="replace") if overwrite is None and note.is_file() else ""
    with TemporaryDirectory(dir=folder.path, ignore_cleanup_errors=True) as scratch:
        file = Path(scratch, f"table{extension_of(uri)}")
        folder.warn(*write_table(Table(frame), file))
        saved = save_file(folder, file, {}, uri, bool(overwrite), last_saved)
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_text(saved)


def last_saved_note(base: Path, uri: PathArg) -> Path:
    return base / WRITTEN_TABLES / hashlib.sha256(uri.text.encode(errors="surrogatepass")).hexdigest()
