"""`python -m spade_runner`: one line of plan on stdin, events on stdout. Closing stdin cancels the run."""

import os
import sys
import threading
from contextlib import suppress

from pydantic import ValidationError

from spade_platform.signals import cancelled_by_signals
from spade_platform.streams import fill_closed_streams, take_stdio, why_unwritable
from spade_runner import events
from spade_runner.plan import Plan
from spade_runner.run import EXIT_STATUS, run_plan


def main() -> int:
    fill_closed_streams()
    if sys.stdout is None:
        _report_lost_output("it is closed")
        return 1
    incoming, outgoing = take_stdio()
    stream, write_errors = os.fdopen(outgoing, "wb"), list[OSError]()
    with cancelled_by_signals() as cancel:

        def emit(event: events.Event) -> None:
            try:
                stream.write(event.model_dump_json().encode() + b"\n")
                stream.flush()
            except OSError as error:
                write_errors.append(error)
                cancel.set()

        try:
            plan = Plan.model_validate_json(_read_line(incoming, cancel))
        except ValidationError as error:
            finished = events.Finished(status="cancelled" if cancel.is_set() else "failed", seconds=0.0)
            if not cancel.is_set():
                fault = error.errors()[0]
                emit(events.Failure(message=": ".join(["invalid plan", *map(str, fault["loc"]), fault["msg"]])))
            emit(finished)
        else:
            threading.Thread(target=_cancel_at_end_of_input, args=[incoming, cancel], daemon=True).start()
            finished = run_plan(plan, emit, cancel)
    with suppress(OSError):
        stream.close()
    if write_errors:
        _report_lost_output(why_unwritable(write_errors[0]))
    return EXIT_STATUS[finished.status] or int(bool(write_errors))


def _report_lost_output(cause: str) -> None:
    with suppress(OSError):
        os.write(2, f"error: cannot write to stdout: {cause}\n".encode())


def _read_line(incoming: int, cancel: threading.Event) -> bytes:
    """In a thread, so that a cancel need not wait for it."""
    chunks = []

    def read() -> None:
        with suppress(OSError):
            while chunk := os.read(incoming, 2**20):
                chunks.append(chunk)
                if b"\n" in chunk:
                    return

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    while reader.is_alive() and not cancel.is_set():
        reader.join(0.1)
    return b"".join(chunks).partition(b"\n")[0]


def _cancel_at_end_of_input(incoming: int, cancel: threading.Event) -> None:
    with suppress(OSError):
        while os.read(incoming, 4096):
            pass
    cancel.set()


if __name__ == "__main__":
    sys.exit(main())
