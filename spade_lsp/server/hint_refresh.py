"""Tells the editor to ask for its inlay hints again."""

import asyncio
import math
import time
from collections.abc import Callable

_CROSSING_SECONDS = 0.5


class HintRefresher:
    """VS Code misses a refresh that arrives before it has taken in the last answer, so such a one is sent twice."""

    def __init__(self, send: Callable[[], object]) -> None:
        self._send = send
        self._answered_at = -math.inf
        self._repeat: asyncio.TimerHandle | None = None

    def note_answer(self) -> None:
        self._answered_at = time.monotonic()

    def refresh(self) -> None:
        self._send()
        if time.monotonic() < self._answered_at + _CROSSING_SECONDS:
            self.cancel()
            self._repeat = asyncio.get_running_loop().call_later(_CROSSING_SECONDS, self._send)

    def cancel(self) -> None:
        if self._repeat:
            self._repeat.cancel()
