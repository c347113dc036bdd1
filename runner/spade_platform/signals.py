"""Turns the signals that ask a process to end into a cancellation."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

if sys.platform == "win32":
    _TERMINAL_CLOSED = signal.SIGBREAK  # Ctrl+Break too.
else:
    _TERMINAL_CLOSED = signal.SIGHUP

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, _TERMINAL_CLOSED)


@contextmanager
def cancelled_by_signals() -> Iterator[threading.Event]:
    cancel = threading.Event()
    # A hang-up that is being ignored, as under nohup, stays so.
    numbers = [each for each in ENDING_SIGNALS if each != _TERMINAL_CLOSED or signal.getsignal(each) != signal.SIG_IGN]
    earlier = {number: signal.signal(number, lambda *_: cancel.set()) for number in numbers}
    try:
        yield cancel
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
