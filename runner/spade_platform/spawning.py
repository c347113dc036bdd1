"""Starts our own Python processes, and hands them pipes."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence

if sys.platform == "win32":
    from multiprocessing.connection import PipeConnection as PipeEnd

    from spade_platform.programs import BASE_PYTHON

    WITHOUT_WINDOW = subprocess.CREATE_NO_WINDOW
    MOST_WORKERS = 60
    """Windows waits for at most 64 things at once."""
else:
    from multiprocessing.connection import Connection as PipeEnd

    WITHOUT_WINDOW = 0
    MOST_WORKERS = sys.maxsize

__all__ = ["MOST_WORKERS", "WITHOUT_WINDOW", "PipeEnd", "inherited_pipe", "start_detached"]


def start_detached(
    arguments: list[str], handles: Sequence[int], variables: Mapping[str, str]
) -> "subprocess.Popen[bytes]":
    """Our interpreter, apart from our terminal. So it outlives a Ctrl+C for long enough to clean up."""
    environment = {**os.environ, **variables}
    if sys.platform == "win32":
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        # A virtual environment's python.exe only starts the real one, whose memory and exit we must watch.
        # multiprocessing goes around it in the same way.
        environment["__PYVENV_LAUNCHER__"] = sys.executable
        # Else a stream that began as a console cannot be pointed at a file.
        environment["PYTHONLEGACYWINDOWSSTDIO"] = "1"
        return subprocess.Popen(
            [BASE_PYTHON, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            env=environment,
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": list(handles)}),
            creationflags=WITHOUT_WINDOW,
        )
    return subprocess.Popen(
        [sys.executable, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        env=environment,
        pass_fds=handles,
        start_new_session=True,
    )


def inherited_pipe(handle: int) -> PipeEnd:
    """In the process that `start_detached` started. Its own children do not get the pipe."""
    if sys.platform == "win32":
        os.set_handle_inheritable(handle, False)
    else:
        os.set_inheritable(handle, False)
    return PipeEnd(handle)
