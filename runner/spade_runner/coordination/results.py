"""Publishes and previews the outputs of each block that completes."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from spade_blocks.conventions.yaml_text import yaml_text
from spade_runner import events
from spade_runner.coordination.background import BackgroundTasks
from spade_runner.coordination.previews import describe_output
from spade_runner.coordination.provenance import RunProvenance
from spade_runner.coordination.reporter import Emit
from spade_runner.errors import encodable
from spade_runner.executors.pool import Pool
from spade_runner.jobs import EMPTY_FOLDER, StoredFile
from spade_runner.plan import Plan, PlannedBlock
from spade_runner.preparation.preparer import PreparedBlock
from spade_runner.scheduling.dataflow import Dataflow
from spade_runner.state.results_folder import PARTIAL, ResultsFolder
from spade_runner.state.store import Store
from spade_runner.system import files

_LARGEST_COPIED_HERE = 2**24
_MOST_COPIED_HERE = 100


class ResultPublisher:
    """A result is the output of a block that no other depends on."""

    def __init__(
        self, plan: Plan, store: Store, dataflow: Dataflow, pool: Pool, background: BackgroundTasks, emit: Emit
    ) -> None:
        self._plan, self._store, self._dataflow = plan, store, dataflow
        self._pool, self._background, self._emit = pool, background, emit
        self._consumed = {source for block in plan.blocks for source in block.depends_on}
        pipeline = plan.folder.absolute() / (plan.file or plan.name)
        self._folder = ResultsFolder(plan.out.absolute(), pipeline, store.identity.started_ns)
        self._provenance = RunProvenance(plan, store, dataflow)
        self._pending = 0
        self.has_ended = False

    @property
    def is_busy(self) -> bool:
        return bool(self._pending)

    def prepared(self, prepared: PreparedBlock) -> None:
        self._provenance.prepared(prepared)

    def block_completed(self, block: PlannedBlock) -> None:
        if not (self._dataflow.is_whole(block) or next(self._dataflow.results(block), None)):
            return
        self._submit(block.id, partial(self._record, block))
        if block.id not in self._consumed or self._plan.options.preview_all:
            self._submit(block.id, partial(self._publish_and_describe, block))

    def run_ended(self, has_succeeded: bool) -> None:
        """Call it when not busy."""
        plan = self._plan
        is_full_run = has_succeeded and plan.is_full
        is_own_folder = plan.out.parent == plan.folder / "results" and plan.out.name.partition("@")[0] == plan.name
        names = None if is_own_folder else {block.removeprefix("@") for block in plan.all_ids}

        def close() -> list[events.Event]:
            outdated = self._folder.close(self._provenance.describe(is_full_run), names, is_full_run)
            self.has_ended = True
            paths = ", ".join(str(self._folder.path / name) for name in outdated)
            return [_notice(f"these results of an earlier run are out of date: {paths}", None)] if outdated else []

        self._submit(None, close)

    def _submit(self, block: str | None, work: Callable[[], list[events.Event]]) -> None:
        def report(reports: list[events.Event]) -> None:
            for each in reports:
                self._emit(each)

        def count_down() -> None:
            self._pending -= 1

        self._pending += 1
        self._background.submit(block, work, report, after=count_down)

    def _record(self, block: PlannedBlock) -> list[events.Event]:
        self._provenance.add_block(block, lambda: not self._pool.is_closed)
        return []

    def _publish_and_describe(self, block: PlannedBlock) -> list[events.Event]:
        is_partial = not self._dataflow.is_whole(block)
        destination, reports = (None, []) if block.id in self._consumed else self._publish(block, is_partial)
        artifacts = []
        if first := next(self._dataflow.results(block), None):
            numbers, _, result = first
            for name in result.outputs:
                folder = destination.joinpath(name, *numbers) if destination else Path(result.folder, "outputs", name)
                artifacts.append(describe_output(result, name, folder, self._pool))
        published = destination is not None
        return [*reports, events.Outputs(block=block.id, artifacts=artifacts, published=published, partial=is_partial)]

    def _publish(self, block: PlannedBlock, is_partial: bool) -> tuple[Path | None, list[events.Event]]:
        name = block.id.removeprefix("@") + PARTIAL * is_partial
        listing = _laid_out(block, self._dataflow, self._store)
        # A worker can be stopped at once by a cancel, but takes longer to start than a few files take to copy.
        if len(listing) <= _MOST_COPIED_HERE and sum(file.size for file in listing) <= _LARGEST_COPIED_HERE:
            kept = self._folder.add(name, listing)
        else:
            kept = self._pool.call(ResultsFolder.add, self._folder, name, listing)
        if kept is None:
            return None, [_notice(f"a newer run has put its results in {self._folder.path}, and they stay", block.id)]
        self._provenance.add_result(name, block, listing, is_partial)
        others = f" and {len(kept) - 1} more" if len(kept) > 1 else ""
        messages = [f"your version of a result was in the way, and is kept as {kept[0]}{others}"] if kept else []
        return self._folder.path / name, [_notice(message, block.id) for message in messages]


def _notice(message: str, block: str | None) -> events.Event:
    return events.Notice(message=encodable(message), block=block)


def _laid_out(block: PlannedBlock, dataflow: Dataflow, store: Store) -> list[StoredFile]:
    """`<output>/<file>`, or inside maps `<output>/001/002/<file>` with `items.yaml` to say whose they are."""
    laid_out = [StoredFile(name, "", EMPTY_FOLDER, 0, 0) for name in block.outputs]
    items, umask = [], 0
    for numbers, invocation, result in dataflow.results(block):
        items.append({"folder": "/".join(numbers), "invocation": invocation.name, "keys": dataflow.keys(invocation)})
        umask |= result.umask
        for name, listing in result.outputs.items():
            folder = "/".join([name, *numbers])
            renamed = [file._replace(name=f"{folder}/{file.name}") for file in listing]
            laid_out += renamed or [StoredFile(folder, "", EMPTY_FOLDER, 0, 0)]
    if block.context:
        path = f"{store.run_folder}/.items-{block.uuid}"
        files.write(path, yaml_text({"items": items}), umask)
        status = os.stat(path)
        laid_out.append(StoredFile("items.yaml", path, files.file_digest(path), status.st_size, status.st_mtime_ns))
    return laid_out
