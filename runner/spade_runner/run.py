"""The runner's entry point: from a plan to events and results."""

import threading
import time
from pathlib import Path

from spade_runner import events
from spade_runner.coordination.coordinator import Coordinator
from spade_runner.coordination.failures import Failures
from spade_runner.coordination.reporter import Emit
from spade_runner.debug_log import open_debug_log
from spade_runner.plan import Plan
from spade_runner.scheduling.validation import validate
from spade_runner.state import layout
from spade_runner.state.store import open_store

EXIT_STATUS = {"succeeded": 0, "failed": 1, "cancelled": 130}


def run_plan(plan: Plan, emit: Emit, cancel: threading.Event) -> events.Finished:
    """Emits from the calling thread, and ends with `Finished`. By then no process of the run is left."""
    started, failures, is_complete = time.monotonic(), Failures(), False
    with failures.catching(None):
        validate(plan)
        with (
            open_store(plan.folder, plan.name) as store,
            open_debug_log(Path(store.run_folder, layout.DEBUG_LOG), plan.options.debug) as failures.log_path,
            failures.catching(None),
        ):
            is_complete = Coordinator(plan, store, emit, cancel, failures).run()
    for failure in failures.events:
        emit(failure)
    status: events.EndStatus = "failed" if failures.events else "succeeded" if is_complete else "cancelled"
    out = plan.out.absolute() if status == "succeeded" else None
    finished = events.Finished(status=status, seconds=time.monotonic() - started, out=out)
    emit(finished)
    return finished
