"""Describes how a run made its results. It has no times, so that equal runs give equal records, and no secrets."""

import platform
import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from spade_runner import __version__, bundled
from spade_runner.coordination.masking import masked, masked_params
from spade_runner.coordination.source_digests import SourceDigests
from spade_runner.jobs import EMPTY_FOLDER, Result, StoredFile
from spade_runner.plan import Plan, PlannedBlock
from spade_runner.preparation.preparer import PreparedBlock
from spade_runner.preparation.sources import SourceFile
from spade_runner.scheduling.dataflow import Dataflow
from spade_runner.state.ledger import RunDescription
from spade_runner.state.store import Store
from spade_runner.system import files


class RunProvenance:
    def __init__(self, plan: Plan, store: Store, dataflow: Dataflow) -> None:
        self._plan, self._dataflow = plan, dataflow
        self._digests = SourceDigests(store)
        self._prepared: dict[str, PreparedBlock] = {}
        self._sources: dict[str, dict[str, SourceFile]] = defaultdict(dict)
        self._blocks: dict[str, dict[str, Any]] = {}
        self._results: dict[str, dict[str, Any]] = {}

    def prepared(self, prepared: PreparedBlock) -> None:
        self._prepared[prepared.template.block] = prepared
        self._sources[prepared.template.block] |= {file.name: file for file in prepared.sources.files}

    def add_block(self, block: PlannedBlock, is_needed: Callable[[], bool]) -> None:
        """Reads its sources, which may take long. Safe to call from any thread, once the block is complete."""
        results = [result for _, _, result in self._dataflow.results(block)]
        described: dict[str, Any] = {"type": block.name, "version": block.version, "args": masked(block.args)}
        described |= {"after": block.depends_on} if block.depends_on else {}
        if prepared := self._prepared.get(block.id):
            described |= _environment(prepared) | self._describe_sources(prepared, results, is_needed)
        if self._dataflow.is_whole(block):
            listings = [each for result in results for each in result.outputs.items()]
            listings += [
                (item.key, item.files) for result in results for each in result.items.values() for item in each
            ]
            hashes = [(name, [(file.name, file.digest) for file in listing]) for name, listing in listings]
            described["outputs_sha256"] = files.digest_of(hashes)
        self._blocks[block.id] = described

    def add_result(self, name: str, block: PlannedBlock, listing: list[StoredFile], is_partial: bool) -> None:
        hashes = {file.name: file.digest for file in listing if file.digest != EMPTY_FOLDER}
        self._results[name] = {"block": block.id, **({"partial": True} if is_partial else {}), "sha256": hashes}

    def describe(self, is_full_run: bool) -> RunDescription:
        plan = self._plan
        self._digests.save(is_full_run)
        return {
            "pipeline": {"file": plan.file or plan.name, "sha256": plan.digest},
            "params": masked_params(plan),
            "versions": {"spade-lsp": __version__, "python": platform.python_version(), **bundled.library_versions()},
            "results": dict(sorted(self._results.items())),
            "blocks": {block.id: self._blocks[block.id] for block in plan.blocks if block.id in self._blocks},
        }

    def _describe_sources(
        self, prepared: PreparedBlock, results: list[Result], is_needed: Callable[[], bool]
    ) -> dict[str, object]:
        template = prepared.template
        sources = [each for each in self._sources[template.block].values() if each.stamp or "://" in each.name]
        if not sources:
            return {}
        # A bundled block that gives a file of a source's name and size has copied it.
        listings = [] if template.command else [each for result in results for each in result.outputs.values()]
        digests = self._digests.of(sources, (file for listing in listings for file in listing), is_needed)
        names = (masked(source.name.removeprefix(f"{template.base}/")) for source in sources)
        return {"sources": dict(zip(names, (_source(each, digests.get(each.name)) for each in sources), strict=True))}


def _environment(prepared: PreparedBlock) -> dict[str, object]:
    """Of a user's block. Variables are only named, since any of them may hold a secret."""
    if not prepared.template.command:
        return {}
    dependencies = prepared.dependencies
    return {
        "code_sha256": dependencies["code"].digest,
        "packages": [re.sub(r"\.(dist-info|json)\b", "", each) for each in dependencies["package"].versions.values()],
        "variables": list(dependencies["variable"].versions),
    }


def _source(source: SourceFile, digest: str | None) -> dict[str, object]:
    """One that was not hashed is told by its time, or by a digest of its server's ETag or date."""
    if digest:
        return {"bytes": source.size, "sha256": digest}
    return {"bytes": source.size} | ({"modified_ns": source.stamp[1]} if source.stamp else {"version": source.version})
