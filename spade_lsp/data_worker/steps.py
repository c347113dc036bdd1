"""Decides how a step is previewed, and does so for each of its invocations."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args

from spade_blocks.args.declarations import ReadSyntax
from spade_blocks.args.placeholders import ItemValues, uses_item
from spade_blocks.findings import BlockError
from spade_blocks.registry import BLOCKS
from spade_lsp.data_worker import dataflow, earlier_runs, file_blocks, user_blocks
from spade_lsp.data_worker.placeholders import (
    check_without_item,
    filled_in,
    shared_destinations,
    with_placeholder_remedy,
)
from spade_lsp.data_worker.read_choices import read_choices
from spade_lsp.data_worker.recovery import check_args
from spade_lsp.data_worker.scope import Scope
from spade_lsp.data_worker.values import FileSet, Position, Preview, StepResult, digest
from spade_lsp.snapshot.facts import DataProblem
from spade_lsp.snapshot.request import Step
from spade_runner.preparation.offline_keys import own_collection

StepKind = Literal["bundled", "stand-in", "user"]
"""A stand-in is Spade's installed block of a bundled one's name. It gives the same columns, but not the same types."""


def compute_step(written: Step, task: int, scope: Scope) -> StepResult:
    result, kind = StepResult(task), _kind_of(written.name, written.manifest, written.entrypoint, written.is_installed)
    result.is_bundled = kind != "user"
    if (step := scope.with_params(written)) is None:
        return result
    positions, result.coverage = dataflow.positions_of(step, scope)
    needs_item = uses_item(written.args)
    if scope.request.reads_data:
        if needs_item:
            _preview_for_each_item(written, kind, positions, result, scope)
        else:
            _preview_all(step, kind, positions, result, scope)
        if kind == "user" or file_blocks.is_remote(step):
            earlier_runs.add_outputs(step, result, scope)
    previews = result.previews.values()
    for preview in previews:
        preview.problems[:] = [with_placeholder_remedy(problem, written) for problem in preview.problems]
    if kind == "user" or not any(each.has_run or each.has_fault_in(step) for each in previews):
        check = user_blocks.check_user_args if kind == "user" else check_args
        result.problems += check_without_item(step, check) if needs_item else check(step)
    if problems := [*result.problems, *(problem for each in previews for problem in each.problems)]:
        result.version = digest(result.version, [problem.finding for problem in problems])
    return result


def source_paths(written: Step, scope: Scope) -> list[Path]:
    """The local files, folders and patterns that it would read, whatever its item. Empty while reading is off."""
    sources = [name for name, each in written.declarations.items() if each.syntax in get_args(ReadSyntax)]
    step = scope.with_params(written) if sources and scope.request.reads_data else None
    return [path for name in sources if step and (path := scope.local_path(step.args.get(name)))]


def _preview_all(step: Step, kind: StepKind, positions: list[Position], result: StepResult, scope: Scope) -> None:
    shared: dict[tuple[object, ...], Preview] = {}
    for position in positions:
        inputs = dataflow.inputs_of(step, position, scope)
        # Items that get the same files, as by broadcast, give the same result.
        given = tuple(files and tuple(map(id, files.files)) for files in inputs.values())
        if given not in shared:
            shared[given] = _preview(step, kind, inputs, result, scope, len(positions))
        result.previews[position] = shared[given]


def _preview_for_each_item(
    written: Step, kind: StepKind, positions: list[Position], result: StepResult, scope: Scope
) -> None:
    steps: dict[Position, Step] = {}
    for position in positions:
        preview = result.previews[position] = Preview()
        if not position or (key := position[-1].key) is None:
            continue
        try:
            step = steps[position] = filled_in(written, scope.request.params, ItemValues(key, position[-1].values))
        except BlockError as error:
            preview.problems.append(DataProblem(error.finding, written.block, is_failure=True))
        else:
            inputs = dataflow.inputs_of(step, position, scope)
            result.previews[position] = _preview(step, kind, inputs, result, scope, len(positions))
    result.problems += shared_destinations(written, steps)
    _note_varying_columns(written, result)


def _note_varying_columns(step: Step, result: StepResult) -> None:
    """An item may name a column, as in `pop_${item.key}`, and then those that were left out have others."""
    made = (file for preview in result.previews.values() for files in preview.file_sets() for file in files.files)
    tables = [(file, file.table) for file in made if file.table and file.block == step.block]
    if len(tables) == 1 or len({tuple(table.frame.columns) for _, table in tables}) > 1:
        for file, table in tables:
            file.table = replace(table, columns_vary=True)


def _preview(
    step: Step, kind: StepKind, inputs: dict[str, FileSet | None], result: StepResult, scope: Scope, items: int
) -> Preview:
    def preview_with(args: dict[str, Any]) -> Preview:
        return _preview_block(step._replace(args=args), kind, inputs, result, scope, items)

    preview = _preview_block(step, kind, inputs, result, scope, items)
    if step.name == "table.read" and kind == "bundled" and scope.request.describes_tables:
        preview.choices = dict(read_choices(step.args, preview, preview_with))
    return preview


def _preview_block(
    step: Step, kind: StepKind, inputs: dict[str, FileSet | None], result: StepResult, scope: Scope, items: int
) -> Preview:
    if kind == "user":
        return user_blocks.check_user_block(step, inputs, result, scope)
    if BLOCKS[step.name].takes == "working-folder":
        return file_blocks.preview_file_block(step, inputs, result, scope, items)
    source = Preview()
    if step.name == "table.read" and str(step.args.get("uri") or "").strip():
        source = file_blocks.preview_file_block(step, inputs, result, scope, items)
        inputs = {"file": source.outputs.get("file")}
    if not any(inputs.values()):
        return source
    from spade_lsp.data_worker.table_blocks import preview_table_block  # These import Polars.
    from spade_lsp.data_worker.table_outputs import preview_storing

    preview = preview_table_block(step, inputs, scope, items, is_stand_in=kind == "stand-in")
    preview.problems[:0] = source.problems
    preview_storing(step, preview, result, scope, items)
    return preview


@cache
def _kind_of(name: str, manifest: str, entrypoint: str | None, is_installed: bool) -> StepKind:
    if name not in BLOCKS:
        return "user"
    if own_collection(name, Path(manifest), entrypoint) is None:
        return "bundled"
    return "stand-in" if is_installed else "user"
