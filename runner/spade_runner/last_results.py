"""Finds what a block gave when it last ran, for `show` and the editor's viewer."""

import os
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from spade_platform.paths import slashed
from spade_runner import events
from spade_runner.coordination.previews import describe_output
from spade_runner.executors.pool import Pool
from spade_runner.jobs import EMPTY_FOLDER, Result
from spade_runner.state import layout
from spade_runner.state.history import PastBlock, PastInvocation, read_history
from spade_runner.state.journal import RunIdentity
from spade_runner.state.record import read_record
from spade_runner.state.store import store_folder


class LastResult(NamedTuple):
    made: float
    """When, in seconds of the epoch."""
    artifacts: list[events.Artifact]
    files: dict[str, list[str]]
    """The names in each output."""


def past_blocks(pipeline: Path) -> dict[str, PastBlock]:
    identity = RunIdentity.of(pipeline.parent, pipeline.stem, pipeline.name)
    return read_history(slashed(store_folder(pipeline.parent)), identity.pipeline).blocks


def stored_result(pipeline: Path, past: PastInvocation) -> Result | None:
    """None if its files are no longer as they were left."""
    record = read_record(slashed(store_folder(pipeline.parent)) + past.folder, None) if past.folder else None
    return record[0] if record else None


def made_at(result: Result) -> float:
    return os.stat(f"{result.folder}/{layout.RECORD}").st_mtime


def last_result(pipeline: Path, past: PastInvocation) -> LastResult | None:
    if not (result := stored_result(pipeline, past)):
        return None
    with closing(Pool()) as pool:
        artifacts = [
            describe_output(result, name, Path(result.folder, "outputs", name), pool) for name in result.outputs
        ]
    names = {
        name: [file.name for file in files if file.digest != EMPTY_FOLDER] for name, files in result.outputs.items()
    }
    return LastResult(made_at(result), artifacts, names)
