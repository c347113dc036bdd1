"""Keeps a results folder true while runs, whole or partial, and pipelines take turns at it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from spade_blocks.conventions.yaml_text import yaml_text
from spade_platform.names import other_spellings
from spade_platform.paths import relative
from spade_runner.jobs import StoredFile
from spade_runner.state.journal import is_later
from spade_runner.state.layout import PROVENANCE, RESULTS_STATE
from spade_runner.state.ledger import Ledger, RunDescription, read_ledger, write_ledger
from spade_runner.state.publishing import publish, published_names, withdraw
from spade_runner.system import files
from spade_runner.system.locks import locked

PARTIAL = ".partial"
"""Ends the name of a result that lacks items."""

_HEADING = "# How the results in this folder were made. spade-lsp rewrites this file with each run.\n"


class ResultsFolder(NamedTuple):
    """As one run sees it."""

    path: Path
    pipeline: Path
    started_ns: int

    def add(self, name: str, results: list[StoredFile]) -> list[Path] | None:
        """Returns where the user's files went, if any were in the way. None if a newer run has been here first."""
        with self._opened() as ledger:
            if self._is_outranked(ledger, name.removesuffix(PARTIAL)) or self._is_outranked(ledger, name):
                return None
            # The block was renamed only by case.
            for other in other_spellings(self.path / name, published_names(self.path)):
                self._withdraw(ledger, other)
            ledger.makers[name] = self._pipeline_name, self.started_ns
            if not name.endswith(PARTIAL) and name + PARTIAL in ledger.makers:
                self._withdraw(ledger, name + PARTIAL)
            # If the run is killed from here on, the folder has no record, and not a wrong one.
            self._provenance_path().unlink(missing_ok=True)
            write_ledger(self.path, ledger)
            return publish(self.path / name, results)

    def close(self, description: RunDescription, block_names: set[str] | None, is_full_run: bool) -> list[str]:
        """Returns the results of earlier runs that this one has shown to be out of date.

        A full run leaves none: it removes what the pipeline once gave, and no longer does. Where a result's maker is
        unknown or gone, it is the pipeline's if it is among `block_names`, which is None for a folder of its own.
        """
        if not (description["results"] or (self.path / RESULTS_STATE).is_dir()):
            return []
        with self._opened() as ledger:
            earlier = [name for name in published_names(self.path) if self._is_our_earlier(ledger, name, block_names)]
            if is_full_run and not self._is_outranked(ledger, ""):
                ledger.full_runs[self._pipeline_name] = self.started_ns
                while earlier:
                    self._withdraw(ledger, earlier.pop())
            outdated = [name for name in earlier if _mark_if_outdated(ledger, name, description)]
            ledger.descriptions[str(self.started_ns)] = description
            write_ledger(self.path, ledger)
            if runs := _runs_with_results(ledger):
                files.write_atomically(str(self._provenance_path()), _HEADING + yaml_text({"runs": runs}))
            return outdated

    @property
    def _pipeline_name(self) -> str:
        return relative(self.pipeline, self.path)

    @contextmanager
    def _opened(self) -> Iterator[Ledger]:
        (self.path / RESULTS_STATE).mkdir(parents=True, exist_ok=True)
        with locked(self.path / RESULTS_STATE / "lock"):
            yield read_ledger(self.path)

    def _is_outranked(self, ledger: Ledger, name: str) -> bool:
        runs = (ledger.makers.get(name, ("", 0))[1], ledger.full_runs.get(self._pipeline_name, 0))
        return any(is_later(run, self.started_ns) for run in runs)

    def _is_our_earlier(self, ledger: Ledger, name: str, block_names: set[str] | None) -> bool:
        pipeline, run = ledger.makers.get(name, ("", 0))
        if run == self.started_ns or is_later(run, self.started_ns):
            return False
        is_orphan = not (pipeline and os.path.exists(os.path.normpath(self.path / pipeline)))
        is_named = block_names is None or name.removesuffix(PARTIAL) in block_names
        return pipeline == self._pipeline_name or (is_orphan and is_named)

    def _withdraw(self, ledger: Ledger, name: str) -> None:
        withdraw(self.path / name)
        ledger.makers.pop(name, None)

    def _provenance_path(self) -> Path:
        """A file of the user's keeps the name."""
        path = self.path / PROVENANCE
        is_ours = not os.path.lexists(path) or (path.is_file() and path.read_bytes().startswith(_HEADING.encode()))
        return path if is_ours else self.path / RESULTS_STATE / PROVENANCE


def pipelines_of(out: Path) -> set[Path]:
    """Those with results in the folder."""
    return {Path(os.path.normpath(out / pipeline)) for pipeline, _ in read_ledger(out).makers.values()}


def _mark_if_outdated(ledger: Ledger, name: str, new: RunDescription) -> bool:
    """It is if its block, or one before that, has given other outputs in the new run."""
    old = ledger.descriptions.get(str(ledger.makers.get(name, ("", 0))[1]), {})
    changed: set[str] = set()
    for block, each in old.get("blocks", {}).items():
        before, now = (described.get("outputs_sha256") for described in (each, new["blocks"].get(block, {})))
        if (before != now) if before and now else not changed.isdisjoint(each.get("after", ())):
            changed.add(block)
    result = old.get("results", {}).get(name, {})
    if is_outdated := result.get("block") in changed:
        result["outdated"] = True
    return is_outdated


def _runs_with_results(ledger: Ledger) -> list[RunDescription]:
    runs = []
    for run, description in sorted(ledger.descriptions.items(), reverse=True):
        results = description.get("results", {})
        if own := {name: each for name, each in results.items() if str(ledger.makers.get(name, ("", 0))[1]) == run}:
            runs.append(description | {"results": own})
    return runs
