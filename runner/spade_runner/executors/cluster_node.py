"""What runs inside a Dask worker: it passes jobs to a pool of our own workers, one pool for each run."""

import asyncio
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
from spade_runner.errors import RunError, describe
from spade_runner.executors.pool import Pool
from spade_runner.invocation.perform import perform
from spade_runner.invocation.staging import fresh_folder
from spade_runner.jobs import Failed, Job, Outcome

_IDLE_SECONDS = 60
_LEAVING = (Status.closing, Status.closed)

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
    task = worker.state.tasks[worker.get_current_task()]
    # Dask cannot interrupt a task, but marks it when it is cancelled or its client has died.
    outcome = _perform(job, wanted=lambda: task.state != "cancelled" and worker.status not in _LEAVING)
    if isinstance(outcome, Failed) and worker.status in _LEAVING:
        raise Reschedule
    return pickle.dumps(outcome)


def folder_faults(folders: list[str]) -> list[str]:
    unseen = [f"cannot see {folder}" for folder in folders if not os.path.isdir(folder)]
    if unseen:
        return [f"{fault}, which must be on a shared file system" for fault in unseen]
    return [] if os.access(folders[0], os.W_OK) else [f"cannot write to {folders[0]}"]


async def stop(run_folder: str) -> None:
    """The closed pool stays listed for a while, and turns away the tasks that were about to start."""
    with _pool_of(run_folder) as pool:
        await asyncio.to_thread(pool.close)


def _perform(job: Job, wanted: Callable[[], bool]) -> Outcome:
    folder = None
    try:
        folder = fresh_folder(job)
        with _pool_of(job.run_folder) as pool:
            return pool.call(perform, job, folder, wanted=wanted)
    except (RunError, OSError) as error:
        return Failed(describe(error), folder)


@contextmanager
def _pool_of(run_folder: str) -> Iterator[Pool]:
    with _lock:
        if run_folder not in _pools:
            _pools[run_folder] = Pool()
            threading.Thread(target=_retire_when_idle, args=[run_folder], daemon=True).start()
        _active[run_folder] += 1
    try:
        yield _pools[run_folder]
    finally:
        with _lock:
            _active[run_folder] -= 1


def _retire_when_idle(run_folder: str) -> None:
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
