"""Previews what table.split and table.write do with their table."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from spade_blocks.args.paths import PathArg
from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgLocation, BlockError, Finding
from spade_blocks.registry import BLOCKS
from spade_blocks.table.splitting import Partition
from spade_blocks.table.storing import last_saved_note
from spade_blocks.tables.model import CsvFormat
from spade_lsp.data_worker.destinations import require_room
from spade_lsp.data_worker.missing_files import nearest_existing
from spade_lsp.data_worker.scope import Scope
from spade_lsp.data_worker.values import DataFile, Expansion, FileSet, Item, KnownTable, Preview, StepResult
from spade_lsp.snapshot.facts import DataProblem
from spade_lsp.snapshot.request import Step

_TEXT_FORMATS = {".csv": CsvFormat(","), ".tsv": CsvFormat("\t")}


def preview_storing(step: Step, preview: Preview, result: StepResult, scope: Scope, items: int) -> None:
    """Takes the table out of the preview, if the block has no such output."""
    block = BLOCKS[step.name]
    if not block.result_storer or not (given := preview.outputs.pop("result", None)):
        return
    if (table := given.files[0].table) is None:
        return
    if any(each.is_failure for each in preview.problems):
        _expand_blindly(step, table, preview)
        return
    args = block.parse_args(step.args, block.load(block.result_storer))
    try:
        if step.is_map:
            _expand(step, table, preview, max(scope.budgets.items // items, 1), **args)
        else:
            _check_destination(step, table, result, scope, **args)
    except BlockError as error:
        preview.problems.append(DataProblem(error.finding, step.block, is_failure=True))


def _expand(step: Step, table: KnownTable, preview: Preview, most_items: int, by: list[ArgText]) -> None:
    if table.extent not in ("whole", "sample") or not set(by) <= set(table.frame.columns):
        _expand_blindly(step, table, preview)
        return
    partition = Partition(table.frame.lazy(), by)
    if table.extent == "sample" and not partition:
        _expand_blindly(step, table, preview)
        return
    if not partition and not step.context:
        message = "the table has no rows, so there are no items, and a reduce over them gives a table without columns"
        preview.problems.append(DataProblem(Finding("no-columns", message, ArgLocation("by")), step.block, False))
    for number, ((key, values), rows) in enumerate(partition.items(most_items)):
        part = replace(table, frame=rows.collect())
        preview.item_outputs[Item(number, key, values)] = _item_output(step, part)
        preview.size += int(part.frame.estimated_size())
    is_complete = table.extent == "whole" and len(partition) <= most_items
    preview.expansion = Expansion(list(preview.item_outputs), "all" if is_complete else "typical")


def _expand_blindly(step: Step, table: KnownTable, preview: Preview) -> None:
    """The columns of the items are known, though their values are not."""
    if step.is_map:
        item = Item(0, None)
        preview.item_outputs[item] = _item_output(step, replace(table, extent="assumed"))
        preview.expansion = Expansion([item], "typical")


def _item_output(step: Step, table: KnownTable) -> dict[str, FileSet]:
    return {"manifest": FileSet([DataFile("item.parquet", step.block, table=table)])}


def _check_destination(
    step: Step, table: KnownTable, result: StepResult, scope: Scope, uri: PathArg, overwrite: bool | None
) -> None:
    if (path := scope.local_path(uri.text)) is None:
        return
    note = last_saved_note(Path(scope.request.folder or ""), uri)
    scope.watch(result, path, nearest_existing(path), note)
    overwrite = note.is_file() if overwrite is None else overwrite
    extension = path.suffix.lower()
    content = DataFile(path.name, step.block, table=table, csv_format=_TEXT_FORMATS.get(extension))
    is_plain = all(dtype.is_numeric() or dtype in (pl.String, pl.Boolean, pl.Date) for dtype in table.frame.dtypes)
    is_comparable = is_plain and extension != ".xlsx"
    require_room(uri.text, path, content if is_comparable and not overwrite else None, scope.budgets)
