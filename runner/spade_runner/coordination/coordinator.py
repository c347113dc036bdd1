"""The main loop of a run: it keeps an executor busy until the plan is complete, fails or is cancelled.

All state is changed by one thread. Workers and other threads reach it through the event loop.
"""

import logging
import threading
from collections import Counter, deque
from contextlib import closing
from functools import partial
from pathlib import Path

from spade_runner import events
from spade_runner.coordination.background import BackgroundTasks
from spade_runner.coordination.dispatcher import Dispatcher
from spade_runner.coordination.failures import Failures
from spade_runner.coordination.recorder import RunRecorder
from spade_runner.coordination.reporter import PROGRESS_SECONDS, Emit, Reporter
from spade_runner.coordination.results import ResultPublisher
from spade_runner.errors import RunError
from spade_runner.executors import Executor
from spade_runner.executors.event_loop import EventLoop
from spade_runner.executors.local import LocalExecutor
from spade_runner.executors.pool import Pool
from spade_runner.invocation.repeating import write_repeat_script
from spade_runner.jobs import Done, Failed, Job, Outcome
from spade_runner.plan import Plan
from spade_runner.preparation.arguments import ArgResolver
from spade_runner.preparation.preparer import Preparer
from spade_runner.scheduling.dataflow import Dataflow
from spade_runner.scheduling.scheduler import InvocationId, Scheduler
from spade_runner.state.store import Store

_log = logging.getLogger(__name__)


class Coordinator:
    def __init__(
        self, plan: Plan, store: Store, pool: Pool, emit: Emit, cancel: threading.Event, failures: Failures
    ) -> None:
        self._plan, self._store, self._emit, self._cancel, self._failures = plan, store, emit, cancel, failures
        self._scheduler = Scheduler(plan.blocks)
        self._dataflow = Dataflow(plan.blocks)
        self._reporter = Reporter(self._report, self._scheduler)
        self._loop = EventLoop()
        self._pool = pool
        self._background = BackgroundTasks(self._loop, failures)
        args = ArgResolver(plan)
        self._preparer = Preparer(plan, args, self._pool, self._notify)
        self._publisher = ResultPublisher(plan, store, self._dataflow, self._pool, self._background, self._report)
        self._recorder = RunRecorder(plan, store, self._scheduler, self._dataflow, self._preparer)
        self._dispatcher = Dispatcher(
            plan,
            store,
            self._scheduler,
            self._dataflow,
            args,
            self._preparer,
            self._background,
            self._publisher,
            self._recorder,
            self._reporter,
        )
        self._in_flight: dict[str, InvocationId] = {}
        self._tries: Counter[str] = Counter()
        self._to_retry: deque[Job] = deque()

    def run(self) -> bool:
        """Returns whether every block is complete, with its results published."""
        blocks = [block.id for block in self._plan.blocks]
        self._emit(events.Started(blocks=blocks, logs=Path(self._store.run_folder)))
        if self._plan.options.debug:
            self._reporter.notice(f"the debug log is {self._failures.log_path}")
        for notice in self._plan.notices:
            self._reporter.notice(notice)
        _log.debug("running %s in %s: %s", ", ".join(blocks), self._plan.folder, self._plan.options)
        with closing(self._loop), closing(self._background), closing(self._pool):
            with self._failures.catching(None):
                self._execute()
            self._loop.run_once(0)
            # After a failure, a result that is being copied is finished, so that it does not mix two runs.
            self._wait_for_publisher()
            if not self._cancel.is_set():
                self._publisher.run_ended(has_succeeded=self._is_complete() and not self._failures.events)
                self._wait_for_publisher()
        self._reporter.halted(blocks, {failure.block for failure in self._failures.events})
        with self._failures.catching(None):
            if self._dispatcher.confirm_code():
                self._recorder.save_for_editor()
            self._recorder.save(self._failures.events)
        return self._is_complete() and self._publisher.has_ended

    def _execute(self) -> None:
        for block in self._plan.blocks:
            with self._failures.catching(block.id):
                self._preparer.locate(block)
        for failure in self._failures.events:
            self._dispatcher.give_up(failure.block or "")
        if self._must_halt():
            return
        with closing(self._open_executor()) as executor:
            while not (self._must_halt() or self._is_complete()):
                self._submit_jobs(executor)
                if not self._is_complete():
                    self._wait()
                    executor.stop_overdue()
            # Work that ended just before a halt is cached.
            self._loop.run_once(0)
        if self._is_complete():
            self._dispatcher.selection.check(self._scheduler)

    def _open_executor(self) -> Executor:
        options = self._plan.options
        if not options.scheduler:
            return LocalExecutor(self._pool, options.jobs, self._loop, self._on_start, self._on_outcome)
        try:
            from spade_runner.executors.cluster import ClusterExecutor
        except ImportError as error:
            raise RunError(f"running on a cluster needs the `dask` extra of spade-lsp ({error})") from None
        folders = [self._store.run_folder, *self._preparer.collection_folders]
        return ClusterExecutor(
            options.scheduler, options.jobs, folders, self._loop, self._on_start, self._on_outcome, self._notify
        )

    def _submit_jobs(self, executor: Executor) -> None:
        jobs: list[Job] = []
        capacity = executor.capacity(len(self._in_flight) - len(self._to_retry))
        while self._to_retry and len(jobs) < capacity:
            jobs.append(self._to_retry.popleft())
        while len(jobs) < capacity and not self._must_halt() and (invocation := self._scheduler.take()):
            try:
                if job := self._dispatcher.job_for(invocation):
                    self._in_flight[job.name] = invocation
                    jobs.append(job)
            except Exception as error:  # Such as an item whose value does not fit an arg.
                self._fail(invocation, Failed.from_error(error))
        if not self._must_halt():
            executor.submit(jobs)

    def _on_start(self, job: Job) -> None:
        self._dispatcher.job_started(self._in_flight[job.name])

    def _on_outcome(self, job: Job, outcome: Outcome) -> None:
        invocation, retries = self._in_flight[job.name], self._plan.options.retries
        if isinstance(outcome, Done):
            try:
                self._dispatcher.job_done(invocation, outcome)
            except Exception as error:
                self._fail(invocation, Failed.from_error(error))
        elif self._tries[job.name] < retries and not (outcome.traceback or self._must_halt()):
            self._tries[job.name] += 1
            self._to_retry.append(job)
            message = f"retry {self._tries[job.name]} of {retries}, after {job.name} failed: {outcome.message}"
            self._reporter.notice(message, invocation.block)
            return
        elif not self._must_halt():
            self._fail(invocation, outcome, write_repeat_script(job, outcome.folder) if outcome.folder else None)
        del self._in_flight[job.name]

    def _fail(self, invocation: InvocationId, failed: Failed, repeat: Path | None = None) -> None:
        self._failures.add_invocation(invocation, self._dataflow.keys(invocation), failed, repeat)
        self._dispatcher.failed(invocation)

    def _wait_for_publisher(self) -> None:
        while self._publisher.is_busy and not self._cancel.is_set():
            self._wait()

    def _wait(self) -> None:
        self._loop.run_once(PROGRESS_SECONDS)
        self._reporter.flush()

    def _report(self, event: events.Event) -> None:
        self._recorder.outcomes.note(event)
        self._emit(event)

    def _notify(self, message: str, block: str | None = None) -> None:
        """Safe to call from any thread."""
        self._loop.call_soon_threadsafe(partial(self._reporter.notice, message, block))

    def _must_halt(self) -> bool:
        return self._failures.halt is not None or self._cancel.is_set()

    def _is_complete(self) -> bool:
        return len(self._scheduler.complete) == len(self._plan.blocks)
