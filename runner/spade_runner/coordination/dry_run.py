"""Tells what a run would do, and why. It runs no block, installs nothing and writes nothing."""

import threading
from collections import defaultdict
from contextlib import closing
from functools import partial

from spade_platform.paths import slashed
from spade_runner import events
from spade_runner.coordination.failures import Failures
from spade_runner.coordination.lookup import Attempt, CacheLookup
from spade_runner.coordination.reporter import Emit, Reasons
from spade_runner.coordination.selection import ItemSelection
from spade_runner.errors import encodable
from spade_runner.executors.pool import Pool
from spade_runner.jobs import Failed
from spade_runner.plan import Plan, PlannedBlock
from spade_runner.preparation.arguments import ArgResolver
from spade_runner.preparation.preparer import PreparedBlock, Preparer
from spade_runner.scheduling.dataflow import Dataflow
from spade_runner.scheduling.scheduler import InvocationId, Scheduler
from spade_runner.state.cache import Cache
from spade_runner.state.journal import RunIdentity
from spade_runner.state.store import store_folder


class DryRun:
    """It follows the cache as far as that goes. Past a block that must run, inputs are unknown."""

    def __init__(self, plan: Plan, emit: Emit, cancel: threading.Event, failures: Failures) -> None:
        self._plan, self._emit, self._cancel, self._failures = plan, emit, cancel, failures
        self._blocks = {block.id: block for block in plan.blocks}
        self._scheduler, self._dataflow = Scheduler(plan.blocks), Dataflow(plan.blocks)
        self._selection = ItemSelection(plan)
        self._pool, self._args = Pool(cancel), ArgResolver(plan)
        self._preparer = Preparer(plan, self._args, self._pool, self._notify)
        store, pipeline = slashed(store_folder(plan.folder)), RunIdentity.of(plan.folder, plan.name, plan.file).pipeline
        self._lookup = CacheLookup(plan, store, pipeline, Cache(store, plan.all_ids, None))
        self._prepared: dict[str, PreparedBlock] = {}
        self._reasons: dict[str, Reasons] = defaultdict(Reasons)

    def run(self) -> bool:
        for notice in self._plan.notices:
            self._emit(events.Notice(message=notice))
        with closing(self._pool):
            for block in self._plan.blocks:
                with self._failures.catching(block.id):
                    self._preparer.locate(block)
            while self._may_go_on() and (invocation := self._scheduler.take()):
                try:
                    self._look_up(invocation)
                except Exception as error:
                    self._failures.add_invocation(invocation, self._dataflow.keys(invocation), Failed.from_error(error))
            if self._may_go_on():
                self._selection.check(self._scheduler)
            for block in self._plan.blocks:
                with self._failures.catching(block.id):
                    if self._may_go_on():
                        self._emit(self._forecast(block))
        return self._may_go_on()

    def _may_go_on(self) -> bool:
        return not (self._failures.events or self._cancel.is_set())

    def _look_up(self, invocation: InvocationId) -> None:
        block, dataflow = self._blocks[invocation.block], self._dataflow
        if dataflow.supply(invocation) == "whole":
            if block.id in self._args.item_users:
                args = self._args.of_item(block, dataflow.item(invocation), dataflow.keys(invocation))
                prepared = self._preparer.prepare(block, args)
            else:
                prepared = self._prepare(block)
            attempt = Attempt.of(prepared, dataflow.inputs_of(invocation), dataflow.labels(invocation))
            if result := self._lookup.find(attempt):
                self._selection.note(block, result)
                self._scheduler.finish(invocation, dataflow.record(invocation, result))
                return
            self._reasons[block.id].add(self._lookup.reasons(attempt))
        dataflow.record_gap(invocation)
        self._scheduler.abandon(invocation)

    def _prepare(self, block: PlannedBlock) -> PreparedBlock:
        if block.id not in self._prepared:
            self._prepared[block.id] = self._preparer.prepare(block, self._args.of_block(block))
        return self._prepared[block.id]

    def _forecast(self, block: PlannedBlock) -> events.Forecast:
        total, cached = self._scheduler.total[block.id], self._scheduler.done[block.id]
        forecast = partial(events.Forecast, block=block.id, total=total, cached=cached)
        if not self._scheduler.has_gaps(block):
            return forecast(state="cached", reasons=[])
        reasons = self._reasons[block.id].first
        if not (reasons or cached or block.id in self._args.item_users):
            reasons = self._lookup.reasons_without_inputs(self._prepare(block))
        if reasons:
            return forecast(state="runs", reasons=list(map(encodable, reasons)))
        unknown = (each for each in block.depends_on if self._scheduler.has_gaps(self._blocks[each]))
        return forecast(state="may-run", reasons=[f"if {each} gives another result" for each in unknown])

    def _notify(self, message: str, block: str) -> None:
        self._emit(events.Notice(message=encodable(message), block=block))
