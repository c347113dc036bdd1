"""Starts a worker's child processes, and sees to it that none is left behind."""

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

MARK = "SPADE_WORKER"
"""A variable by which a worker's descendants are known once they have lost their parents."""

_PR_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 1.0
_PATIENCE_SECONDS = 10.0

_allowed_to_proceed = threading.Lock()
_adopts_orphans = False


def adopt_orphans() -> None:
    """On Linux, a descendant that detaches itself then becomes our child."""
    global _adopts_orphans
    _adopts_orphans = sys.platform == "linux" and ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0


def run(arguments: list[str], folder: str, environment: dict[str, str], stdout: int, stderr: int) -> int:
    """Returns the exit status, once whatever the program left in the background has ended too."""
    environment = environment | {MARK: os.environ[MARK]}
    with _allowed_to_proceed:
        child = subprocess.Popen(arguments, cwd=folder, env=environment, stdout=stdout, stderr=stderr, process_group=0)
    status = child.wait()
    # A program that we stopped may exit with 0 and half of its output. That must not be reported.
    with _allowed_to_proceed:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        if _has_children(wait_seconds=0.05):
            end_descendants(os.environ[MARK], os.getpid())
            _has_children()
    return status


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"


def shut_down() -> NoReturn:
    """Ends this worker and all that it started. Safe to call from any thread."""
    _allowed_to_proceed.acquire()
    if not _adopts_orphans or _has_children():
        end_descendants(os.environ[MARK], os.getpid())
        _has_children()
    os._exit(0)


def new_mark() -> str:
    return f"{int(time.time())}-{os.urandom(8).hex()}"


def end_descendants(mark: str, worker: int | None) -> None:
    """Asks, then insists. `worker` is None if it has died."""
    import psutil

    started = time.monotonic()
    asked: set[psutil.Process] = set()
    while (living := _living(mark, worker)) and time.monotonic() < started + _PATIENCE_SECONDS:
        for process in living:
            with suppress(psutil.Error):
                if time.monotonic() > started + _GRACE_SECONDS:
                    process.kill()
                elif process not in asked:
                    process.terminate()
        asked |= living
        time.sleep(0.02)


def _living(mark: str, worker: int | None) -> "set[psutil.Process]":
    import psutil

    found = set(psutil.Process(worker).children(recursive=True)) if worker else set()
    if not (worker and _adopts_orphans):
        # Start times are rounded, hence the slack.
        since = int(mark.partition("-")[0]) - 2
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.pid != worker and process.create_time() >= since and process.environ().get(MARK) == mark:
                    found |= {process, *process.children(recursive=True)}
    living = set()
    for process in found:
        with suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE:
                living.add(process)
    return living


def _has_children(wait_seconds: float = 0.0) -> bool:
    """Reaps those that have ended. A sandbox's own first process takes a moment to follow it."""
    deadline = time.monotonic() + wait_seconds
    try:
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                if time.monotonic() >= deadline:
                    return True
                time.sleep(0.0005)
    except ChildProcessError:
        return False
