"""Publishes and previews the outputs of each block that completes."""

import os
from functools import partial
from pathlib import Path

from spade_blocks.conventions.yaml_text import yaml_text
from spade_runner import events
from spade_runner.coordination.background import BackgroundTasks
from spade_runner.coordination.previews import preview
from spade_runner.coordination.reporter import Emit
from spade_runner.errors import encodable
from spade_runner.executors.pool import Pool
from spade_runner.jobs import EMPTY_FOLDER, StoredFile
from spade_runner.plan import Plan, PlannedBlock
from spade_runner.scheduling.dataflow import Dataflow
from spade_runner.state.publishing import publish
from spade_runner.state.store import Store
from spade_runner.system import files


class ResultPublisher:
    """A result is the output of a block that no other depends on."""

    def __init__(
        self, plan: Plan, store: Store, dataflow: Dataflow, pool: Pool, background: BackgroundTasks, emit: Emit
    ) -> None:
        self._plan, self._store, self._dataflow = plan, store, dataflow
        self._pool, self._background, self._emit = pool, background, emit
        self._consumed = {source for block in plan.blocks for source in block.depends_on}
        self._pending: set[str] = set()

    @property
    def is_busy(self) -> bool:
        return bool(self._pending)

    def block_completed(self, block: PlannedBlock) -> None:
        if block.id not in self._consumed or self._plan.options.preview_all:
            self._pending.add(block.id)
            work = partial(self._publish_and_describe, block)
            self._background.submit(block.id, work, self._report, cleanup=partial(self._pending.remove, block.id))

    def _report(self, reports: list[events.Event]) -> None:
        for report in reports:
            self._emit(report)

    def _publish_and_describe(self, block: PlannedBlock) -> list[events.Event]:
        reports: list[events.Event] = []
        destination = None if block.id in self._consumed else self._plan.out.absolute() / block.id.removeprefix("@")
        if destination and (
            kept := self._pool.call(publish, destination, _laid_out(block, self._dataflow, self._store))
        ):
            others = f" and {len(kept) - 1} more" if len(kept) > 1 else ""
            message = f"your version of a result was in the way, and is kept as {kept[0]}{others}"
            reports.append(events.Notice(message=encodable(message), block=block.id))
        artifacts = []
        if first := next(self._dataflow.results(block), None):
            numbers, _, result = first
            for name, listing in result.outputs.items():
                folder = destination.joinpath(name, *numbers) if destination else Path(result.folder, "outputs", name)
                artifacts.append(self._artifact(name, folder, listing))
        return [*reports, events.Outputs(block=block.id, artifacts=artifacts, published=destination is not None)]

    def _artifact(self, name: str, folder: Path, listing: list[StoredFile]) -> events.Artifact:
        contents = [file for file in listing if file.digest != EMPTY_FOLDER]
        only = contents[0] if len(contents) == 1 and contents[0].name == encodable(contents[0].name) else None
        return events.Artifact(
            output=name,
            path=folder / only.name if only else folder,
            files=len(contents),
            bytes=sum(file.size for file in contents),
            table=preview(only, self._store, self._pool) if only else None,
        )


def _laid_out(block: PlannedBlock, dataflow: Dataflow, store: Store) -> list[StoredFile]:
    """`<output>/<file>`, or inside maps `<output>/001/002/<file>` with `items.yaml` to say whose they are."""
    laid_out = [StoredFile(name, "", EMPTY_FOLDER, 0, 0) for name in block.outputs]
    items = []
    for numbers, invocation, result in dataflow.results(block):
        items.append({"folder": "/".join(numbers), "invocation": invocation.name, "keys": dataflow.keys(invocation)})
        for name, listing in result.outputs.items():
            folder = "/".join([name, *numbers])
            renamed = [file._replace(name=f"{folder}/{file.name}") for file in listing]
            laid_out += renamed or [StoredFile(folder, "", EMPTY_FOLDER, 0, 0)]
    if block.context:
        path = f"{store.run_folder}/.items-{block.uuid}"
        files.write(path, yaml_text({"items": items}))
        status = os.stat(path)
        laid_out.append(StoredFile("items.yaml", path, files.file_digest(path), status.st_size, status.st_mtime_ns))
    return laid_out
