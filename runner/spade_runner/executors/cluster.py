"""Runs jobs on a Dask cluster whose nodes share our file system."""

import itertools
import logging
import pickle
import platform
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from distributed import Client, KilledWorker

from spade_runner import __version__
from spade_runner.errors import RunError
from spade_runner.executors import OutcomeHandler, StartHandler, cluster_node
from spade_runner.executors.event_loop import EventLoop
from spade_runner.jobs import Failed, Job, Outcome

_DISTRIBUTION = "spade-lsp"
_CONNECT_SECONDS = 5
_STOP_SECONDS = 10
_RECOUNT_SECONDS = 2
_QUEUED_PER_THREAD = 2
_LARGEST_BATCH = 64
_BATCH_SECONDS = 0.1
_LOST = "the connection to the Dask scheduler was lost"


class ClusterExecutor:
    """Dask runs a lost worker's tasks again. Each attempt has a fresh folder, and only one outcome comes back."""

    def __init__(
        self,
        address: str,
        jobs: int | None,
        folders: list[str],
        loop: EventLoop,
        on_start: StartHandler,
        on_outcome: OutcomeHandler,
        notify: Callable[[str], None],
    ) -> None:
        """Workers must see all the `folders`, and write to the first, which is this run's own."""
        self._run_folder = folders[0]
        self._jobs = jobs
        self._loop = loop
        self._on_start, self._on_outcome = on_start, on_outcome
        self._notify = notify
        self._client = _connect(address)
        self._futures: set[Any] = set()
        self._numbers = itertools.count()
        self._threads = 0
        self._counted = self._measured = 0.0
        self._completed = self._batch = 0
        try:
            _verify(self._client, folders)
        except BaseException:
            self._client.close()
            raise

    def capacity(self, in_flight: int) -> int:
        """Enough that no thread waits for us. Each submission is costly, so quick jobs go in batches."""
        if self._jobs:
            return self._jobs - in_flight
        now = time.monotonic()
        if now > self._counted + _RECOUNT_SECONDS:
            self._counted = now
            self._count_threads()
        if now > self._measured + _BATCH_SECONDS:
            self._batch = min(_LARGEST_BATCH, int(self._completed * _BATCH_SECONDS / (now - self._measured)))
            self._measured, self._completed = now, 0
        free = max(1, self._threads) * _QUEUED_PER_THREAD + 2 * self._batch - in_flight
        return free if free >= self._batch else 0

    def submit(self, jobs: list[Job]) -> None:
        if not jobs:
            return
        # As bytes, a job is opaque: Dask would otherwise search it for tasks, and rebuild its tuples.
        payloads = [pickle.dumps(job) for job in jobs]
        keys = [f"spade-{self._client.id[-12:]}{next(self._numbers):08x}" for _ in jobs]
        futures = self._client.map(cluster_node.run, payloads, key=keys, version=__version__)
        self._futures.update(futures)
        for job, future in zip(jobs, futures, strict=True):
            self._on_start(job)
            self._client.loop.add_callback(self._watch, job, future)

    def stop_overdue(self) -> None:
        """Each node does that itself, since only it knows when a job left the queue."""

    def close(self) -> None:
        """A node that does not answer notices later that its tasks were dropped, and stops them itself."""
        stopping = threading.Thread(target=self._stop_nodes, daemon=True)
        stopping.start()
        stopping.join(_STOP_SECONDS)
        self._client.close()

    def _stop_nodes(self) -> None:
        with suppress(Exception):
            if self._client.status == "running":
                self._client.cancel(list(self._futures))
                self._client.run(cluster_node.stop, self._run_folder, on_error="ignore")

    async def _watch(self, job: Job, future: Any) -> None:
        outcome: Outcome
        try:
            outcome = pickle.loads(await future)
        except KilledWorker as error:
            outcome = Failed(f"{error.allowed_failures + 1} workers died in turn while they held this invocation")
        except Exception as error:
            is_lost = self._client.status != "running"
            outcome = Failed(_LOST if is_lost else f"the cluster could not run it: {' '.join(str(error).split())}")
        self._futures.discard(future)
        self._completed += 1
        self._loop.call_soon_threadsafe(partial(self._on_outcome, job, outcome))

    def _count_threads(self) -> None:
        if self._client.status != "running":
            raise RunError(_LOST)
        self._threads = sum(self._client.nthreads().values())
        if not self._threads:
            self._notify("the cluster has lost all of its workers; waiting for one to join")


def _connect(address: str) -> Any:
    # Dask logs a traceback for faults that we report in a line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, AssertionError) as error:
        raise RunError(f"cannot reach a Dask scheduler at {address}: {_root_cause(error)}") from None


def _root_cause(error: BaseException) -> str:
    # A timeout has a cause of its own, the cancellation of the attempt, which tells the user nothing.
    while error.__cause__ and not isinstance(error, TimeoutError):
        error = error.__cause__
    # Dask keeps trying until its time is up, so it is chance whether its last attempt is refused or timed out.
    if isinstance(error, ConnectionRefusedError | TimeoutError):
        return "nothing answers there"
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


def _verify(client: Any, folders: list[str]) -> None:
    """Versions come first, and through Dask itself, since a node without our package cannot run our checks."""
    versions = client.get_versions(packages=[_DISTRIBUTION])
    if not versions["workers"]:
        raise RunError(f"the Dask scheduler at {client.scheduler.address} has no workers")
    faults = defaultdict(list)
    nodes = {"the scheduler": versions["scheduler"]} | {f"worker {at}": v for at, v in versions["workers"].items()}
    for node, report in nodes.items():
        if fault := _version_fault(report["packages"]):
            faults[fault].append(node)
    if not faults:
        for address, found in client.run(cluster_node.folder_faults, folders).items():
            for fault in found:
                faults[fault].append(f"worker {address}")
    if faults:
        raise RunError("; ".join(f"{_some(nodes)} {fault}" for fault, nodes in faults.items()))


def _version_fault(packages: dict[str, str | None]) -> str | None:
    theirs, python = packages.get(_DISTRIBUTION), str(packages["python"]).split(".")[:2]
    if theirs != __version__:
        return f"needs spade-lsp {__version__}, and has {theirs or 'none'}"
    if python != list(ours := platform.python_version_tuple()[:2]):
        return f"needs Python {'.'.join(ours)}, and has {'.'.join(python)}"
    return None


def _some(nodes: list[str]) -> str:
    return nodes[0] if len(nodes) == 1 else f"{nodes[0]} (like {len(nodes) - 1} more)"
