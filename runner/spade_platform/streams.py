"""The standard streams of our own process."""

import errno
import io
import os
import sys
from contextlib import suppress


def fill_closed_streams() -> None:
    """The next file to be opened would get the number of a closed stream, and with it a library's stray output."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def take_stdio() -> tuple[int, int]:
    """Descriptors of stdin and stdout, which from here on neither a stray print nor a child process can touch.

    On Windows it also keeps a thread that waits for input from blocking each library that asks what stdin is.
    """
    incoming, outgoing = os.dup(0), os.dup(1)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def prepare_for_text(stream: io.TextIOWrapper) -> None:
    """Windows would write to a pipe in the machine's code page, and its older console would spell colours out."""
    if sys.platform == "win32":
        import msvcrt

        from spade_platform import win32

        if "PYTHONIOENCODING" not in os.environ:
            stream.reconfigure(encoding="utf-8")
        with suppress(OSError):
            win32.enable_escape_sequences(msvcrt.get_osfhandle(stream.fileno()))


def why_unwritable(error: OSError) -> str:
    """Windows calls it an invalid argument when the reader of a pipe has left."""
    if sys.platform == "win32" and error.errno == errno.EINVAL:
        return os.strerror(errno.EPIPE)
    return error.strerror or str(error)
