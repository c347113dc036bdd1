"""Calls functions in warm worker processes.

Unlike with `ProcessPoolExecutor`, one call can be stopped, one worker can crash, and the others carry on.
"""

import subprocess
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any, TypeVar, TypeVarTuple, cast

from spade_platform import processes
from spade_platform.spawning import PipeEnd, start_detached
from spade_runner.errors import InternalError, RunError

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
        self.pipe, theirs = Pipe()
        parent_pipe, self._parent_pipe = Pipe(duplex=False)
        with theirs, parent_pipe:
            handles = [theirs.fileno(), parent_pipe.fileno()]
            arguments = ["-P", "-m", "spade_runner.executors.worker", *map(str, handles), *preloaded]
            variables = {processes.WORKER_ID_VARIABLE: self._id, "PYTHONIOENCODING": "utf-8:backslashreplace"}
            self._process = start_detached(arguments, handles, variables)
        weakref.finalize(self, _let_go, self._parent_pipe, self._process)

    @property
    def is_stopped(self) -> bool:
        return self.pipe.closed

    @property
    def pid(self) -> int:
        return self._process.pid

    def send(self, function: Callable[[*_Parameters], object], *arguments: *_Parameters) -> None:
        with suppress(OSError):  # It has died, and `receive` says how.
            self.pipe.send((function, arguments))

    def poll(self, timeout: float) -> bool:
        return self.pipe.poll(timeout)

    def receive(self) -> Any:
        try:
            result = self.pipe.recv()
        except (EOFError, OSError):
            self.stop()
            status = self._process.wait()
            hint = "; the machine may be out of memory" if processes.was_killed(status) else ""
            raise RunError(f"its worker process {processes.describe_exit(status)}{hint}") from None
        if isinstance(result, RunError | InternalError):
            raise result
        return result

    def stop(self) -> None:
        """Makes it exit, with all the processes that it started."""
        self._parent_pipe.close()
        self.pipe.close()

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


def _let_go(parent_pipe: PipeEnd, process: "subprocess.Popen[bytes]") -> None:
    """Of a worker that is still there when we exit. Python on Windows would print a traceback about it."""
    parent_pipe.close()
    with suppress(subprocess.TimeoutExpired):
        process.wait(1)
