"""Our end of the viewer's worker. It is not the one that checks the data, so a long sort holds up no keystroke."""

import asyncio
import threading
from collections.abc import Callable
from typing import TypeVar

import psutil

from spade_lsp.data_worker.scratch import processes_with_scratch, remove_scratch_of, scratch_folder_of
from spade_lsp.snapshot.contents import Unviewable
from spade_lsp.workspace.limited_worker import LimitedWorker, WorkerLimits, WorkerLost

_Query = TypeVar("_Query")
_Answer = TypeVar("_Answer")

_LIMITS = WorkerLimits("reading it", bytes=2 * 10**9, seconds=300, idle_seconds=600)
_UNUSED_SECONDS = 600


class ViewerService:
    def __init__(self) -> None:
        for pid in processes_with_scratch():
            if not psutil.pid_exists(pid):  # Its server was killed.
                remove_scratch_of(pid)
        self.previews = scratch_folder_of(self)
        """Where the data worker leaves live previews for this one."""
        self._worker = LimitedWorker(_LIMITS)
        self._turn = threading.Lock()
        self._queue = asyncio.Lock()
        self._unused: asyncio.TimerHandle | None = None

    async def ask(self, function: Callable[[_Query], _Answer | Unviewable], query: _Query) -> _Answer | Unviewable:
        """If it is cancelled, so is the work."""
        is_cancelled = threading.Event()

        def call() -> _Answer | Unviewable:
            # A cancelled call goes on in its thread for a moment.
            with self._turn:
                try:
                    return self._worker.call(function, query, is_wanted=lambda: not is_cancelled.is_set())
                except WorkerLost as lost:
                    return Unviewable(lost.reason or "it was cancelled")

        async with self._queue:
            if self._unused:
                self._unused.cancel()
            try:
                return await asyncio.to_thread(call)
            finally:
                is_cancelled.set()
                self._unused = asyncio.get_running_loop().call_later(_UNUSED_SECONDS, self._end_worker)

    def close(self) -> None:
        self._worker.interrupt()
        self._end_worker()

    def _end_worker(self) -> None:
        with self._turn:
            self._worker.close()
