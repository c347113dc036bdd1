"""Takes each invocation from ready to ended: through the cache, as a job, or without a result."""

import logging
from contextlib import suppress
from functools import partial

from spade_platform import links
from spade_runner.coordination.background import BackgroundTasks
from spade_runner.coordination.lookup import Attempt, CacheLookup
from spade_runner.coordination.recorder import RunRecorder
from spade_runner.coordination.reporter import Reporter
from spade_runner.coordination.results import ResultPublisher
from spade_runner.coordination.selection import ItemSelection
from spade_runner.jobs import Done, Job, Result
from spade_runner.plan import Plan, PlannedBlock
from spade_runner.preparation.arguments import ArgResolver, declared_destinations
from spade_runner.preparation.preparer import PreparedBlock, Preparer
from spade_runner.scheduling.dataflow import Dataflow
from spade_runner.scheduling.scheduler import InvocationId, Scheduler
from spade_runner.state.cache import Cache, confirm
from spade_runner.state.store import Store

TemplateOwner = str | InvocationId
"""A block or, if its args use the item, each of its invocations."""

_log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(
        self,
        plan: Plan,
        store: Store,
        scheduler: Scheduler,
        dataflow: Dataflow,
        args: ArgResolver,
        preparer: Preparer,
        background: BackgroundTasks,
        publisher: ResultPublisher,
        recorder: RunRecorder,
        reporter: Reporter,
    ) -> None:
        self._blocks = {block.id: block for block in plan.blocks}
        self._options, self._store = plan.options, store
        self._scheduler, self._dataflow, self._args, self._preparer = scheduler, dataflow, args, preparer
        self._background, self._publisher, self._recorder, self._reporter = background, publisher, recorder, reporter
        self._cache = Cache(store.folder, plan.all_ids, store.journal)
        self._lookup = CacheLookup(plan, store.folder, store.identity.pipeline, self._cache)
        self.selection = ItemSelection(plan)
        self._prepared: dict[TemplateOwner, PreparedBlock] = {}
        self._awaiting_template: dict[TemplateOwner, list[InvocationId]] = {}
        self._broken: set[str] = set()
        self._attempts: dict[InvocationId, Attempt] = {}
        self._unreported: dict[InvocationId, list[str]] = {}

    def job_for(self, invocation: InvocationId) -> Job | None:
        """None if it has ended, or must wait for its template. The scheduler then gives it again."""
        block, store = self._blocks[invocation.block], self._store
        if not self._can_run(block, invocation):
            self._abandon(invocation)
            return None
        owner = invocation if block.id in self._args.item_users else block.id
        prepared = self._prepared.pop(owner, None) if owner is invocation else self._prepared.get(owner)
        if prepared is None:
            self._await_template(invocation, owner)
            return None
        given = self._dataflow.inputs_of(invocation)
        attempt = Attempt.of(prepared, given, self._dataflow.labels(invocation))
        if result := self._lookup.find(attempt):
            self._reuse(invocation, attempt, result)
            return None
        reasons = self._lookup.reasons(attempt)
        _log.debug("%s runs; its cache key is %.12s, and %s", invocation.name, attempt.keys.content, reasons)
        self._attempts[invocation] = attempt
        self._unreported[invocation] = reasons
        return Job(
            invocation.name,
            prepared.template,
            given.inputs,
            given.metadata_files,
            store.folder,
            store.run_folder,
            self._options.sandbox,
            given.umask | prepared.sources.umask,
            block.timeout,
        )

    def job_started(self, invocation: InvocationId) -> None:
        if (reasons := self._unreported.pop(invocation, None)) is not None:
            self._reporter.invocation(invocation, self._attempts[invocation].given.keys, "running", reasons=reasons)

    def job_done(self, invocation: InvocationId, done: Done) -> None:
        _log.debug("%s is done after %.3f s, in %s", invocation.name, done.seconds, done.result.folder)
        attempt = self._attempts.pop(invocation)
        if done.reusable:
            self._cache.commit(attempt.keys, invocation.block, done)
        if done.notice:
            self._reporter.notice(done.notice)
        self._reporter.invocation(invocation, attempt.given.keys, "done", done.seconds)
        self._finish(invocation, attempt, done.result)

    def failed(self, invocation: InvocationId) -> None:
        self._recorder.failed(invocation, self._attempts.pop(invocation, None))
        self._reporter.failed(invocation.block, self._dataflow.keys(invocation))
        if self._options.goes_on:
            self._abandon(invocation)

    def give_up(self, block: str) -> None:
        """None of its invocations can run, and one failure says why."""
        self._broken.add(block)

    def confirm_code(self) -> bool:
        """Returns whether all of it was left alone."""
        others = self._cache.unconfirmed_runs()  # First, so that the check covers all their time.
        held, edited = self._preparer.recheck_code()
        for run_folder, witness in [*((self._store.run_folder, each) for each in held), *others]:
            if witness in held:
                confirm(run_folder, witness)
        for collection in edited:
            self._reporter.notice(f"files in {collection} changed during the run, so its blocks will run again")
        return not edited

    def _can_run(self, block: PlannedBlock, invocation: InvocationId) -> bool:
        supply = "missing" if block.id in self._broken else self._dataflow.supply(invocation)
        if supply != "partial" or not self._options.allow_partial:
            return supply == "whole"
        # A file at the user's own path could not be told from a whole result.
        if writes := bool(declared_destinations(block, block.args)):
            self._reporter.notice("not run, since what it would save is partial", block.id)
        return not writes

    def _await_template(self, invocation: InvocationId, owner: TemplateOwner) -> None:
        block = self._blocks[invocation.block]
        if owner not in self._awaiting_template:
            if owner is invocation:
                args = self._args.of_item(block, self._dataflow.item(invocation), self._dataflow.keys(invocation))
            else:
                args = self._args.of_block(block)
            self._reporter.preparing(block.id)
            self._background.submit(
                block.id,
                partial(self._preparer.prepare, block, args),
                partial(self._prepared.__setitem__, owner),
                after=partial(self._end_preparation, block.id, owner),
            )
        self._awaiting_template.setdefault(owner, []).append(invocation)

    def _end_preparation(self, block: str, owner: TemplateOwner) -> None:
        self._reporter.prepared(block)
        if prepared := self._prepared.get(owner):
            self._publisher.prepared(prepared)
        elif owner == block:
            self.give_up(block)
        for invocation in self._awaiting_template.pop(owner):
            if prepared or owner == block:
                self._scheduler.enqueue(invocation)
            else:
                self.failed(invocation)

    def _reuse(self, invocation: InvocationId, attempt: Attempt, result: Result) -> None:
        _log.debug("%s is cached in %s", invocation.name, result.folder)
        if result.has_logs:
            with suppress(FileExistsError):
                links.link_folder(result.folder, f"{self._store.run_folder}/{invocation.name}", needed="logs")
        self._reporter.invocation(invocation, attempt.given.keys, "cached")
        self._finish(invocation, attempt, result)
        self._reporter.flush()

    def _finish(self, invocation: InvocationId, attempt: Attempt, result: Result) -> None:
        items = self._dataflow.record(invocation, result)
        self.selection.note(self._blocks[invocation.block], result)
        self._recorder.finished(invocation, attempt, result)
        for warning in attempt.prepared.warnings:
            self._reporter.warning(warning, invocation.block)
        for warning in result.warnings:
            self._reporter.warning(warning, invocation.block, attempt.given.keys)
        self._complete(self._scheduler.finish(invocation, items))

    def _abandon(self, invocation: InvocationId) -> None:
        self._dataflow.record_gap(invocation)
        self._complete(self._scheduler.abandon(invocation))

    def _complete(self, blocks: list[str]) -> None:
        for block in map(self._blocks.__getitem__, blocks):
            self._reporter.completed(block, block.id in self._dataflow.partial_blocks, self._dataflow.is_whole(block))
            self._publisher.block_completed(block)
            self._recorder.block_completed(block)
