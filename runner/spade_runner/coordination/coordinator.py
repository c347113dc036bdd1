"""The main loop of a run: it keeps an executor busy until the plan is complete, fails or is cancelled.

All state is changed by one thread. Workers and other threads reach it through the event loop.
"""

import logging
import threading
from contextlib import closing
from functools import partial
from pathlib import Path

from spade_runner import events
from spade_runner.coordination.background import BackgroundTasks
from spade_runner.coordination.dispatcher import Dispatcher
from spade_runner.coordination.failures import Failures
from spade_runner.coordination.reporter import PROGRESS_SECONDS, Emit, Reporter
from spade_runner.coordination.results import ResultPublisher
from spade_runner.errors import RunError
from spade_runner.executors import Executor
from spade_runner.executors.event_loop import EventLoop
from spade_runner.executors.local import LocalExecutor
from spade_runner.executors.pool import Pool
from spade_runner.jobs import Done, Job, Outcome
from spade_runner.plan import Plan
from spade_runner.preparation.arguments import ArgResolver
from spade_runner.preparation.preparer import Preparer
from spade_runner.scheduling.dataflow import Dataflow
from spade_runner.scheduling.scheduler import InvocationId, Scheduler
from spade_runner.state.store import Store

_log = logging.getLogger(__name__)


class Coordinator:
    def __init__(self, plan: Plan, store: Store, emit: Emit, cancel: threading.Event, failures: Failures) -> None:
        self._plan, self._store, self._emit, self._cancel, self._failures = plan, store, emit, cancel, failures
        self._scheduler = Scheduler(plan.blocks)
        self._dataflow = Dataflow(plan.blocks)
        self._reporter = Reporter(emit, self._scheduler)
        self._loop = EventLoop()
        self._pool = Pool()
        self._background = BackgroundTasks(self._loop, failures)
        args = ArgResolver(plan)
        self._preparer = Preparer(plan, args, self._pool, self._notify)
        self._publisher = ResultPublisher(plan, store, self._dataflow, self._pool, self._background, emit)
        self._dispatcher = Dispatcher(
            plan,
            store,
            self._scheduler,
            self._dataflow,
            args,
            self._preparer,
            self._background,
            self._publisher,
            self._reporter,
        )
        self._in_flight: dict[str, InvocationId] = {}

    def run(self) -> bool:
        """Returns whether every block is complete, with its results published."""
        blocks = [block.id for block in self._plan.blocks]
        self._emit(events.Started(blocks=blocks, logs=Path(self._store.run_folder)))
        if self._plan.options.debug:
            self._reporter.notice(f"the debug log is {self._failures.log_path}")
        _log.debug("running %s in %s: %s", ", ".join(blocks), self._plan.folder, self._plan.options)
        with closing(self._loop), closing(self._background), closing(self._pool):
            with self._failures.catching(None):
                self._execute()
            self._loop.run_once(0)
            # After a failure, a result that is being copied is finished, so that it does not mix two runs.
            while self._publisher.is_busy and not self._cancel.is_set():
                self._wait()
        with self._failures.catching(None):
            self._dispatcher.invalidate_edited_collections()
        self._reporter.halted(blocks, {failure.block for failure in self._failures.events})
        return self._is_complete() and not self._publisher.is_busy

    def _execute(self) -> None:
        for block in self._plan.blocks:
            with self._failures.catching(block.id):
                self._preparer.locate(block)
        if self._must_halt():
            return
        with closing(self._open_executor()) as executor:
            while not (self._must_halt() or self._is_complete()):
                self._submit_jobs(executor)
                if not self._is_complete():
                    self._wait()
            # Work that ended just before a halt is cached.
            self._loop.run_once(0)

    def _open_executor(self) -> Executor:
        options = self._plan.options
        if not options.scheduler:
            return LocalExecutor(self._pool, options.jobs, self._loop, self._on_outcome)
        try:
            from spade_runner.executors.cluster import ClusterExecutor
        except ImportError as error:
            raise RunError(f"running on a cluster needs the `dask` extra of spade-lsp ({error})") from None
        folders = [self._store.run_folder, *self._preparer.collection_folders]
        return ClusterExecutor(options.scheduler, options.jobs, folders, self._loop, self._on_outcome, self._notify)

    def _submit_jobs(self, executor: Executor) -> None:
        jobs: list[Job] = []
        capacity = executor.capacity(len(self._in_flight))
        while len(jobs) < capacity and not self._must_halt() and (invocation := self._scheduler.take()):
            with self._failures.catching_in(invocation, self._dataflow.keys):
                if job := self._dispatcher.job_for(invocation):
                    self._in_flight[job.name] = invocation
                    jobs.append(job)
        if jobs and not self._must_halt():
            executor.submit(jobs)

    def _on_outcome(self, job: Job, outcome: Outcome) -> None:
        invocation = self._in_flight.pop(job.name)
        if isinstance(outcome, Done):
            with self._failures.catching(invocation.block):
                self._dispatcher.job_done(invocation, job, outcome)
        elif not self._cancel.is_set():
            self._failures.add_invocation(invocation, self._dataflow.keys(invocation), outcome)

    def _wait(self) -> None:
        self._loop.run_once(PROGRESS_SECONDS)
        self._reporter.flush()

    def _notify(self, message: str, block: str | None = None) -> None:
        """Safe to call from any thread."""
        self._loop.call_soon_threadsafe(partial(self._reporter.notice, message, block))

    def _must_halt(self) -> bool:
        return bool(self._failures.events) or self._cancel.is_set()

    def _is_complete(self) -> bool:
        return len(self._scheduler.complete) == len(self._plan.blocks)
