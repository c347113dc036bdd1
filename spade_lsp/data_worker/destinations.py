"""Predicts that a local destination will be refused, which a run finds only at its very end."""

import os
from pathlib import Path

from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgFix, ArgLocation, BlockError
from spade_lsp.data_worker.budgets import Budgets
from spade_lsp.data_worker.missing_files import nearest_existing
from spade_lsp.data_worker.values import DataFile


def require_folder(written: ArgText, folder: Path) -> None:
    """Or the room to make one."""
    if os.path.isfile(existing := nearest_existing(folder)):
        message = f"`{existing.name}` is a file, where a folder is needed"
        raise BlockError("destination-exists", message, written.location)


def require_room(written: ArgText, path: Path, content: DataFile | None, budgets: Budgets) -> None:
    """`content` is None if it is unknown, or may replace what is there."""
    require_folder(written, path.parent)
    if os.path.isdir(path):
        message = f"`{written}` is a folder; end `uri` with a file name, such as result.csv"
        raise BlockError("destination-exists", message, written.location)
    if content and os.path.isfile(path) and _surely_differs(content, path, budgets):
        message = f"`{written}` exists with other content; set `overwrite: true`, or change `uri`"
        fix = ArgFix("Set `overwrite: true`", ArgLocation("overwrite"), "true")
        raise BlockError("destination-exists", message, written.location, fixes=(fix,))


def _surely_differs(content: DataFile, path: Path, budgets: Budgets) -> bool:
    """A run accepts a file with the same bytes. Only shapes are compared, since a float's last digit may vary."""
    table = content.table
    try:
        if content.path and not content.is_from_last_run:
            return os.path.getsize(content.path) != os.path.getsize(path)
        if not table or table.extent != "whole" or table.is_repaired or os.path.getsize(path) > budgets.source_bytes:
            return False
        if not content.csv_format:
            from spade_lsp.data_worker.reading import parquet_shape  # It imports Polars.

            return parquet_shape(path) != (table.frame.height, table.frame.columns)
        separator, has_header = content.csv_format
        new, old = table.frame.write_csv(separator=separator, include_header=has_header).encode(), path.read_bytes()
    except OSError:
        return False
    return any(new.count(mark) != old.count(mark) for mark in (b"\n", separator.encode()))
