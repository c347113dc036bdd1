"""Takes each invocation from ready to finished: through the cache, or as a job."""

import logging
import os
from contextlib import suppress
from functools import partial

from spade_runner.coordination.background import BackgroundTasks
from spade_runner.coordination.reporter import Reporter
from spade_runner.coordination.results import ResultPublisher
from spade_runner.jobs import Done, Job, JobTemplate, Result
from spade_runner.plan import Plan, PlannedBlock
from spade_runner.preparation.arguments import ArgResolver
from spade_runner.preparation.preparer import Preparer
from spade_runner.scheduling.dataflow import Dataflow
from spade_runner.scheduling.scheduler import InvocationId, Scheduler
from spade_runner.state.cache import Cache, CacheKeys, cache_keys
from spade_runner.state.latest import MOST_INVOCATIONS, write_latest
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
        reporter: Reporter,
    ) -> None:
        self._blocks = {block.id: block for block in plan.blocks}
        self._options, self._store = plan.options, store
        self._scheduler, self._dataflow, self._args, self._preparer = scheduler, dataflow, args, preparer
        self._background, self._publisher, self._reporter = background, publisher, reporter
        self._cache = Cache(store.folder)
        self._templates: dict[TemplateOwner, JobTemplate] = {}
        self._awaiting_template: dict[TemplateOwner, list[InvocationId]] = {}
        self._cache_keys: dict[InvocationId, CacheKeys | None] = {}

    def job_for(self, invocation: InvocationId) -> Job | None:
        """None if it was cached, or must wait for its template. The scheduler then gives it again."""
        owner = invocation if invocation.block in self._args.item_users else invocation.block
        template = self._templates.pop(owner, None) if owner is invocation else self._templates.get(owner)
        if template is None:
            self._await_template(invocation, owner)
            return None
        given, store = self._dataflow.inputs_of(invocation), self._store
        keys = cache_keys(template.key, given) if template.key else None
        if keys and self._options.cache and (result := self._cache.find(keys, given.inputs)):
            _log.debug("%s is cached in %s", invocation.name, result.folder)
            self._reuse(invocation, given.keys, result)
            return None
        _log.debug("%s runs; its cache key is %.12s", invocation.name, keys and keys.content)
        self._cache_keys[invocation] = keys
        self._reporter.invocation(invocation, given.keys, "running")
        sandbox = self._options.sandbox
        return Job(
            invocation.name, template, given.inputs, given.metadata_files, store.folder, store.run_folder, sandbox
        )

    def job_done(self, invocation: InvocationId, job: Job, done: Done) -> None:
        _log.debug("%s is done after %.3f s, in %s", invocation.name, done.seconds, done.result.folder)
        if (keys := self._cache_keys.pop(invocation)) and done.reusable:
            command = job.template.command
            self._cache.commit(keys, done, command.collection if command else None)
        if done.unconfined:
            self._reporter.notice("bubblewrap is missing or cannot start here, so blocks run unconfined")
        self._reporter.invocation(invocation, self._dataflow.keys(invocation), "done", done.seconds)
        self._finish(invocation, done.result)

    def invalidate_edited_collections(self) -> None:
        for collection in self._preparer.edited_collections():
            self._cache.invalidate(collection)
            self._reporter.notice(f"files in {collection} changed during the run, so its blocks will run again")

    def _await_template(self, invocation: InvocationId, owner: TemplateOwner) -> None:
        block = self._blocks[invocation.block]
        if owner not in self._awaiting_template:
            if owner is invocation:
                args = self._args.of_item(block, self._dataflow.item(invocation), self._dataflow.keys(invocation))
            else:
                args = self._args.of_block(block)
            self._reporter.preparing(block.id)
            prepare = partial(self._preparer.prepare, block, args)
            self._background.submit(block.id, prepare, partial(self._prepared, block.id, owner))
        self._awaiting_template.setdefault(owner, []).append(invocation)

    def _prepared(self, block: str, owner: TemplateOwner, template: JobTemplate) -> None:
        self._templates[owner] = template
        self._reporter.prepared(block)
        for invocation in self._awaiting_template.pop(owner):
            self._scheduler.enqueue(invocation)

    def _reuse(self, invocation: InvocationId, item_keys: list[str], result: Result) -> None:
        if result.has_logs:
            with suppress(FileExistsError):
                os.symlink(result.folder, f"{self._store.run_folder}/{invocation.name}")
        self._reporter.invocation(invocation, item_keys, "cached")
        self._finish(invocation, result)
        self._reporter.flush()

    def _finish(self, invocation: InvocationId, result: Result) -> None:
        self._dataflow.record(invocation, result)
        for warning in result.warnings:
            self._reporter.notice(warning, invocation.block, f"{invocation.name}: " if invocation.indices else "")
        for block in self._scheduler.finish(invocation, len(result.expansion)):
            self._reporter.completed(block)
            self._publisher.block_completed(self._blocks[block])
            self._note_latest(self._blocks[block])

    def _note_latest(self, block: PlannedBlock) -> None:
        if (key := self._preparer.latest_key(block)) and self._scheduler.total[block.id] <= MOST_INVOCATIONS:
            results = {tuple(self._dataflow.keys(each)): result for _, each, result in self._dataflow.results(block)}
            # Items with one key could not be told apart.
            if len(results) == self._scheduler.total[block.id]:
                with suppress(OSError):  # Only an editor misses it.
                    write_latest(self._store.folder, key, results)
