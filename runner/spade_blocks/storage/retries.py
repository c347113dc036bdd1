"""Repeats a request that failed for a passing reason."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from time import sleep
from typing import NamedTuple, TypeVar

_T = TypeVar("_T")
_FIRST_PAUSE = 0.5


class RetryLimits(NamedTuple):
    tries: int
    seconds: float
    """Of all the pauses together."""


_IN_FULL, _BRIEFLY = RetryLimits(5, 60), RetryLimits(3, 5)
_limits = ContextVar("limits", default=_IN_FULL)


class TransientError(OSError):
    """Another try may succeed. `retry_after` is the pause that the server asks for, in seconds."""

    def __init__(self, cause: str, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


def with_retries(request: Callable[[], _T]) -> _T:
    limits, waited, tries = _limits.get(), 0.0, count(1)
    while True:
        tried = next(tries)
        try:
            return request()
        except TransientError as error:
            pause = max(_FIRST_PAUSE * 2 ** (tried - 1), error.retry_after)
            is_too_long = waited + pause > limits.seconds
            if tried == limits.tries or is_too_long:
                wish = f" and asks to wait {error.retry_after:,.0f} s" if is_too_long and error.retry_after else ""
                raise OSError(f"{error}{wish} ({tried} {'try' if tried == 1 else 'tries'})") from error
        sleep(pause)
        waited += pause


@contextmanager
def retrying_briefly() -> Iterator[None]:
    """For a fingerprint. Without one the block runs, and tries in full."""
    token = _limits.set(_BRIEFLY)
    try:
        yield
    finally:
        _limits.reset(token)
