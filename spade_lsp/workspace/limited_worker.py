"""A worker process that is started when first needed, and ended past a limit of time or memory."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar, TypeVarTuple, cast

import psutil

from spade_lsp.data_worker.scratch import remove_scratch_of
from spade_runner.errors import InternalError, RunError
from spade_runner.executors.pool import Worker

_Return = TypeVar("_Return")
_Parameters = TypeVarTuple("_Parameters")

_SUPERSEDED_SECONDS = 1
"""A restart loses every table, which is worth it only for work that is slow and no longer wanted."""
_POLL_SECONDS = 0.01

_log = logging.getLogger(__name__)


class WorkerLimits(NamedTuple):
    task: str
    """What messages call the work."""
    bytes: int
    seconds: float
    """Of both the clock and the processor, so that a busy machine is not taken for a runaway query."""
    idle_seconds: float
    """Of the clock alone."""


class WorkerLost(Exception):
    def __init__(self, reason: str | None, may_be_chance: bool = False) -> None:
        self.reason, self.may_be_chance = reason, may_be_chance
        """The reason is None if the work was no longer wanted."""


class LimitedWorker:
    """Every call blocks. Only one thread may use it at a time."""

    def __init__(self, limits: WorkerLimits) -> None:
        self._limits = limits
        self._worker: Worker | None = None
        self._is_closing = False

    def start(self, *preloaded: str) -> None:
        """Ahead of need, so that the worker imports those modules while the caller does something else."""
        with suppress(OSError):  # The first call tries again.
            self._worker = Worker(*preloaded)

    def call(
        self,
        function: Callable[[*_Parameters], _Return],
        *arguments: *_Parameters,
        is_wanted: Callable[[], bool] = lambda: True,
    ) -> _Return:
        """Raises `WorkerLost`."""
        try:
            if self._is_closing:
                raise WorkerLost(None)
            worker = self._worker = self._worker or Worker()
            worker.send(function, *arguments)
            self._wait(worker, is_wanted)
            return cast(_Return, worker.receive())
        except InternalError as error:
            _log.error("a bug stopped the data worker\n%s", error.traceback)
            raise WorkerLost(f"it met an {error.message}") from None
        except (RunError, OSError) as error:
            self.close()
            raise WorkerLost(str(error), may_be_chance=True) from None
        except WorkerLost as lost:
            _log.debug("ended the data worker, since %s", lost.reason or "its work is no longer wanted")
            self.close()
            raise

    def interrupt(self) -> None:
        """Makes a call in another thread return, and every later one too."""
        self._is_closing = True

    def close(self) -> None:
        if self._worker:
            self._worker.kill()
            remove_scratch_of(self._worker.pid)
            self._worker = None

    def _wait(self, worker: Worker, is_wanted: Callable[[], bool]) -> None:
        limits, started, processor_at_start = self._limits, time.monotonic(), None
        while not worker.poll(_POLL_SECONDS):
            seconds = time.monotonic() - started
            if self._is_closing or (seconds > _SUPERSEDED_SECONDS and not is_wanted()):
                raise WorkerLost(None)
            with suppress(psutil.Error):  # It has died, and the next poll says so.
                process = psutil.Process(worker.pid)
                if process.memory_info().rss > limits.bytes:
                    raise WorkerLost(f"{limits.task} takes too much memory")
                processor = sum(process.cpu_times()[:2])
                processor_at_start = processor if processor_at_start is None else processor_at_start
                if min(seconds, processor - processor_at_start) > limits.seconds or seconds > limits.idle_seconds:
                    raise WorkerLost(f"{limits.task} takes too long")
