"""The command line. A command's module is imported only when it is used, since each has slow imports of its own."""

import errno
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from spade_lsp.cli.arguments import UsageError, build_parser
from spade_lsp.cli.streams import guard_streams

if TYPE_CHECKING:
    from spade_lsp.workspace.data_reader import DataReader

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""With Python's own number, a quarter of the time for a large pipeline goes on searching its nodes for garbage."""


def main(argv: Sequence[str] | None = None) -> int:
    stdout, stderr = guard_streams()
    try:
        status = 1 if stdout.failure else _run_command(argv)
        stdout.flush()
    except KeyboardInterrupt:
        return 130
    # A reader that leaves, as `head` does, wants no more, and no message either.
    if stdout.failure not in (None, os.strerror(errno.EPIPE)):
        print(f"error: cannot write to stdout: {stdout.failure}", file=sys.stderr)
        status = 2 if status == 2 else 1
    stderr.flush()
    return status or int(bool(stdout.failure or stderr.failure))


def _run_command(argv: Sequence[str] | None) -> int:
    try:
        arguments = build_parser().parse_args(argv)
    except SystemExit as request:  # After --help, or a message on wrong usage.
        return int(request.code or 0)
    try:
        # Importing makes many objects and no garbage, so collecting meanwhile is wasted time.
        gc.disable()
        if arguments.command == "check" or (arguments.command == "run" and not arguments.no_data):
            names = arguments.paths if arguments.command == "check" else [arguments.file]
            arguments.data_reader = _started_data_reader(names[0] if len(names) == 1 else None)
        command = getattr(import_module(f"{__name__}.{arguments.command}"), arguments.command)
        gc.freeze()
        if arguments.command != "serve":  # An editor would feel the longer pauses.
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()
        status: int = command(arguments)
    except UsageError as error:
        print("error:", str(error).replace("\n", "\\n"), file=sys.stderr)
        return 2
    return status


def _started_data_reader(file: str | None) -> "DataReader":
    """Its process takes as long to start as the command takes to import, so the two do so side by side."""
    from spade_lsp.workspace.data_reader import DataReader
    from spade_lsp.workspace.disk import absolute, read_start, stamp

    reader = DataReader()
    reader.start(read_start(path) if file and stamp(path := absolute(file)) else None)
    return reader
