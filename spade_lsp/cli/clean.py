"""`spade-lsp clean`."""

import argparse
import stat
import sys
from pathlib import Path

from rich.filesize import decimal

from spade_lsp.cli.arguments import UsageError
from spade_runner.errors import RunError, describe
from spade_runner.state import store
from spade_runner.state.eviction import remove_unused


def clean(arguments: argparse.Namespace) -> int:
    path = Path(arguments.folder)
    try:
        folder = path if stat.S_ISDIR(path.stat().st_mode) else path.parent
    except OSError as error:
        raise UsageError(describe(error)) from None
    try:
        freed = remove_unused(folder) if arguments.unused else store.clean(folder)
    except (RunError, OSError) as error:
        print(f"error: {describe(error)}", file=sys.stderr)
        return 1
    print(f"Freed {decimal(freed)} in {folder / '.spade'}" if freed else f"Nothing to clean in {folder}")
    return 0
