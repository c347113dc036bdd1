"""A warm worker: it executes calls one at a time, and terminates the processes that they leave behind.

A call has one reply, or one for each value if it is to a generator.

It holds the reading end of a pipe that nobody writes to. However its parent ends, even by `kill -9`, that pipe closes.
"""

import gc
import os
import signal
import sys
import threading
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from types import GeneratorType

from spade_runner.errors import InternalError, RunError, describe, traceback_of
from spade_runner.system import processes


def serve(channel: int, parent_pipe: int, preloaded: list[str]) -> None:
    for descriptor in (channel, parent_pipe):
        os.set_inheritable(descriptor, False)
    processes.become_subreaper()
    threading.Thread(target=_shut_down_with_parent, args=[parent_pipe], daemon=True).start()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: threading.Thread(target=processes.shut_down).start())
    _preload(preloaded)
    connection = Connection(channel)
    with suppress(EOFError, OSError):
        while True:
            function, arguments = connection.recv()
            try:
                result = function(*arguments)
                for reply in result if isinstance(result, GeneratorType) else [result]:
                    connection.send(reply)
            except BaseException as error:  # A panic in Polars is no Exception.
                traceback = traceback_of(error)
                connection.send(InternalError(describe(error), traceback) if traceback else RunError(describe(error)))
    processes.shut_down()


def _preload(modules: list[str]) -> None:
    gc.disable()  # Importing makes many objects and no garbage.
    with suppress(Exception):  # The call that needs the module reports it.
        for module in modules:
            import_module(module)
    gc.freeze()
    gc.enable()


def _shut_down_with_parent(parent_pipe: int) -> None:
    os.read(parent_pipe, 1)
    processes.shut_down()


if __name__ == "__main__":
    serve(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
