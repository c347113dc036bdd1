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

from spade_platform.paths import for_working_in

if TYPE_CHECKING:
    import psutil

if sys.platform == "win32":
    from spade_platform import win32

    _job: win32.JobObject

WORKER_ID_VARIABLE = "SPADE_WORKER"
"""Identifies a worker's descendants after their parents have exited."""

_PR_SET_CHILD_SUBREAPER = 36
_FIRST_PAUSE_SECONDS = 0.00005
_GRACE_SECONDS = 1.0
_TIMEOUT_SECONDS = 10.0
_WINDOWS_CRASHES = {
    0xC0000005: "it used memory that was not its own",
    0xC00000FD: "its stack overflowed",
    0xC0000135: "a DLL that it needs was not found",
    0xC0000139: "a DLL that it needs is of another version",
}

_shutdown_lock = threading.Lock()
_has_adopted = False


def adopt_descendants() -> None:
    """From here on, one that detaches itself still counts as our child. macOS has no way to do that."""
    global _has_adopted, _job
    if sys.platform == "win32":
        _job, _has_adopted = win32.JobObject(), True
    elif sys.platform == "linux":
        _has_adopted = ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0


def run(arguments: list[str] | str, folder: str, environment: dict[str, str], stdout: int, stderr: int) -> int:
    """Returns the exit status, once whatever the program left in the background has ended too."""
    environment = environment | {WORKER_ID_VARIABLE: os.environ[WORKER_ID_VARIABLE]}
    folder = for_working_in(folder)
    with _shutdown_lock:  # Windows ignores the process group.
        child = subprocess.Popen(arguments, cwd=folder, env=environment, stdout=stdout, stderr=stderr, process_group=0)
    status = child.wait()
    # A program that we stopped may exit with 0 and half of its output. That must not be reported.
    with _shutdown_lock:
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
        if _has_children(wait_seconds=0.05):
            terminate_descendants(os.environ[WORKER_ID_VARIABLE], os.getpid())
            _has_children()
    return status


def describe_exit(status: int) -> str:
    if status in _WINDOWS_CRASHES:
        return f"crashed with status 0x{status:X}, since {_WINDOWS_CRASHES[status]}"
    if status >= 0:
        return f"exited with status {status}"
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"


def was_killed(status: int) -> bool:
    """As the system does to a process when memory runs out."""
    if sys.platform == "win32":
        return False
    return status == -signal.SIGKILL


def shut_down() -> NoReturn:
    """Ends this worker and all that it started. Safe to call from any thread."""
    _shutdown_lock.acquire()
    if not _has_adopted or _has_children():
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

    found = _known_descendants(worker_pid) if worker_pid else set()
    if not (worker_pid and _has_adopted):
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


def _known_descendants(own_pid: int) -> "set[psutil.Process]":
    import psutil

    if sys.platform == "win32":
        found = set()
        for pid in set(_job.process_ids()) - {own_pid}:
            with suppress(psutil.Error):
                found.add(psutil.Process(pid))
        return found
    return set(psutil.Process(own_pid).children(recursive=True))


def _has_children(wait_seconds: float = 0.0) -> bool:
    """A sandbox's own first process takes a moment to follow it."""
    deadline, pause = time.monotonic() + wait_seconds, _FIRST_PAUSE_SECONDS
    while _reap_children():
        if time.monotonic() >= deadline:
            return True
        time.sleep(pause)
        pause *= 1.5
    return False


def _reap_children() -> bool:
    """Returns whether any is still running."""
    if sys.platform == "win32":
        return _has_adopted and _job.process_ids() != [os.getpid()]
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True
