"""Calls functions in warm worker processes.

Unlike with `ProcessPoolExecutor`, one call can be stopped, one worker can crash, and the others carry on.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any, TypeVar, TypeVarTuple, cast

from spade_runner import processes
from spade_runner.errors import RunError

_Answer = TypeVar("_Answer")
_Arguments = TypeVarTuple("_Arguments")

_POLL_SECONDS = 0.05
_EXIT_SECONDS = 15
_STOPPED = "the run was stopped"


class Pool:
    """Starts a worker whenever none is idle. Safe to call from many threads."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._idle: list[Worker] = []
        self._lent = 0
        self._closed = False

    def call(
        self,
        function: Callable[[*_Arguments], _Answer],
        *arguments: *_Arguments,
        wanted: Callable[[], bool] = lambda: True,
    ) -> _Answer:
        """Raises `RunError`, with the call's processes ended, if the pool closes or `wanted` turns false."""
        if not wanted():
            raise RunError(_STOPPED)
        worker = self.borrow()
        try:
            worker.ask(function, *arguments)
            while not worker.has_answered(_POLL_SECONDS):
                if self._closed or not wanted():
                    worker.dismiss()
                    raise RunError(_STOPPED)
            return cast(_Answer, worker.answer())
        finally:
            self.give_back(worker)

    def borrow(self) -> "Worker":
        with self._changed:
            if self._closed:
                raise RunError(_STOPPED)
            worker = self._idle.pop() if self._idle else Worker()
            self._lent += 1
        return worker

    def give_back(self, worker: "Worker") -> None:
        if worker.is_dismissed:
            worker.wait()
        with self._changed:
            if not worker.is_dismissed:
                self._idle.append(worker)
            self._lent -= 1
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.wait_for(lambda: not self._lent)
            workers, self._idle = self._idle, []
        for worker in workers:
            worker.dismiss()
        for worker in workers:
            worker.wait()


class Worker:
    """Our end of a worker process."""

    def __init__(self) -> None:
        self._mark = processes.new_mark()
        self._connection, theirs = Pipe()
        lifeline, self._lifeline = os.pipe()
        descriptors = [theirs.fileno(), lifeline]
        try:
            # In a session of its own, it outlives a signal to our process group for long enough to clean up.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "spade_runner.executors.worker", *map(str, descriptors)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env=os.environ | {processes.MARK: self._mark, "PYTHONIOENCODING": "utf-8:backslashreplace"},
                pass_fds=descriptors,
                start_new_session=True,
            )
        finally:
            theirs.close()
            os.close(lifeline)

    @property
    def is_dismissed(self) -> bool:
        return self._connection.closed

    def fileno(self) -> int:
        return self._connection.fileno()

    def ask(self, function: Callable[[*_Arguments], object], *arguments: *_Arguments) -> None:
        with suppress(OSError):  # It has died, and `answer` says how.
            self._connection.send((function, arguments))

    def has_answered(self, timeout: float) -> bool:
        return self._connection.poll(timeout)

    def answer(self) -> Any:
        try:
            answer = self._connection.recv()
        except (EOFError, OSError):
            self.dismiss()
            status = self._process.wait()
            hint = "; the machine may be out of memory" if status == -signal.SIGKILL else ""
            raise RunError(f"its worker process {processes.describe_exit(status)}{hint}") from None
        if isinstance(answer, RunError):
            raise answer
        return answer

    def dismiss(self) -> None:
        """Has it end, with all that it started."""
        os.close(self._lifeline)
        self._connection.close()

    def wait(self) -> None:
        try:
            self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
        if self._process.wait():
            processes.end_descendants(self._mark, None)
