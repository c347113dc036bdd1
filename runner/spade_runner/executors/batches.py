"""Executes several quick jobs in one call to a worker."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from spade_runner.invocation.execution import execute
from spade_runner.invocation.staging import fresh_folder
from spade_runner.jobs import Failed, Job, Outcome

_BATCH_SECONDS = 0.2


class BatchReport(NamedTuple):
    outcomes: list[Outcome]
    """Of the next jobs in order."""
    is_last: bool
    """If not, only the job after those can still have an outcome. The others will not start."""


def execute_batch(jobs: list[Job], first_folder: str) -> Iterator[BatchReport]:
    """It leaves the rest after a failure. It reports early if it takes long, so a slow job holds up no other."""
    if len(jobs) == 1:
        yield BatchReport([execute(jobs[0], first_folder)], is_last=True)
        return
    from concurrent.futures import ThreadPoolExecutor, wait  # Slow to import, and most runs have no batch.

    outcomes: list[Outcome] = []
    lock, is_over, reported = threading.Lock(), False, 0

    def work() -> None:
        with suppress(OSError):  # The runner meets it too, when it makes that folder itself.
            for job in jobs:
                outcome = execute(job, fresh_folder(job) if outcomes else first_folder)
                with lock:
                    outcomes.append(outcome)
                    if is_over or isinstance(outcome, Failed):
                        return

    with ThreadPoolExecutor(1) as thread:
        if wait([working := thread.submit(work)], _BATCH_SECONDS).not_done:
            with lock:
                is_over, reported = True, len(outcomes)
            yield BatchReport(outcomes[:reported], is_last=False)
        working.result()
    yield BatchReport(outcomes[reported:], is_last=True)
