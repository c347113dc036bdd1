"""Runs jobs on this machine. It has no threads: passing a job between them costs more than a small block does."""

import os
from functools import partial

from spade_runner.errors import InternalError, RunError
from spade_runner.executors import OutcomeHandler
from spade_runner.executors.event_loop import EventLoop
from spade_runner.executors.pool import Pool, Worker
from spade_runner.invocation.execution import execute
from spade_runner.invocation.staging import fresh_folder
from spade_runner.jobs import Failed, Job


class LocalExecutor:
    def __init__(self, pool: Pool, jobs: int | None, loop: EventLoop, on_outcome: OutcomeHandler) -> None:
        self._pool = pool
        self._jobs = jobs or _usable_cores()
        self._loop = loop
        self._on_outcome = on_outcome
        self._busy: set[Worker] = set()

    def capacity(self, in_flight: int) -> int:
        return self._jobs - in_flight

    def submit(self, jobs: list[Job]) -> None:
        for job in jobs:
            try:
                folder = fresh_folder(job)
                worker = self._pool.acquire()
            except OSError as error:
                self._on_outcome(job, Failed.from_error(error))
                return
            self._busy.add(worker)
            self._loop.add_reader(worker.fileno(), partial(self._collect, worker, job, folder))
            worker.send(execute, job, folder)

    def close(self) -> None:
        for worker in self._busy:
            self._loop.remove_reader(worker.fileno())
            worker.stop()
        while self._busy:
            self._pool.release(self._busy.pop())

    def _collect(self, worker: Worker, job: Job, folder: str) -> None:
        try:
            outcome = worker.receive()
        except (RunError, InternalError) as error:
            outcome = Failed.from_error(error, folder)
        finally:
            self._busy.remove(worker)
            self._pool.release(worker)
        self._on_outcome(job, outcome)


def _usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
