"""Starts a worker's child processes, and terminates any that they leave behind."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    import psutil

WORKER_ID_VARIABLE = "SPADE_WORKER"
"""Identifies a worker's descendants after their parents have exited."""

_PR_SET_CHILD_SUBREAPER = 36
_FIRST_PAUSE_SECONDS = 0.00005
_GRACE_SECONDS = 1.0
_TIMEOUT_SECONDS = 10.0

_shutdown_lock = threading.Lock()
_is_subreaper = False


def become_subreaper() -> None:
    """On Linux, a descendant that detaches itself then becomes our child."""
    global _is_subreaper
    _is_subreaper = sys.platform == "linux" and ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0


def run(arguments: list[str], folder: str, environment: dict[str, str], stdout: int, stderr: int) -> int:
    """Returns the exit status, once whatever the program left in the background has ended too."""
    environment = environment | {WORKER_ID_VARIABLE: os.environ[WORKER_ID_VARIABLE]}
    with _shutdown_lock:
        child = subprocess.Popen(arguments, cwd=folder, env=environment, stdout=stdout, stderr=stderr, process_group=0)
    status = child.wait()
    # A program that we stopped may exit with 0 and half of its output. That must not be reported.
    with _shutdown_lock:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        if _has_children(wait_seconds=0.05):
            terminate_descendants(os.environ[WORKER_ID_VARIABLE], os.getpid())
            _has_children()
    return status


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"


def shut_down() -> NoReturn:
    """Ends this worker and all that it started. Safe to call from any thread."""
    _shutdown_lock.acquire()
    if not _is_subreaper or _has_children():
        terminate_descendants(os.environ[WORKER_ID_VARIABLE], os.getpid())
        _has_children()
    os._exit(0)


def new_worker_id() -> str:
    return f"{int(time.time())}-{os.urandom(8).hex()}"


def terminate_descendants(worker_id: str, worker_pid: int | None) -> None:
    """Sends SIGTERM, then SIGKILL. `worker_pid` is None if the worker has died."""
    import psutil

    started = time.monotonic()
    terminated: set[psutil.Process] = set()
    while (alive := _live_descendants(worker_id, worker_pid)) and time.monotonic() < started + _TIMEOUT_SECONDS:
        for process in alive:
            with suppress(psutil.Error):
                if time.monotonic() > started + _GRACE_SECONDS:
                    process.kill()
                elif process not in terminated:
                    process.terminate()
        terminated |= alive
        time.sleep(0.02)


def _live_descendants(worker_id: str, worker_pid: int | None) -> "set[psutil.Process]":
    import psutil

    found = set(psutil.Process(worker_pid).children(recursive=True)) if worker_pid else set()
    if not (worker_pid and _is_subreaper):
        # Start times are rounded, hence the margin.
        since = int(worker_id.partition("-")[0]) - 2
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if (
                    process.pid != worker_pid
                    and process.create_time() >= since
                    and process.environ().get(WORKER_ID_VARIABLE) == worker_id
                ):
                    found |= {process, *process.children(recursive=True)}
    alive = set()
    for process in found:
        with suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE:
                alive.add(process)
    return alive


def _has_children(wait_seconds: float = 0.0) -> bool:
    """Reaps those that have ended. A sandbox's own first process takes a moment to follow it."""
    deadline, pause = time.monotonic() + wait_seconds, _FIRST_PAUSE_SECONDS
    try:
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                if time.monotonic() >= deadline:
                    return True
                time.sleep(pause)
                pause *= 1.5
    except ChildProcessError:
        return False
