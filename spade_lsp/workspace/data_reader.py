"""Our end of the data worker. It skips a step that broke the worker's limits."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from spade_lsp.data_worker import service
from spade_lsp.snapshot.facts import Snapshot
from spade_lsp.snapshot.interning import interned
from spade_lsp.snapshot.request import DataReply, DataRequest
from spade_lsp.workspace.limited_worker import LimitedWorker, WorkerLimits, WorkerLost

_Query = TypeVar("_Query")
_Answer = TypeVar("_Answer")

_LIMITS = WorkerLimits("previewing it", bytes=800 * 10**6, seconds=5, idle_seconds=20)

_log = logging.getLogger(__name__)


class DataReader:
    """Every call blocks. Only one thread may use it at a time."""

    def __init__(self) -> None:
        self.is_wanted: Callable[[int | None], bool] = lambda _: True
        """Is asked about the fingerprint of a step that takes long."""
        self._worker = LimitedWorker(_LIMITS)
        self._skipped: dict[int, str] = {}
        self._crashes: Counter[int | None] = Counter()

    def start(self, pipeline: str | None = None) -> None:
        """Ahead of need, so that the worker imports Polars while the caller does something else."""
        self._worker.start(*service.slow_imports(pipeline))

    def snapshot(self, request: DataRequest) -> Snapshot:
        return Snapshot().updated(facts for reply in self.evaluate(request) for facts in reply.facts)

    def evaluate(self, request: DataRequest) -> Iterator[DataReply]:
        """Step by step, until all is done or a step is no longer wanted."""
        reply: DataReply | None = None
        while request.steps and not (reply and reply.next_task is None):
            task = reply.next_task if reply else None
            try:
                if reply is None:
                    reply = self._worker.call(service.begin, request, self._skipped)
                else:
                    is_wanted = partial(self.is_wanted, reply.next_fingerprint)
                    reply = self._worker.call(service.advance, is_wanted=is_wanted)
            except WorkerLost as lost:
                if not self._can_go_on(task, lost):
                    return
                reply = None
            if reply:
                yield reply._replace(facts=list(map(interned, reply.facts)))

    def look_up(self, function: Callable[[_Query], _Answer | None], query: _Query) -> _Answer | None:
        """Asks about a table that the worker has computed. None also if it no longer has the table."""
        try:
            return self._worker.call(function, query)
        except WorkerLost:
            return None

    def retry_skipped(self) -> None:
        self._skipped, self._crashes = {}, Counter()

    def interrupt(self) -> None:
        """Makes a call in another thread return, and every later one too."""
        self._worker.interrupt()

    def close(self) -> None:
        self._worker.close()

    def _can_go_on(self, task: int | None, lost: WorkerLost) -> bool:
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
