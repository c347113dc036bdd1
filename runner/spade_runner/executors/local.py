"""Runs jobs on this machine. It has no threads: passing a job between them costs more than a small block does."""

import os
from functools import partial

from spade_runner.errors import RunError, describe
from spade_runner.executors import Deliver
from spade_runner.executors.pool import Pool, Worker
from spade_runner.inbox import Inbox
from spade_runner.invocation.perform import perform
from spade_runner.invocation.staging import fresh_folder
from spade_runner.jobs import Failed, Job


class LocalExecutor:
    def __init__(self, pool: Pool, jobs: int | None, inbox: Inbox, deliver: Deliver) -> None:
        self._pool = pool
        self._jobs = jobs or _usable_cores()
        self._inbox = inbox
        self._deliver = deliver
        self._busy: set[Worker] = set()

    def room(self, in_flight: int) -> int:
        return self._jobs - in_flight

    def submit(self, jobs: list[Job]) -> None:
        for job in jobs:
            try:
                folder = fresh_folder(job)
                worker = self._pool.borrow()
            except OSError as error:
                self._deliver(job, Failed(describe(error)))
                return
            self._busy.add(worker)
            self._inbox.watch(worker.fileno(), partial(self._collect, worker, job, folder))
            worker.ask(perform, job, folder)

    def close(self) -> None:
        for worker in self._busy:
            self._inbox.forget(worker.fileno())
            worker.dismiss()
        while self._busy:
            self._pool.give_back(self._busy.pop())

    def _collect(self, worker: Worker, job: Job, folder: str) -> None:
        try:
            outcome = worker.answer()
        except RunError as error:
            outcome = Failed(str(error), folder)
        finally:
            self._busy.remove(worker)
            self._pool.give_back(worker)
        self._deliver(job, outcome)


def _usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
