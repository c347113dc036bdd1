"""`python -m spade_runner`: one line of plan on stdin, events on stdout. Closing stdin cancels the run."""

import os
import select
import sys
import threading
from contextlib import suppress
from typing import BinaryIO

from pydantic import ValidationError

from spade_runner import events
from spade_runner.plan import Plan
from spade_runner.run import EXIT_STATUS, run_plan
from spade_runner.system.signals import cancelled_by_signals
from spade_runner.system.streams import fill_closed_streams


def main() -> int:
    fill_closed_streams()
    if sys.stdout is None:
        _report_lost_output("it is closed")
        return 1
    stream, write_errors = _take_stdout(), list[OSError]()
    with cancelled_by_signals() as cancel:

        def emit(event: events.Event) -> None:
            try:
                stream.write(event.model_dump_json().encode() + b"\n")
                stream.flush()
            except OSError as error:
                write_errors.append(error)
                cancel.set()

        try:
            plan = Plan.model_validate_json(_read_line(cancel))
        except ValidationError as error:
            finished = events.Finished(status="cancelled" if cancel.is_set() else "failed", seconds=0.0)
            if not cancel.is_set():
                fault = error.errors()[0]
                emit(events.Failure(message=": ".join(["invalid plan", *map(str, fault["loc"]), fault["msg"]])))
            emit(finished)
        else:
            threading.Thread(target=_cancel_at_end_of_input, args=[cancel], daemon=True).start()
            finished = run_plan(plan, emit, cancel)
    with suppress(OSError):
        stream.close()
    if write_errors:
        _report_lost_output(write_errors[0].strerror or str(write_errors[0]))
    return EXIT_STATUS[finished.status] or int(bool(write_errors))


def _report_lost_output(cause: str) -> None:
    with suppress(OSError):
        os.write(2, f"error: cannot write to stdout: {cause}\n".encode())


def _take_stdout() -> BinaryIO:
    """From here on, a stray print in any library goes to stderr."""
    stream = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return stream


def _read_line(cancel: threading.Event) -> bytes:
    chunks = []
    while not cancel.is_set():
        if select.select([0], [], [], 0.1)[0]:
            chunks.append(os.read(0, 2**20))
            if not chunks[-1] or b"\n" in chunks[-1]:
                break
    return b"".join(chunks).partition(b"\n")[0]


def _cancel_at_end_of_input(cancel: threading.Event) -> None:
    with suppress(OSError):
        while os.read(0, 4096):
            pass
    cancel.set()


if __name__ == "__main__":
    sys.exit(main())
