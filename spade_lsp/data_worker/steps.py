"""Decides how a step is previewed, and does so for each of its invocations."""

from functools import cache
from pathlib import Path
from typing import Literal, get_args

from spade_blocks.args.declarations import ReadSyntax
from spade_blocks.registry import BLOCKS
from spade_lsp.data_worker import dataflow, earlier_runs, file_blocks, user_blocks
from spade_lsp.data_worker.recovery import check_args
from spade_lsp.data_worker.scope import Scope
from spade_lsp.data_worker.values import FileSet, Preview, StepResult, digest
from spade_lsp.snapshot.request import Step
from spade_runner.preparation.offline_keys import own_collection

StepKind = Literal["bundled", "stand-in", "user"]
"""A stand-in is Spade's installed block of a bundled one's name. It gives the same columns, but not the same types."""


def compute_step(step: Step, task: int, scope: Scope) -> StepResult:
    result, kind = StepResult(task), _kind_of(step.name, step.manifest, step.entrypoint, step.is_installed)
    result.is_bundled = kind != "user"
    if any("${" in str(value) for value in step.args.values()):
        return result  # Nobody knows what a template will become.
    positions, result.coverage = dataflow.positions_of(step, scope)
    shared: dict[tuple[object, ...], Preview] = {}
    for position in positions if scope.request.reads_data else ():
        inputs = dataflow.inputs_of(step, position, scope)
        # Items that get the same files, as by broadcast, give the same result.
        given = tuple(files and tuple(map(id, files.files)) for files in inputs.values())
        if given not in shared:
            shared[given] = _preview(step, kind, inputs, result, scope, len(positions))
        result.previews[position] = shared[given]
    if scope.request.reads_data and (kind == "user" or file_blocks.is_remote(step, scope)):
        earlier_runs.add_outputs(step, result, scope)
    previews = result.previews.values()
    if kind == "user":
        result.problems += user_blocks.check_user_args(step)
    elif not any(each.has_run or each.has_fault_in(step) for each in previews):
        result.problems += check_args(step)
    if problems := [*result.problems, *(problem for each in previews for problem in each.problems)]:
        result.version = digest(result.version, [problem.finding for problem in problems])
    return result


def source_paths(step: Step, scope: Scope) -> list[Path]:
    """The local files, folders and patterns that it would read. Empty while reading is off."""
    sources = (name for name, declaration in step.declarations.items() if declaration.syntax in get_args(ReadSyntax))
    paths = (scope.local_path(step.args.get(name)) for name in sources if scope.request.reads_data)
    return [path for path in paths if path]


def _preview(
    step: Step, kind: StepKind, inputs: dict[str, FileSet | None], result: StepResult, scope: Scope, items: int
) -> Preview:
    if kind == "user":
        return user_blocks.check_user_block(step, inputs, result, scope)
    if BLOCKS[step.name].takes == "working-folder":
        return file_blocks.preview_file_block(step, inputs, result, scope, items)
    if not any(inputs.values()):
        return Preview()
    from spade_lsp.data_worker.table_blocks import preview_table_block  # It imports Polars.

    return preview_table_block(step, inputs, scope, items, is_stand_in=kind == "stand-in")


@cache
def _kind_of(name: str, manifest: str, entrypoint: str | None, is_installed: bool) -> StepKind:
    if name not in BLOCKS:
        return "user"
    if own_collection(name, Path(manifest), entrypoint) is None:
        return "bundled"
    return "stand-in" if is_installed else "user"
