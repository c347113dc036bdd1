"""A run's debug log. It always takes the tracebacks of our bugs, and on request each step of the run."""

import logging
import platform
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from spade_runner import __version__

LOG_FORMAT = "%(asctime)s %(levelname)s %(name)s: %(message)s"


@contextmanager
def open_debug_log(path: Path, is_verbose: bool) -> Iterator[Path]:
    """The file appears with its first line."""
    logger = logging.getLogger("spade_runner")
    with closing(logging.FileHandler(path, encoding="utf-8", errors="backslashreplace", delay=True)) as handler:
        handler.setFormatter(logging.Formatter(LOG_FORMAT))
        logger.setLevel(logging.DEBUG if is_verbose else logging.ERROR)
        logger.addHandler(handler)
        try:
            logger.debug("%s", versions())
            yield path
        finally:
            logger.removeHandler(handler)


def versions() -> str:
    """What a bug report needs first."""
    return f"spade-lsp {__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}"
