"""The runner's entry point: from a plan to events and results."""

import threading
import time
from pathlib import Path

from spade_runner import bundled, events
from spade_runner.coordination.coordinator import Coordinator
from spade_runner.coordination.dry_run import DryRun
from spade_runner.coordination.failures import Failures
from spade_runner.coordination.reporter import Emit
from spade_runner.debug_log import open_debug_log
from spade_runner.errors import RunError, describe, encodable
from spade_runner.executors import batches
from spade_runner.executors.pool import Pool
from spade_runner.plan import Plan
from spade_runner.preparation import sources
from spade_runner.preparation.folder_names import check_folder_names
from spade_runner.scheduling.validation import validate
from spade_runner.state import layout
from spade_runner.state.eviction import evict
from spade_runner.state.pins import unpin_legacy_runs
from spade_runner.state.store import open_store

EXIT_STATUS = {"succeeded": 0, "failed": 1, "cancelled": 130}


def warm_pool() -> Pool:
    """For a caller with other work to do before it has a plan, such as waiting for the check of the data."""
    pool = Pool()
    pool.warm_up(batches.__name__)
    pool.warm_up(batches.__name__, sources.__name__, *bundled.MODULES)  # The last is used first.
    return pool


def run_plan(plan: Plan, emit: Emit, cancel: threading.Event, pool: Pool | None = None) -> events.Finished:
    """Emits from the calling thread, and ends with `Finished`. By then no process of the run is left."""
    started, is_complete = time.monotonic(), False
    failures = Failures(emit, plan.options.goes_on, cancel)
    with failures.catching(None):
        validate(plan)
        check_folder_names(plan)
        if plan.options.dry_run:
            is_complete = DryRun(plan, emit, cancel, failures).run()
        else:
            is_complete = _run_in_store(plan, pool or Pool(), emit, cancel, failures)
    if failures.halt:
        emit(failures.halt)
    status: events.EndStatus = "failed" if failures.events else "succeeded" if is_complete else "cancelled"
    if cancel.is_set() and not (is_complete or failures.halt):
        status = "cancelled"
    out = plan.out.absolute() if status == "succeeded" and not plan.options.dry_run else None
    finished = events.Finished(status=status, seconds=time.monotonic() - started, out=out)
    emit(finished)
    return finished


def _run_in_store(plan: Plan, pool: Pool, emit: Emit, cancel: threading.Event, failures: Failures) -> bool:
    is_complete = False
    with (
        open_store(plan.folder, plan.name, plan.file) as store,
        open_debug_log(Path(store.run_folder, layout.DEBUG_LOG), plan.options.debug) as failures.log_path,
        failures.catching(None),
    ):
        is_complete = Coordinator(plan, store, pool, emit, cancel, failures).run()
        if is_complete and plan.is_full and not failures.events:
            unpin_legacy_runs(store)
        try:
            if not cancel.is_set():
                evict(plan.folder, plan.options.cache_size, cancel.is_set)
        except (RunError, OSError) as error:
            emit(events.Notice(message=encodable(f"unused results were not removed from the cache: {describe(error)}")))
    return is_complete
