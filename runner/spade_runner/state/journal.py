"""What a run tells eviction while it runs, and leaves behind if it is killed."""

import json
import os
import time
from pathlib import Path
from typing import NamedTuple, Self

from spade_platform.disk import open_for_writing
from spade_platform.links import is_link
from spade_runner.state import layout
from spade_runner.system import files


class RunIdentity(NamedTuple):
    name: str
    file: str | None
    """From the pipeline's folder."""
    started_ns: int

    @classmethod
    def of(cls, folder: Path, name: str, file: str | None) -> Self:
        """Where `.spade` is a link, the pipelines of several folders may share it, so the path is a whole one."""
        is_shared = is_link(folder / layout.ROOT)
        return cls(name, str(folder.resolve() / file) if file and is_shared else file, time.time_ns())

    @property
    def pipeline(self) -> str:
        """The name of its history."""
        folder, name = os.path.split(self.file or self.name)
        return f"{name}-{files.digest_of(folder)[:12]}" if folder else name


class Journal:
    """A line for the run, and then one for each cached folder that it uses."""

    def __init__(self, store: str, run_folder: str, identity: RunIdentity) -> None:
        self._store = store
        self._descriptor = open_for_writing(f"{run_folder}/{layout.JOURNAL}", os.O_APPEND)
        self._append(identity)

    def pin(self, folder: str) -> None:
        """Call it before reading the folder's record, which eviction withdraws before it reads the journals."""
        self._append(folder.removeprefix(self._store))

    def close(self) -> None:
        os.close(self._descriptor)

    def _append(self, value: object) -> None:
        os.write(self._descriptor, json.dumps(value).encode() + b"\n")


def read_journal(run_folder: str) -> tuple[RunIdentity, list[str]] | None:
    """The folders are relative to the store."""
    try:
        with open(f"{run_folder}/{layout.JOURNAL}", "rb") as stream:
            *lines, _unfinished = stream.read().split(b"\n")
        identity, *folders = json.loads(b"[" + b",".join(lines) + b"]")
        return RunIdentity(*identity), folders
    except (OSError, ValueError, TypeError):
        return None


def is_later(started_ns: int, other_ns: int) -> bool:
    """A start that lies in the future was noted by a wrong clock, and must not outrank every run until then."""
    return other_ns < started_ns <= time.time_ns()
