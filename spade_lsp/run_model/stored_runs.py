"""Reads how a pipeline's blocks last fared, and what is out of date. It is slow, so a worker process calls it."""

import functools
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from spade_lsp.analysis.wording import escaped
from spade_lsp.run_model.block_run import BlockRun
from spade_lsp.run_model.local_files import LocalFiles
from spade_lsp.run_model.staleness import BlockComparison
from spade_lsp.snapshot.stamps import FileStamp
from spade_runner.jobs import BlockWarning
from spade_runner.plan import PlannedBlock
from spade_runner.preparation.recipes import recipe_of
from spade_runner.state import layout
from spade_runner.state.journal import RunIdentity
from spade_runner.state.outcomes import Outcomes, StoredOutcome, following_renames, outcomes_path, read_outcomes
from spade_runner.state.store import store_folder

_MOST_REASONS = 6


class StoredRequest(NamedTuple):
    folder: Path
    name: str
    file: str | None
    blocks: dict[str, PlannedBlock | None]
    """In order. None for one that has too bad a fault to be planned."""
    params: dict[str, Any] | None
    reads_data: bool


class StoredRuns(NamedTuple):
    blocks: dict[str, BlockRun]
    stamps: dict[str, FileStamp]
    """Of the files that this depends on."""


def read_stored_runs(request: StoredRequest) -> StoredRuns:
    base, pipeline = request.folder.resolve(), RunIdentity.of(request.folder, request.name, request.file).pipeline
    disk = LocalFiles(base, request.name, store_folder(base) / layout.SOURCE_DIGESTS / pipeline)
    path = str(outcomes_path(base, pipeline))
    disk.watch([path, *map(str, {block.manifest for block in request.blocks.values() if block})])
    recipes = {label: recipe_of(block, request.params) for label, block in request.blocks.items() if block}
    stored = _cached_outcomes(base, pipeline, disk.stamps[path])
    outcomes = stored.model_copy(update={"blocks": following_renames(stored, recipes, request.blocks)})
    runs: dict[str, BlockRun] = {}
    for label, block in request.blocks.items():
        if (outcome := outcomes.blocks.get(label)) is None:
            continue
        if block is None:
            runs[label] = _block_run(label, outcome, ["it now has an error"], is_edited=True)
            continue
        comparison = BlockComparison(block, recipes[label], request.params, outcomes, disk, request.reads_data)
        sources = {each: runs[each] for each in comparison.feeding_blocks if each in runs}
        reasons = comparison.reasons() + [f"{each} is out of date" for each, run in sources.items() if run.out_of_date]
        is_edited = bool(reasons) and (comparison.is_edited or any(run.is_edited for run in sources.values()))
        runs[label] = _block_run(label, outcome, reasons, is_edited)
    return StoredRuns(runs, disk.stamps)


@functools.lru_cache(4)
def _cached_outcomes(base: Path, pipeline: str, _stamp: FileStamp) -> Outcomes:
    return read_outcomes(base, pipeline)


def _block_run(label: str, outcome: StoredOutcome, reasons: list[str], is_edited: bool) -> BlockRun:
    warnings: dict[BlockWarning, list[tuple[str, ...]]] = defaultdict(list)
    for item in sorted((each for each in outcome.items if each.warnings), key=lambda each: each.labels):
        for warning in item.warnings:
            warnings[warning].append(item.labels)
    failures = [*outcome.failures, *(item.failure for item in outcome.items if item.failure)]
    if len(reasons) > _MOST_REASONS:
        reasons = [*reasons[: _MOST_REASONS - 1], f"and {len(reasons) - _MOST_REASONS + 1:,} more"]
    return BlockRun(
        outcome.progress,
        outcome.outputs,
        outcome.only_item,
        [each.model_copy(update={"block": label}) for each in failures],
        outcome.logs,
        outcome.started_ns,
        outcome.overrides,
        dict(warnings),
        list(map(escaped, reasons)),
        is_edited,
    )
