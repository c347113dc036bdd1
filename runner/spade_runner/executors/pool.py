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

from spade_runner.errors import InternalError, RunError
from spade_runner.system import processes

_Return = TypeVar("_Return")
_Parameters = TypeVarTuple("_Parameters")

_POLL_SECONDS = 0.05
_EXIT_SECONDS = 15
_STOPPED = "the run was stopped"


class Pool:
    """Starts a worker whenever none is idle. Safe to call from many threads."""

    def __init__(self, cancel: threading.Event | None = None) -> None:
        self._cancel = cancel or threading.Event()
        self._changed = threading.Condition()
        self._idle: list[Worker] = []
        self._in_use = 0
        self._closed = False

    @property
    def is_closed(self) -> bool:
        return self._closed

    def warm_up(self, *preloaded: str) -> None:
        """Starts a worker ahead of need, which imports those modules meanwhile."""
        with self._changed, suppress(OSError):  # The first call tries again.
            self._idle.append(Worker(*preloaded))

    def call(
        self,
        function: Callable[[*_Parameters], _Return],
        *arguments: *_Parameters,
        is_needed: Callable[[], bool] = lambda: True,
    ) -> _Return:
        """Raises `RunError`, with the call's processes ended, on a close, a cancel, or if `is_needed` turns false."""
        if not is_needed():
            raise RunError(_STOPPED)
        worker = self.acquire()
        try:
            worker.send(function, *arguments)
            while not worker.poll(_POLL_SECONDS):
                if self._closed or self._cancel.is_set() or not is_needed():
                    worker.stop()
                    raise RunError(_STOPPED)
            return cast(_Return, worker.receive())
        finally:
            self.release(worker)

    def acquire(self) -> "Worker":
        with self._changed:
            if self._closed:
                raise RunError(_STOPPED)
            worker = self._idle.pop() if self._idle else Worker()
            self._in_use += 1
        return worker

    def release(self, worker: "Worker") -> None:
        if worker.is_stopped:
            worker.wait()
        with self._changed:
            if not worker.is_stopped:
                self._idle.append(worker)
            self._in_use -= 1
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.wait_for(lambda: not self._in_use)
            workers, self._idle = self._idle, []
        for worker in workers:
            worker.stop()
        for worker in workers:
            worker.wait()


class Worker:
    """Our end of a worker process."""

    def __init__(self, *preloaded: str) -> None:
        """It imports those modules while it waits for its first call."""
        self._id = processes.new_worker_id()
        self._connection, theirs = Pipe()
        parent_pipe, self._parent_pipe = os.pipe()
        descriptors = [theirs.fileno(), parent_pipe]
        try:
            # In a session of its own, it outlives a signal to our process group for long enough to clean up.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "spade_runner.executors.worker", *map(str, descriptors), *preloaded],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env=os.environ | {processes.WORKER_ID_VARIABLE: self._id, "PYTHONIOENCODING": "utf-8:backslashreplace"},
                pass_fds=descriptors,
                start_new_session=True,
            )
        finally:
            theirs.close()
            os.close(parent_pipe)

    @property
    def is_stopped(self) -> bool:
        return self._connection.closed

    @property
    def pid(self) -> int:
        return self._process.pid

    def fileno(self) -> int:
        return self._connection.fileno()

    def send(self, function: Callable[[*_Parameters], object], *arguments: *_Parameters) -> None:
        with suppress(OSError):  # It has died, and `receive` says how.
            self._connection.send((function, arguments))

    def poll(self, timeout: float) -> bool:
        return self._connection.poll(timeout)

    def receive(self) -> Any:
        try:
            result = self._connection.recv()
        except (EOFError, OSError):
            self.stop()
            status = self._process.wait()
            hint = "; the machine may be out of memory" if status == -signal.SIGKILL else ""
            raise RunError(f"its worker process {processes.describe_exit(status)}{hint}") from None
        if isinstance(result, RunError | InternalError):
            raise result
        return result

    def stop(self) -> None:
        """Makes it exit, with all the processes that it started."""
        os.close(self._parent_pipe)
        self._connection.close()

    def kill(self) -> None:
        """For a worker that starts no processes. Unlike `stop`, it also ends one that hangs."""
        self._process.kill()
        self._process.wait()
        if not self.is_stopped:
            self.stop()

    def wait(self) -> None:
        try:
            self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
        if self._process.wait():
            processes.terminate_descendants(self._id, None)
