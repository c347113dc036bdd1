"""The loop in which the thread that owns a run waits for other threads and for worker processes."""

import os
import selectors
from collections import deque
from collections.abc import Callable
from contextlib import suppress

Callback = Callable[[], None]


class EventLoop:
    def __init__(self) -> None:
        self._callbacks: deque[Callback] = deque()
        self._wakeup_reader, self._wakeup_writer = os.pipe()
        os.set_blocking(self._wakeup_writer, False)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._wakeup_reader, selectors.EVENT_READ)

    def call_soon_threadsafe(self, callback: Callback) -> None:
        """The only method that other threads may call."""
        self._callbacks.append(callback)
        with suppress(BlockingIOError):
            os.write(self._wakeup_writer, b".")

    def add_reader(self, descriptor: int, callback: Callback) -> None:
        """Calls back once, when the descriptor has something to read."""
        self._selector.register(descriptor, selectors.EVENT_READ, callback)

    def remove_reader(self, descriptor: int) -> None:
        self._selector.unregister(descriptor)

    def run_once(self, timeout: float) -> None:
        """Runs the callbacks that are due. If none is, it waits up to `timeout` for one."""
        for key, _ in self._selector.select(timeout):
            if key.fd == self._wakeup_reader:
                os.read(self._wakeup_reader, 2**16)
            else:
                self.remove_reader(key.fd)
                key.data()
        while self._callbacks:
            self._callbacks.popleft()()

    def close(self) -> None:
        self._selector.close()
        os.close(self._wakeup_reader)
        os.close(self._wakeup_writer)
