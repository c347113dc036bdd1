"""A warm worker: it executes calls one at a time, and terminates the processes that they leave behind.

A call has one reply, or one for each value if it is to a generator.

It holds the reading end of a pipe that nobody writes to. However its parent ends, even by `kill -9`, that pipe closes.
"""

import gc
import signal
import sys
import threading
from contextlib import suppress
from importlib import import_module
from types import GeneratorType

from spade_platform import processes
from spade_platform.signals import ENDING_SIGNALS
from spade_platform.spawning import PipeEnd, inherited_pipe
from spade_runner.errors import InternalError, RunError, describe, traceback_of


def serve(connection: PipeEnd, parent_pipe: PipeEnd, preloaded: list[str]) -> None:
    processes.adopt_descendants()
    threading.Thread(target=_shut_down_with_parent, args=[parent_pipe], daemon=True).start()
    for number in ENDING_SIGNALS:
        signal.signal(number, lambda *_: threading.Thread(target=processes.shut_down).start())
    _preload(preloaded)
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


def _shut_down_with_parent(parent_pipe: PipeEnd) -> None:
    with suppress(EOFError, OSError):
        parent_pipe.recv_bytes()
    processes.shut_down()


if __name__ == "__main__":
    serve(inherited_pipe(int(sys.argv[1])), inherited_pipe(int(sys.argv[2])), sys.argv[3:])
