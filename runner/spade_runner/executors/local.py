"""Runs jobs on this machine. It has no threads: passing a job between them costs more than a small block does."""

import os
import time
from collections import Counter, deque
from functools import partial
from typing import NamedTuple

from spade_platform.spawning import MOST_WORKERS
from spade_runner.errors import InternalError, RunError
from spade_runner.executors import OutcomeHandler, StartHandler
from spade_runner.executors.batches import BatchReport, execute_batch
from spade_runner.executors.event_loop import EventLoop
from spade_runner.executors.pool import Pool, Worker
from spade_runner.invocation.staging import fresh_folder
from spade_runner.jobs import Done, Failed, Job

_QUICK_SECONDS = 0.03
_QUICK_BEFORE_BATCHING = 16
_LARGEST_BATCH = 32


class _Batch(NamedTuple):
    jobs: list[Job]
    folder: str
    """Of the first, if it was sent alone."""
    deadline: float | None


class LocalExecutor:
    """Waking a worker for each job would double the time of a quick block, so once it proves quick it goes in batches.

    A worker hands back the rest of a batch after a failure, or if the jobs turn out to be slow.
    """

    def __init__(
        self, pool: Pool, jobs: int | None, loop: EventLoop, on_start: StartHandler, on_outcome: OutcomeHandler
    ) -> None:
        self._pool = pool
        self._jobs = min(jobs or _usable_cores(), MOST_WORKERS)
        self._loop, self._on_start, self._on_outcome = loop, on_start, on_outcome
        self._queue: deque[Job] = deque()
        self._busy: dict[Worker, _Batch] = {}
        self._quick_in_a_row: Counter[str] = Counter()
        self._batch_size = 1

    def capacity(self, in_flight: int) -> int:
        return (self._jobs - len(self._busy)) * self._batch_size - len(self._queue)

    def submit(self, jobs: list[Job]) -> None:
        self._queue += jobs
        while self._queue and (idle := self._jobs - len(self._busy)):
            size = min(self._batch_size, -(-len(self._queue) // idle))
            batch = [self._queue.popleft()]
            while len(batch) < size and self._is_quick(batch[0]) and self._is_quick(self._queue[0]):
                batch.append(self._queue.popleft())
            self._start(batch)

    def stop_overdue(self) -> None:
        for worker, (jobs, folder, deadline) in list(self._busy.items()):
            if deadline and time.monotonic() > deadline and not worker.poll(0):
                self._loop.remove_reader(worker.pipe)
                worker.stop()
                self._release(worker)
                self._on_outcome(jobs[0], Failed.from_timeout(jobs[0], folder))

    def close(self) -> None:
        for worker in self._busy:
            self._loop.remove_reader(worker.pipe)
            worker.stop()
        for worker in list(self._busy):
            self._release(worker)

    def _is_quick(self, job: Job) -> bool:
        """Only what may be run twice, since nothing tells how far a worker got if it dies."""
        is_repeatable = job.template.is_cacheable and not job.template.named_paths and not job.timeout
        return is_repeatable and self._quick_in_a_row[job.template.block] >= _QUICK_BEFORE_BATCHING

    def _start(self, jobs: list[Job]) -> None:
        first = jobs[0]
        self._on_start(first)
        try:
            folder = fresh_folder(first)
            worker = self._pool.acquire()
        except OSError as error:
            self._queue.extendleft(reversed(jobs[1:]))
            self._on_outcome(first, Failed.from_error(error))
            return
        self._busy[worker] = _Batch(
            jobs, folder if len(jobs) == 1 else "", time.monotonic() + first.timeout if first.timeout else None
        )
        self._loop.add_reader(worker.pipe, partial(self._collect, worker))
        worker.send(execute_batch, jobs, folder)

    def _collect(self, worker: Worker) -> None:
        jobs, folder, _ = self._busy[worker]
        try:
            outcomes, is_last = worker.receive()
        except (RunError, InternalError) as error:
            outcomes, is_last = BatchReport([Failed.from_error(error, folder)] if folder else [], is_last=True)
            self._quick_in_a_row.clear()  # One by one, the job at fault will show.
        running = [] if is_last else jobs[len(outcomes) :][:1]
        self._queue.extendleft(reversed(jobs[len(outcomes) + len(running) :]))
        if is_last:
            self._release(worker)
        else:
            self._busy[worker] = _Batch(running, "", None)
            self._loop.add_reader(worker.pipe, partial(self._collect, worker))
        for job, outcome in zip(jobs, outcomes, strict=False):
            block = job.template.block
            is_quick = isinstance(outcome, Done) and outcome.seconds < _QUICK_SECONDS
            self._quick_in_a_row[block] = self._quick_in_a_row[block] + 1 if is_quick else 0
            self._batch_size = _LARGEST_BATCH if self._is_quick(job) else 1
            self._on_start(job)
            self._on_outcome(job, outcome)
        for job in running:
            self._on_start(job)

    def _release(self, worker: Worker) -> None:
        del self._busy[worker]
        self._pool.release(worker)


def _usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
