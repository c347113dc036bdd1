"""Tells the working folders that must stay from those that may go."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from spade_runner.state import layout
from spade_runner.state.history import pipelines_with_history, read_history
from spade_runner.state.journal import is_later, read_journal
from spade_runner.state.outcomes import failed_folders
from spade_runner.state.store import Store, is_running
from spade_runner.system import files
from spade_runner.system.locks import locked


class Pins(NamedTuple):
    earlier_runs: list[Path]
    """Those that have ended, and are not the latest of their pipeline. All in any other run stays."""
    folders: set[str]
    """What stays of the earlier runs, relative to the store."""


def read_pins(store: Path, pipeline_folder: Path) -> Pins:
    """A pipeline whose file is gone pins nothing, and its history is removed."""

    def exists(file: str | None) -> bool:
        return file is None or os.path.lexists(pipeline_folder / file)

    # No run starts meanwhile, so none is found without its lock.
    with locked(store.parent / layout.LOCK):
        runs = list(store.glob(f"{layout.RUNS}/*/*/"))
        kept = set(filter(is_running, runs))
    journals = {run: journal for run in runs if (journal := read_journal(str(run)))}
    latest: dict[str, Path] = {}
    for run, (identity, _) in sorted(journals.items(), key=lambda each: each[1][0].started_ns):
        if exists(identity.file) and (identity.pipeline not in latest or is_later(identity.started_ns, 0)):
            latest[identity.pipeline] = run
    kept |= set(latest.values())
    kept |= {run for run in runs if _is_legacy(run)}
    folders = {folder for run in kept & journals.keys() for folder in journals[run][1]}
    # A run writes its history before it ends, so one that was not seen running is found here.
    for pipeline in pipelines_with_history(str(store)):
        history = read_history(str(store), pipeline)
        if exists(history.file):
            folders |= {*history.folders, *failed_folders(pipeline_folder, pipeline)}
        else:
            for part in (layout.HISTORY, layout.OUTCOMES, layout.SOURCE_DIGESTS):
                files.remove(str(store / part / pipeline))
    return Pins([run for run in runs if run not in kept], folders)


def unpin_legacy_runs(store: Store) -> None:
    """Release 5dfabc9 did not note what a run used, so all that it stored stays until a full run has shown that."""
    with suppress(OSError):
        os.truncate(Path(store.run_folder).with_name(layout.LEGACY_RUNS), 0)


def _is_legacy(run: Path) -> bool:
    try:
        return run.name in run.with_name(layout.LEGACY_RUNS).read_text().split()
    except FileNotFoundError:
        return True
