"""Carries out a plan: joins the scheduler, the cache and an executor, and reports what happens.

All state is changed by one thread. Workers and other threads leave their news in its inbox.
"""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Literal, TypeVar

from spade_runner import events
from spade_runner.dataflow import Dataflow
from spade_runner.errors import RunError, describe, encodable
from spade_runner.executors import Executor
from spade_runner.executors.local import LocalExecutor
from spade_runner.executors.pool import Pool
from spade_runner.inbox import Inbox
from spade_runner.jobs import Done, Job, Outcome, Recipe, Result
from spade_runner.outputs import present
from spade_runner.plan import Block, Plan
from spade_runner.recipes.book import RecipeBook
from spade_runner.reporter import PROGRESS_SECONDS, Emit, Reporter, failure_event
from spade_runner.scheduler import Invocation, Scheduler
from spade_runner.state.cache import Cache, Keys, cache_keys
from spade_runner.state.store import Store, open_store
from spade_runner.validation import validate

_Answer = TypeVar("_Answer")

EXIT_STATUS = {"succeeded": 0, "failed": 1, "cancelled": 130}
_CHORES_AT_ONCE = 4


def run_plan(plan: Plan, emit: Emit, cancel: threading.Event) -> events.Finished:
    """Emits from the calling thread, and ends with `Finished`. By then no process of the run is left."""
    started = time.monotonic()
    status: Literal["succeeded", "failed", "cancelled"]
    try:
        validate(plan)
        with open_store(plan.folder, plan.name) as store:
            status = _Run(plan, store, emit, cancel).carry_out()
    except Exception as error:
        status = "failed"
        emit(events.Failure(message=encodable(describe(error))))
    out = plan.out.absolute() if status == "succeeded" else None
    finished = events.Finished(status=status, seconds=time.monotonic() - started, out=out)
    emit(finished)
    return finished


@contextmanager
def cancelled_by_signals() -> Iterator[threading.Event]:
    cancel = threading.Event()
    # A hang-up that is being ignored, as under nohup, stays so.
    numbers = [signal.SIGINT, signal.SIGTERM] + [signal.SIGHUP] * (signal.getsignal(signal.SIGHUP) != signal.SIG_IGN)
    earlier = {number: signal.signal(number, lambda *_: cancel.set()) for number in numbers}
    try:
        yield cancel
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


class _Run:
    def __init__(self, plan: Plan, store: Store, emit: Emit, cancel: threading.Event) -> None:
        self._plan, self._store, self._emit, self._cancel = plan, store, emit, cancel
        self._blocks = {block.id: block for block in plan.blocks}
        self._consumed = {source for block in plan.blocks for source in block.depends_on}
        self._scheduler = Scheduler(plan.blocks)
        self._dataflow = Dataflow(plan.blocks)
        self._reporter = Reporter(emit, self._scheduler)
        self._cache = Cache(store.folder)
        self._pool = Pool()
        self._chores = ThreadPoolExecutor(_CHORES_AT_ONCE)
        self._book = RecipeBook(plan, self._pool, self._notify)
        self._inbox = Inbox()
        self._recipes: dict[str, Recipe] = {}
        self._awaiting_recipe: dict[str, list[Invocation]] = {}
        self._in_flight: dict[str, tuple[Invocation, Keys | None]] = {}
        self._presenting: set[str] = set()
        self._failure: events.Failure | None = None

    def carry_out(self) -> Literal["succeeded", "failed", "cancelled"]:
        self._emit(events.Started(blocks=list(self._blocks), logs=Path(self._store.run_folder)))
        with ExitStack() as stack:
            stack.callback(self._inbox.close)
            stack.callback(self._chores.shutdown, cancel_futures=True)
            stack.callback(self._pool.close)
            with self._blaming(None):
                self._execute()
            self._inbox.read(0)
            # Results that were being copied are not left mixed.
            while self._presenting and not self._cancel.is_set():
                self._read_inbox()
        with self._blaming(None):
            for collection in self._book.edited_collections():
                self._cache.revoke(collection)
                self._reporter.notice(f"files in {collection} changed during the run, so its blocks will run again")
        self._reporter.halted(list(self._blocks), self._failure.block if self._failure else None)
        if self._failure:
            self._emit(self._failure)
            return "failed"
        return "succeeded" if self._is_complete() and not self._presenting else "cancelled"

    def _execute(self) -> None:
        for block in self._plan.blocks:
            with self._blaming(block.id):
                self._book.locate(block)
        if self._must_halt():
            return
        executor = self._open_executor()
        try:
            while not (self._must_halt() or self._is_complete()):
                self._start_jobs(executor)
                if not self._is_complete():
                    self._read_inbox()
            # Work that ended just before a halt is cached.
            self._inbox.read(0)
        finally:
            executor.close()

    def _open_executor(self) -> Executor:
        options = self._plan.options
        if not options.scheduler:
            return LocalExecutor(self._pool, options.jobs, self._inbox, self._receive)
        try:
            from spade_runner.executors.cluster import ClusterExecutor
        except ImportError as error:
            raise RunError(f"running on a cluster needs the `dask` extra of spade-lsp ({error})") from None
        folders = [self._store.run_folder, *self._book.collection_folders]
        return ClusterExecutor(options.scheduler, options.jobs, folders, self._inbox, self._receive, self._notify)

    def _start_jobs(self, executor: Executor) -> None:
        jobs: list[Job] = []
        room = executor.room(len(self._in_flight))
        while len(jobs) < room and not self._must_halt() and (invocation := self._scheduler.take()):
            with self._blaming(invocation.block):
                if invocation.block not in self._recipes:
                    self._await_recipe(invocation)
                elif job := self._job_unless_cached(invocation):
                    jobs.append(job)
        if jobs and not self._must_halt():
            executor.submit(jobs)

    def _read_inbox(self) -> None:
        self._inbox.read(PROGRESS_SECONDS)
        self._reporter.flush()

    def _await_recipe(self, invocation: Invocation) -> None:
        block = self._blocks[invocation.block]

        def prepared(recipe: Recipe) -> None:
            self._recipes[block.id] = recipe
            self._reporter.prepared(block.id)
            for waiting in self._awaiting_recipe.pop(block.id):
                self._scheduler.offer(waiting)

        if block.id not in self._awaiting_recipe:
            self._reporter.preparing(block.id)
            self._chore(block, partial(self._book.prepare, block), prepared)
        self._awaiting_recipe.setdefault(block.id, []).append(invocation)

    def _job_unless_cached(self, invocation: Invocation) -> Job | None:
        recipe, options, store = self._recipes[invocation.block], self._plan.options, self._store
        given = self._dataflow.given(invocation)
        keys = cache_keys(recipe.key, given) if recipe.key else None
        if keys and options.cache and (result := self._cache.find(keys, given.inputs)):
            if result.printed:
                with suppress(FileExistsError):
                    os.symlink(result.folder, f"{store.run_folder}/{invocation.name}")
            self._reporter.invocation(invocation, given.keys, "cached")
            self._finish(invocation, result)
            self._reporter.flush()
            return None
        self._in_flight[invocation.name] = invocation, keys
        self._reporter.invocation(invocation, given.keys, "running")
        return Job(
            invocation.name, recipe, given.inputs, given.descriptions, store.folder, store.run_folder, options.sandbox
        )

    def _receive(self, job: Job, outcome: Outcome) -> None:
        invocation, keys = self._in_flight.pop(job.name)
        if isinstance(outcome, Done):
            with self._blaming(invocation.block):
                self._accept(invocation, keys, outcome)
        elif not self._must_halt():
            self._failure = failure_event(invocation, self._dataflow.keys(invocation), outcome)

    def _accept(self, invocation: Invocation, keys: Keys | None, done: Done) -> None:
        if keys and done.reusable:
            command = self._recipes[invocation.block].command
            self._cache.commit(keys, done, command.collection if command else None)
        if done.unconfined:
            self._reporter.notice("bubblewrap is missing or cannot start here, so blocks run unconfined")
        self._reporter.invocation(invocation, self._dataflow.keys(invocation), "done", done.seconds)
        self._finish(invocation, done.result)

    def _finish(self, invocation: Invocation, result: Result) -> None:
        self._dataflow.record(invocation, result)
        for warning in result.warnings:
            self._reporter.notice(warning, invocation.block, f"{invocation.name}: " if invocation.indices else "")
        for block in self._scheduler.finish(invocation, len(result.keys)):
            self._reporter.completed(block)
            if block not in self._consumed or self._plan.options.preview_all:
                self._present(self._blocks[block])

    def _present(self, block: Block) -> None:
        def presented(reports: list[events.Event]) -> None:
            for report in reports:
                self._emit(report)

        out = None if block.id in self._consumed else self._plan.out.absolute()
        self._presenting.add(block.id)
        self._chore(block, partial(present, block, self._dataflow, out, self._store, self._pool), presented)

    def _chore(self, block: Block, work: Callable[[], _Answer], then: Callable[[_Answer], None]) -> None:
        """Does slow work in another thread, and hands the answer to this one."""

        def receive(future: Future[_Answer]) -> None:
            self._presenting.discard(block.id)
            with self._blaming(block.id):
                then(future.result())

        self._chores.submit(work).add_done_callback(lambda future: self._inbox.put(partial(receive, future)))

    def _notify(self, message: str, block: str | None = None) -> None:
        self._inbox.put(partial(self._reporter.notice, message, block))

    @contextmanager
    def _blaming(self, block: str | None) -> Iterator[None]:
        try:
            yield
        except (RunError, OSError) as error:
            self._failure = self._failure or events.Failure(message=encodable(describe(error)), block=block)

    def _must_halt(self) -> bool:
        return self._failure is not None or self._cancel.is_set()

    def _is_complete(self) -> bool:
        return len(self._scheduler.complete) == len(self._blocks)
