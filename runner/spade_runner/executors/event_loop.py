"""The loop in which the thread that owns a run waits for other threads and for worker processes."""

import threading
from collections import deque
from collections.abc import Callable
from multiprocessing.connection import Pipe, wait

from spade_platform.spawning import PipeEnd

Callback = Callable[[], None]


class EventLoop:
    def __init__(self) -> None:
        self._callbacks: deque[Callback] = deque()
        self._wakeup_reader, self._wakeup_writer = Pipe(duplex=False)
        self._wakeup_lock, self._is_woken = threading.Lock(), False
        self._readers: dict[PipeEnd, Callback] = {}

    def call_soon_threadsafe(self, callback: Callback) -> None:
        """The only method that other threads may call."""
        self._callbacks.append(callback)
        with self._wakeup_lock:
            # One message at a time, so that the pipe never fills.
            if not self._is_woken:
                self._is_woken = True
                self._wakeup_writer.send_bytes(b".")

    def add_reader(self, pipe: PipeEnd, callback: Callback) -> None:
        """Calls back once, when the pipe has something to read."""
        self._readers[pipe] = callback

    def remove_reader(self, pipe: PipeEnd) -> None:
        del self._readers[pipe]

    def run_once(self, timeout: float) -> None:
        """Runs the callbacks that are due. If none is, it waits up to `timeout` for one."""
        try:
            ready = wait([self._wakeup_reader, *self._readers], timeout)
        except InterruptedError:  # By Ctrl+C, on Windows.
            ready = []
        for pipe in [each for each in self._readers if each in ready]:
            self._readers.pop(pipe)()
        if self._wakeup_reader in ready:
            with self._wakeup_lock:
                self._wakeup_reader.recv_bytes()
                self._is_woken = False
        while self._callbacks:
            self._callbacks.popleft()()

    def close(self) -> None:
        with self._wakeup_lock:
            self._is_woken = True
            self._wakeup_reader.close()
            self._wakeup_writer.close()
