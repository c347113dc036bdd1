"""Which run made each result in a results folder, and how. `provenance.yaml` shows it to people."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spade_runner.state.layout import RESULTS_STATE
from spade_runner.system import files

_FILE = "ledger"

RunDescription = dict[str, Any]
"""As `provenance.yaml` has it."""


@dataclass
class Ledger:
    """Pipelines are named by their path from the results folder, and runs by their start."""

    makers: dict[str, tuple[str, int]] = field(default_factory=dict)
    """For each result's folder, its pipeline and its run."""
    full_runs: dict[str, int] = field(default_factory=dict)
    """For each pipeline, the latest run that left the folder with exactly its results."""
    descriptions: dict[str, RunDescription] = field(default_factory=dict)


def read_ledger(out: Path) -> Ledger:
    """Empty if it is damaged, or release 5dfabc9 made the folder."""
    try:
        stored = json.loads((out / RESULTS_STATE / _FILE).read_bytes())
        return Ledger(
            {name: (str(pipeline), int(run)) for name, (pipeline, run) in stored["makers"].items()},
            {pipeline: int(run) for pipeline, run in stored["full_runs"].items()},
            {run: dict(description) for run, description in stored["descriptions"].items()},
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return Ledger()


def write_ledger(out: Path, ledger: Ledger) -> None:
    runs = {str(run) for _, run in ledger.makers.values()}
    ledger.descriptions = {run: each for run, each in ledger.descriptions.items() if run in runs}
    files.write_atomically(str(out / RESULTS_STATE / _FILE), json.dumps(vars(ledger)))
