"""Slow work that must not hold up the event loop, such as installing packages and copying results."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from spade_runner.coordination.failures import Failures
from spade_runner.executors.event_loop import Callback, EventLoop

_T = TypeVar("_T")
_THREADS = 4


class BackgroundTasks:
    def __init__(self, loop: EventLoop, failures: Failures) -> None:
        self._loop = loop
        self._failures = failures
        self._threads = ThreadPoolExecutor(_THREADS)

    def submit(
        self, block: str | None, work: Callable[[], _T], on_result: Callable[[_T], None], after: Callback = lambda: None
    ) -> None:
        """`work` runs in another thread, and the callbacks in the loop's. An error in any of them fails the block.

        `after` is called either way.
        """

        def finish(future: Future[_T]) -> None:
            with self._failures.catching(block):
                on_result(future.result())
            with self._failures.catching(block):
                after()

        future = self._threads.submit(work)
        future.add_done_callback(lambda done: self._loop.call_soon_threadsafe(partial(finish, done)))

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
