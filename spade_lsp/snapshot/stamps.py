"""Tells when the files behind a snapshot have changed."""

import os
import time
from collections.abc import Mapping

from spade_platform.disk import changed_ns

FileStamp = tuple[int, int, int, int, bool] | None
_TICK_NS = 50_000_000


def file_stamp(path: str) -> FileStamp:
    """A file that has just changed could do so again within the same tick, so its stamp differs once it is older."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    changed = changed_ns(path, status)
    # Some file systems count in steps of two seconds.
    tick = _TICK_NS if changed % 10**9 else 2 * 10**9
    is_fresh = 0 <= time.time_ns() - max(status.st_mtime_ns, changed) <= tick
    return status.st_size, status.st_mtime_ns, changed, status.st_ino, is_fresh


def any_changed(stamps: Mapping[str, FileStamp]) -> bool:
    return any(file_stamp(path) != stamp for path, stamp in stamps.items())
