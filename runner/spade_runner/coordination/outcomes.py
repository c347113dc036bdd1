"""Collects how each block of a run fares, for an editor to show afterwards."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from spade_runner import events
from spade_runner.coordination.lookup import Attempt
from spade_runner.coordination.masking import masked_overrides
from spade_runner.errors import RunError, describe
from spade_runner.jobs import Result, StoredFile
from spade_runner.plan import Plan, PlannedBlock
from spade_runner.preparation.preparer import PreparedBlock
from spade_runner.preparation.recipes import local_stamps, recipe_of
from spade_runner.preparation.sources import named_sources
from spade_runner.scheduling.dataflow import Dataflow
from spade_runner.scheduling.scheduler import InvocationId
from spade_runner.state.outcomes import ITEM_VALUES, ItemOutcome, Outcomes, StoredOutcome, short_digest, update_outcomes
from spade_runner.state.store import Store

_FAILURES_IN_FULL = 10
_SHORT_TAIL = 1000

_log = logging.getLogger(__name__)


class OutcomeRecorder:
    def __init__(self, plan: Plan, store: Store, dataflow: Dataflow) -> None:
        self._plan, self._store, self._dataflow = plan, store, dataflow
        self._run = Outcomes.model_construct(folder=plan.folder.resolve(), blocks={}, recipes={}, versions={})
        self._selects_items, self._overrides = plan.selects_items, masked_overrides(plan)
        self._recipes = {block.id: self._add_recipe(block) for block in plan.blocks}
        self._items: dict[str, dict[str, ItemOutcome]] = defaultdict(dict)
        """By block, and then by the name of the invocation."""
        self._version_keys: dict[str, tuple[str, str, str, str]] = {}
        """By the digest of a prepared block."""
        self._undeclared: dict[str, list[str]] = {}
        self._progress: dict[str, events.Progress] = {}
        self._outputs: dict[str, events.Outputs] = {}

    def note(self, event: events.Event) -> None:
        if isinstance(event, events.Progress):
            self._progress[event.block] = event
        elif isinstance(event, events.Outputs):
            self._outputs[event.block] = event

    def finished(self, invocation: InvocationId, attempt: Attempt, result: Result) -> None:
        self._run.umask |= result.umask
        gave = {name: _digest(listing) for name, listing in result.outputs.items() if name not in result.items}
        expansion = {
            label: gave
            | {name: _digest(items[index].files) for name, items in result.items.items()}
            | {ITEM_VALUES: _digest_of_values(result.expansion[index].values)}
            for index, label in enumerate(self._dataflow.expanded_labels(invocation))
        }
        warnings = (*attempt.prepared.warnings, *result.warnings)
        recipe, versions = self._recipes[invocation.block], self._versions_of(attempt.prepared)
        item = ItemOutcome(attempt.labels, recipe, *versions, gave, expansion, warnings=warnings)
        self._items[invocation.block][invocation.name] = item

    def failed(self, invocation: InvocationId, attempt: Attempt | None) -> None:
        self._run.umask |= attempt.given.umask | attempt.prepared.sources.umask if attempt else 0
        labels = attempt.labels if attempt else self._dataflow.labels(invocation)
        versions = self._versions_of(attempt.prepared) if attempt else ("", "", "", "")
        self._items[invocation.block][invocation.name] = ItemOutcome(labels, self._recipes[invocation.block], *versions)

    def save(self, failures: list[events.Failure], whole: set[str]) -> None:
        """The `whole` blocks met all their items."""
        own_failures: dict[str | None, list[events.Failure]] = defaultdict(list)
        for count, failure in enumerate(failures):
            items = self._items[failure.block or ""]
            if (name := failure.invocation or "") in items:
                items[name] = items[name]._replace(failure=failure if count < _FAILURES_IN_FULL else _short(failure))
            else:
                own_failures[failure.block].append(failure)
        for block in self._plan.blocks:
            if block.id in self._progress and (self._items[block.id] or own_failures[block.id] or block.id in whole):
                self._run.blocks[block.id] = self._block(block, own_failures[block.id], block.id in whole)
        try:
            self._restamp_undeclared()
            update_outcomes(self._store.identity.pipeline, self._run, self._plan.all_ids)
        except (RunError, OSError) as error:  # Only an editor misses them.
            _log.debug("the outcomes were not saved: %s", describe(error))

    def _block(self, block: PlannedBlock, failures: list[events.Failure], is_whole: bool) -> StoredOutcome:
        return StoredOutcome(
            started_ns=self._store.identity.started_ns,
            logs=Path(self._store.run_folder),
            recipe=self._recipes[block.id],
            progress=self._progress[block.id],
            outputs=self._outputs.get(block.id),
            only_item=self._plan.only_item(block.id) if self._selects_items else [],
            overrides=self._overrides,
            is_whole=is_whole,
            failures=failures,
            items=list(self._items[block.id].values()),
        )

    def _add_recipe(self, block: PlannedBlock) -> str:
        recipe = recipe_of(block, self._plan.params, self._plan.overridden)
        self._run.recipes[key := short_digest(recipe)] = recipe
        return key

    def _versions_of(self, prepared: PreparedBlock) -> tuple[str, str, str, str]:
        """The keys of its code, its packages, its sources and its paths."""
        if prepared.digest not in self._version_keys:
            code, packages = (
                self._add_versions(each.digest[:16], each.versions) if each else ""
                for each in (prepared.dependencies.get("code"), prepared.dependencies.get("package"))
            )
            stamps = local_stamps(prepared.sources.files)
            sources = self._add_versions(short_digest([stamps, prepared.undeclared_paths]), stamps)
            self._undeclared[sources] = prepared.undeclared_paths
            of_item = prepared.item_paths
            paths = self._add_versions(short_digest(of_item), of_item) if of_item else ""
            self._version_keys[prepared.digest] = code, packages, sources, paths
        return self._version_keys[prepared.digest]

    def _add_versions(self, key: str, versions: Mapping[str, str]) -> str:
        self._run.versions[key] = versions
        return key

    def _restamp_undeclared(self) -> None:
        """A block may have written to such a path, which must not put its own result out of date."""
        for key, paths in self._undeclared.items():
            if paths:
                now = local_stamps(named_sources(paths, [], self._run.folder).files)
                self._run.versions[key] = {**self._run.versions[key], **now}


def _digest(listing: list[StoredFile]) -> str:
    return _digest_of_text("\0".join([file.digest + file.name for file in listing]))


def _digest_of_values(values: Mapping[str, object]) -> str:
    return _digest_of_text(repr(dict(values))) if values else ""


def _digest_of_text(text: str) -> str:
    """`short_digest` goes through JSON, which costs more than the hash, and this is done for each item."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


def _short(failure: events.Failure) -> events.Failure:
    return failure.model_copy(update={"stdout_tail": "", "stderr_tail": failure.stderr_tail[-_SHORT_TAIL:]})
