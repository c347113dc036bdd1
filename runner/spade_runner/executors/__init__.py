"""Where jobs run. Both executors hand them to the same warm workers: on this machine, or on each node of a cluster."""

from collections.abc import Callable
from typing import Protocol

from spade_runner.jobs import Job, Outcome

StartHandler = Callable[[Job], None]
"""Called at least once for each job, before its outcome."""
OutcomeHandler = Callable[[Job, Outcome], None]
"""Called in the thread that runs the event loop, at most once for each job."""


class Executor(Protocol):
    def capacity(self, in_flight: int) -> int:
        """How many more jobs to submit now."""

    def submit(self, jobs: list[Job]) -> None:
        """Also called with none, to start those that wait."""

    def stop_overdue(self) -> None:
        """Fails the jobs that are past their time limit. It is called several times a second."""

    def close(self) -> None:
        """Stops what is running, and returns once its processes have ended."""
