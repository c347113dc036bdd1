"""A warm worker: it answers calls one at a time, and guards the processes that they start.

It holds the reading end of a pipe that nobody writes to. However its owner ends, even by `kill -9`, that pipe closes.
"""

import os
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

from spade_runner import processes
from spade_runner.errors import RunError, describe


def serve(channel: int, lifeline: int) -> None:
    for descriptor in (channel, lifeline):
        os.set_inheritable(descriptor, False)
    processes.adopt_orphans()
    threading.Thread(target=_shut_down_with_owner, args=[lifeline], daemon=True).start()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: threading.Thread(target=processes.shut_down).start())
    connection = Connection(channel)
    with suppress(EOFError, OSError):
        while True:
            function, arguments = connection.recv()
            try:
                answer = function(*arguments)
            except BaseException as error:  # A panic in Polars is no Exception.
                answer = RunError(describe(error))
            connection.send(answer)
    processes.shut_down()


def _shut_down_with_owner(lifeline: int) -> None:
    os.read(lifeline, 1)
    processes.shut_down()


if __name__ == "__main__":
    serve(*map(int, sys.argv[1:]))
