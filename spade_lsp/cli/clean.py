"""`spade-lsp clean`."""

import argparse
import sys
from pathlib import Path

from rich.filesize import decimal

from spade_runner.errors import RunError, describe
from spade_runner.state import store


def clean(arguments: argparse.Namespace) -> int:
    try:
        path = Path(arguments.folder)
        path.stat()
        folder = path if path.is_dir() else path.parent
        freed = store.clean(folder)
    except (RunError, OSError) as error:
        print(f"error: {describe(error)}", file=sys.stderr)
        return 1
    print(f"Freed {decimal(freed)} in {folder / '.spade'}" if freed else f"Nothing to clean in {folder}")
    return 0
