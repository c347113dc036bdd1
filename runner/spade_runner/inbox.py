"""Where the thread that owns a run waits for news, from other threads and from worker processes."""

import os
import selectors
from collections import deque
from collections.abc import Callable
from contextlib import suppress

News = Callable[[], None]


class Inbox:
    def __init__(self) -> None:
        self._news: deque[News] = deque()
        self._bell, self._button = os.pipe()
        os.set_blocking(self._button, False)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._bell, selectors.EVENT_READ)

    def put(self, news: News) -> None:
        """The only method that other threads may call."""
        self._news.append(news)
        with suppress(BlockingIOError):
            os.write(self._button, b".")

    def watch(self, descriptor: int, news: News) -> None:
        """Calls `news` once, when the descriptor has something to read."""
        self._selector.register(descriptor, selectors.EVENT_READ, news)

    def forget(self, descriptor: int) -> None:
        self._selector.unregister(descriptor)

    def read(self, timeout: float) -> None:
        """Acts on all the news, and waits for some if there is none."""
        for key, _ in self._selector.select(timeout):
            if key.fd == self._bell:
                os.read(self._bell, 2**16)
            else:
                self.forget(key.fd)
                key.data()
        while self._news:
            self._news.popleft()()

    def close(self) -> None:
        self._selector.close()
        os.close(self._bell)
        os.close(self._button)
