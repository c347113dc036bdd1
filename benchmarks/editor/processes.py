"""What a server and the processes that it started, such as our data worker, cost."""

from contextlib import suppress
from pathlib import Path

import psutil


def cpu_seconds(server: psutil.Process) -> float:
    """With that of its children, whether they still run or not."""
    seconds = 0.0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            times = process.cpu_times()
            seconds += times.user + times.system + times.children_user + times.children_system
    return seconds


def megabytes(process: psutil.Process) -> float:
    return process.memory_info().rss / 10**6


def worker_megabytes(server: psutil.Process) -> float | None:
    return sum(map(megabytes, server.children(recursive=True))) or None


def worker_peak_megabytes(server: psutil.Process) -> float | None:
    """The kernel's high-water mark, which only Linux shows."""
    children = server.children(recursive=True) if psutil.LINUX else []
    lines = [line for child in children for line in Path(f"/proc/{child.pid}/status").read_text().splitlines()]
    return sum(int(line.split()[1]) for line in lines if line.startswith("VmHWM:")) * 1024 / 10**6 or None
