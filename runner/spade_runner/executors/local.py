"""Runs jobs on this machine."""

import os
from concurrent.futures import ThreadPoolExecutor

from spade_runner.errors import describe
from spade_runner.executors import Deliver
from spade_runner.executors.pool import Pool
from spade_runner.jobs import Failed, Job


class LocalExecutor:
    def __init__(self, pool: Pool, jobs: int | None, deliver: Deliver) -> None:
        self._pool = pool
        self._jobs = jobs or _usable_cores()
        self._deliver = deliver
        self._threads = ThreadPoolExecutor(self._jobs)
        self._open = True

    def room(self, in_flight: int) -> int:
        return self._jobs - in_flight

    def submit(self, jobs: list[Job]) -> None:
        for job in jobs:
            self._threads.submit(self._run, job)

    def close(self) -> None:
        self._open = False
        self._threads.shutdown(cancel_futures=True)

    def _run(self, job: Job) -> None:
        try:
            outcome = self._pool.run(job, lambda: self._open)
        except Exception as error:  # Lost in this thread, it would leave the run waiting for ever.
            outcome = Failed(describe(error))
        self._deliver(job, outcome)


def _usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
