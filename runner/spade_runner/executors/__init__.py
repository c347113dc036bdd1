"""Where jobs run. Both executors hand them to the same warm workers: on this machine, or on each node of a cluster."""

from collections.abc import Callable
from typing import Protocol

from spade_runner.jobs import Job, Outcome

Deliver = Callable[[Job, Outcome], None]
"""Called in the thread that reads the inbox, at most once for each job."""


class Executor(Protocol):
    def room(self, in_flight: int) -> int:
        """How many more jobs to submit now."""

    def submit(self, jobs: list[Job]) -> None: ...

    def close(self) -> None:
        """Stops what is running, and returns once its processes have ended."""
