"""What runs inside a Dask worker: it passes jobs to a pool of our own workers, one pool for each run."""

import asyncio
import math
import os
import pickle
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from distributed import Reschedule, Status, get_worker

from spade_runner import __version__
from spade_runner.executors.pool import Pool
from spade_runner.invocation.execution import execute
from spade_runner.invocation.staging import fresh_folder
from spade_runner.jobs import Failed, Job, Outcome

_IDLE_SECONDS = 60
_CLOSING = (Status.closing, Status.closed)

_lock = threading.Lock()
_pools: dict[str, Pool] = {}
_active: Counter[str] = Counter()


def run(payload: bytes, version: str) -> bytes:
    worker: Any = get_worker()
    # Workers may join after the run has verified the cluster.
    if version != __version__:
        raise RuntimeError(f"worker {worker.address} needs spade-lsp {version}, and has {__version__}")
    job: Job = pickle.loads(payload)
    if faults := folder_faults([job.run_folder]):
        raise RuntimeError(f"worker {worker.address} {faults[0]}")
    # Dask cannot interrupt a task, but marks it when it is cancelled or its client has died. No public interface
    # shows a task that mark, so pyproject.toml bounds Dask's version narrowly.
    task = worker.state.tasks[worker.get_current_task()]
    outcome = _execute(job, is_needed=lambda: task.state != "cancelled" and worker.status not in _CLOSING)
    if isinstance(outcome, Failed) and worker.status in _CLOSING:
        raise Reschedule
    return pickle.dumps(outcome)


def folder_faults(folders: list[str]) -> list[str]:
    unseen = [f"cannot see {folder}" for folder in folders if not os.path.isdir(folder)]
    if unseen:
        return [f"{fault}, which must be on a shared file system" for fault in unseen]
    return [] if os.access(folders[0], os.W_OK) else [f"cannot write to {folders[0]}"]


async def stop(run_folder: str) -> None:
    """The closed pool stays listed for a while, and refuses the tasks that were about to start."""
    with _pool_of(run_folder) as pool:
        await asyncio.to_thread(pool.close)


def _execute(job: Job, is_needed: Callable[[], bool]) -> Outcome:
    folder, deadline = None, time.monotonic() + (job.timeout or math.inf)
    try:
        folder = fresh_folder(job)
        with _pool_of(job.run_folder) as pool:
            return pool.call(execute, job, folder, is_needed=lambda: is_needed() and time.monotonic() < deadline)
    except Exception as error:
        is_overdue = time.monotonic() >= deadline
        return Failed.from_timeout(job, folder) if folder and is_overdue else Failed.from_error(error, folder)


@contextmanager
def _pool_of(run_folder: str) -> Iterator[Pool]:
    with _lock:
        if run_folder not in _pools:
            _pools[run_folder] = Pool()
            threading.Thread(target=_close_when_idle, args=[run_folder], daemon=True).start()
        _active[run_folder] += 1
    try:
        yield _pools[run_folder]
    finally:
        with _lock:
            _active[run_folder] -= 1


def _close_when_idle(run_folder: str) -> None:
    """A runner that was killed never calls `stop`."""
    idle = 0
    while True:
        time.sleep(1)
        with _lock:
            idle = 0 if _active[run_folder] else idle + 1
            if idle >= _IDLE_SECONDS:
                pool = _pools.pop(run_folder)
                del _active[run_folder]
                break
    pool.close()
