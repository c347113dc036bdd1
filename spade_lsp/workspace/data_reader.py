"""Our end of the data worker. It starts the process when first needed, and ends it past a budget of time or memory."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar, TypeVarTuple, cast

import psutil

from spade_lsp.data_worker import service
from spade_lsp.data_worker.scratch import remove_scratch_of
from spade_lsp.snapshot.facts import ColumnProfile, Snapshot
from spade_lsp.snapshot.interning import interned
from spade_lsp.snapshot.request import ColumnQuery, DataReply, DataRequest
from spade_runner.errors import InternalError, RunError
from spade_runner.executors.pool import Worker

_Return = TypeVar("_Return")
_Parameters = TypeVarTuple("_Parameters")

_MOST_BYTES = 800 * 10**6
_MOST_SECONDS = 5
"""Of both the clock and the processor, so that a busy machine is not taken for a runaway query."""
_MOST_IDLE_SECONDS = 20
_SUPERSEDED_SECONDS = 1
"""A restart loses every table, which is worth it only for work that is slow and no longer wanted."""
_POLL_SECONDS = 0.01

_log = logging.getLogger(__name__)


class _WorkerLost(Exception):
    def __init__(self, reason: str | None, may_be_chance: bool = False) -> None:
        self.reason, self.may_be_chance = reason, may_be_chance
        """The reason is None if the work was no longer wanted."""


class DataReader:
    """Every call blocks. Only one thread may use it at a time."""

    def __init__(self) -> None:
        self.is_wanted: Callable[[int | None], bool] = lambda _: True
        """Is asked about the fingerprint of a step that takes long."""
        self._worker: Worker | None = None
        self._skipped: dict[int, str] = {}
        self._crashes: Counter[int | None] = Counter()
        self._is_closing = False

    def start(self, pipeline: str | None = None) -> None:
        """Ahead of need, so that the worker imports Polars while the caller does something else."""
        with suppress(OSError):  # The first call tries again.
            self._worker = Worker(*service.slow_imports(pipeline))

    def snapshot(self, request: DataRequest) -> Snapshot:
        return Snapshot().updated(facts for reply in self.evaluate(request) for facts in reply.facts)

    def evaluate(self, request: DataRequest) -> Iterator[DataReply]:
        """Step by step, until all is done or a step is no longer wanted."""
        reply: DataReply | None = None
        while request.steps and not (reply and reply.next_task is None):
            task = reply.next_task if reply else None
            try:
                if reply is None:
                    reply = self._call(None, service.begin, request, self._skipped)
                else:
                    reply = self._call(reply.next_fingerprint, service.advance)
            except _WorkerLost as lost:
                if not self._can_go_on(task, lost):
                    return
                reply = None
            if reply:
                yield reply._replace(facts=list(map(interned, reply.facts)))

    def profile(self, query: ColumnQuery) -> ColumnProfile | None:
        """None also if the worker no longer has the table."""
        try:
            return self._call(None, service.profile, query)
        except _WorkerLost:
            return None

    def retry_skipped(self) -> None:
        self._skipped, self._crashes = {}, Counter()

    def interrupt(self) -> None:
        """Makes a call in another thread return, and every later one too."""
        self._is_closing = True

    def close(self) -> None:
        if self._worker:
            self._worker.kill()
            remove_scratch_of(self._worker.pid)
            self._worker = None

    def _can_go_on(self, task: int | None, lost: _WorkerLost) -> bool:
        if lost.reason is None:
            return False
        self._crashes[task] += 1
        if lost.may_be_chance and self._crashes[task] < 2:
            return True
        if task is None:
            del self._crashes[task]
            _log.warning("the data is not checked, since %s", lost.reason)
            return False
        self._skipped[task] = lost.reason
        return True

    def _call(
        self, fingerprint: int | None, function: Callable[[*_Parameters], _Return], *arguments: *_Parameters
    ) -> _Return:
        try:
            if self._is_closing:
                raise _WorkerLost(None)
            worker = self._worker = self._worker or Worker()
            worker.send(function, *arguments)
            self._wait(worker, fingerprint)
            return cast(_Return, worker.receive())
        except InternalError as error:
            _log.error("a bug stopped the data worker\n%s", error.traceback)
            raise _WorkerLost(f"it met an {error.message}") from None
        except (RunError, OSError) as error:
            self.close()
            raise _WorkerLost(str(error), may_be_chance=True) from None
        except _WorkerLost as lost:
            _log.debug("ended the data worker, since %s", lost.reason or "its work is no longer wanted")
            self.close()
            raise

    def _wait(self, worker: Worker, fingerprint: int | None) -> None:
        started, processor_at_start = time.monotonic(), None
        while not worker.poll(_POLL_SECONDS):
            seconds = time.monotonic() - started
            if self._is_closing or (seconds > _SUPERSEDED_SECONDS and not self.is_wanted(fingerprint)):
                raise _WorkerLost(None)
            with suppress(psutil.Error):  # It has died, and the next poll says so.
                process = psutil.Process(worker.pid)
                if process.memory_info().rss > _MOST_BYTES:
                    raise _WorkerLost("previewing it takes too much memory", may_be_chance=False)
                processor = sum(process.cpu_times()[:2])
                processor_at_start = processor if processor_at_start is None else processor_at_start
                if min(seconds, processor - processor_at_start) > _MOST_SECONDS or seconds > _MOST_IDLE_SECONDS:
                    raise _WorkerLost("previewing it takes too long")
