"""The standard streams of our own process."""

import os


def fill_closed_streams() -> None:
    """The next file to be opened would get the number of a closed stream, and with it a library's stray output."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
