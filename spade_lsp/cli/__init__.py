"""The command line. A command's module is imported only when it is used, since each has slow imports of its own."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from spade_lsp.cli.arguments import UsageError, build_parser

if TYPE_CHECKING:
    from spade_lsp.workspace.data_reader import DataReader


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    arguments = build_parser().parse_args(argv)
    try:
        # Importing makes many objects and no garbage, so collecting meanwhile is wasted time.
        gc.disable()
        if arguments.command == "check" or (arguments.command == "run" and not arguments.no_data):
            arguments.data_reader = _started_data_reader()
        command = getattr(import_module(f"{__name__}.{arguments.command}"), arguments.command)
        gc.freeze()
        gc.enable()
        status: int = command(arguments)
        sys.stdout.flush()
    except UsageError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python flushes once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status


def _started_data_reader() -> "DataReader":
    """Its process takes as long to start as the command takes to import, so the two do so side by side."""
    from spade_lsp.workspace.data_reader import DataReader

    reader = DataReader()
    reader.start()
    return reader
