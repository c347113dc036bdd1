"""Calls functions in warm worker processes.

Unlike with `ProcessPoolExecutor`, one call can be stopped, one worker can crash, and the others carry on.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from multiprocessing import Pipe
from typing import TypeVar, TypeVarTuple, cast

from spade_runner import processes
from spade_runner.errors import RunError, describe
from spade_runner.invocation.perform import describe_exit, perform
from spade_runner.invocation.staging import fresh_folder
from spade_runner.jobs import Failed, Job, Outcome

_Answer = TypeVar("_Answer")
_Arguments = TypeVarTuple("_Arguments")

_POLL_SECONDS = 0.05
_EXIT_SECONDS = 15


class Stopped(RunError):
    def __init__(self) -> None:
        super().__init__("the run was stopped")


class Pool:
    """Starts a worker whenever none is idle. Safe to call from many threads."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._idle: list[_Worker] = []
        self._busy = 0
        self._closed = False

    def run(self, job: Job, wanted: Callable[[], bool]) -> Outcome:
        folder = None
        try:
            folder = fresh_folder(job)
            return self.call(perform, job, folder, wanted=wanted)
        except (RunError, OSError) as error:
            return Failed(describe(error), folder)

    def call(
        self,
        function: Callable[[*_Arguments], _Answer],
        *arguments: *_Arguments,
        wanted: Callable[[], bool] = lambda: True,
    ) -> _Answer:
        """Raises `Stopped`, with the call's processes ended, if the pool closes or `wanted` turns false."""
        with self._changed:
            if self._closed or not wanted():
                raise Stopped
            worker = self._idle.pop() if self._idle else _Worker()
            self._busy += 1
        survivors = []
        try:
            answer = worker.ask((function, arguments), lambda: not self._closed and wanted())
            survivors.append(worker)
        finally:
            if not survivors:
                worker.dismiss()
                worker.wait()
            with self._changed:
                self._idle += survivors
                self._busy -= 1
                self._changed.notify_all()
        if isinstance(answer, RunError):
            raise answer
        return cast(_Answer, answer)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.wait_for(lambda: not self._busy)
            workers, self._idle = self._idle, []
        for worker in workers:
            worker.dismiss()
        for worker in workers:
            worker.wait()


class _Worker:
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

    def ask(self, request: object, wanted: Callable[[], bool]) -> object:
        try:
            self._connection.send(request)
            while not self._connection.poll(_POLL_SECONDS):
                if not wanted():
                    raise Stopped
            return self._connection.recv()
        except (EOFError, OSError):
            status = self._process.wait()
            hint = "; the machine may be out of memory" if status == -signal.SIGKILL else ""
            raise RunError(f"its worker process {describe_exit(status)}{hint}") from None

    def dismiss(self) -> None:
        os.close(self._lifeline)
        self._connection.close()

    def wait(self) -> None:
        try:
            self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
        if self._process.wait():
            processes.end_descendants(self._mark, None)
