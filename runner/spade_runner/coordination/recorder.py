"""Notes what a run made, for later runs, for `show` and for the editor."""

from contextlib import suppress

from spade_runner import events
from spade_runner.coordination.lookup import Attempt, short_key
from spade_runner.coordination.masking import masked_overrides
from spade_runner.coordination.outcomes import OutcomeRecorder
from spade_runner.jobs import Result
from spade_runner.plan import Plan, PlannedBlock
from spade_runner.preparation.preparer import Preparer
from spade_runner.scheduling.dataflow import Dataflow
from spade_runner.scheduling.scheduler import InvocationId, Scheduler
from spade_runner.state.history import History, PastBlock, PastInvocation, update_history
from spade_runner.state.latest import MOST_INVOCATIONS, write_latest
from spade_runner.state.store import Store


class RunRecorder:
    def __init__(self, plan: Plan, store: Store, scheduler: Scheduler, dataflow: Dataflow, preparer: Preparer) -> None:
        self._plan, self._store = plan, store
        self._scheduler, self._dataflow, self._preparer = scheduler, dataflow, preparer
        self._overrides = masked_overrides(plan)
        self.outcomes = OutcomeRecorder(plan, store, dataflow)
        self._history = History(store.identity.file)
        self._with_all_items: set[str] = set()

    def finished(self, invocation: InvocationId, attempt: Attempt, result: Result) -> None:
        self._history.umask |= result.umask
        folder = result.folder.removeprefix(self._store.folder)
        past = PastInvocation(folder, *self._causes(attempt), is_partial=self._dataflow.is_partial(invocation))
        self._block(invocation.block).invocations[attempt.labels] = past
        self.outcomes.finished(invocation, attempt, result)

    def failed(self, invocation: InvocationId, attempt: Attempt | None) -> None:
        past = PastInvocation(None, *self._causes(attempt) if attempt else ("", {}, ""), has_failed=True)
        self._block(invocation.block).invocations[self._dataflow.labels(invocation)] = past
        self.outcomes.failed(invocation, attempt)

    def block_completed(self, block: PlannedBlock) -> None:
        if self._dataflow.is_whole(block):
            self._with_all_items.add(block.id)
            self._block(block.id)

    def save_for_editor(self) -> None:
        for block in self._plan.blocks:
            total, is_whole = self._scheduler.total[block.id], block.id in self._with_all_items
            if is_whole and total <= MOST_INVOCATIONS and (key := self._preparer.latest_key(block)):
                results = {
                    tuple(self._dataflow.keys(each)): result for _, each, result in self._dataflow.results(block)
                }
                if len(results) == total:  # Items with one key could not be told apart.
                    with suppress(OSError):  # Only an editor misses it.
                        write_latest(self._store.folder, key, results)

    def save(self, failures: list[events.Failure]) -> None:
        pipeline = self._store.identity.pipeline
        update_history(self._store.folder, pipeline, self._history, self._with_all_items, self._plan.all_ids)
        self.outcomes.save(failures, self._with_all_items)

    def _causes(self, attempt: Attempt) -> tuple[str, dict[str, str], str]:
        self._history.dependencies[attempt.prepared.digest] = attempt.prepared.dependencies
        return attempt.prepared.digest, attempt.inputs, short_key(attempt)

    def _block(self, block: str) -> PastBlock:
        if block not in self._history.blocks:
            self._history.blocks[block] = PastBlock(self._store.identity.started_ns, self._overrides, {})
        return self._history.blocks[block]
