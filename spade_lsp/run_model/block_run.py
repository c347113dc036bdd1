"""All that an editor shows of one block's last run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from spade_runner import events
from spade_runner.jobs import BlockWarning


class BlockRun(NamedTuple):
    progress: events.Progress
    outputs: events.Outputs | None
    only_item: Sequence[str]
    failures: Sequence[events.Failure]
    """With those of items that an earlier run failed on, and that have not run since."""
    logs: Path | None
    """The run's folder."""
    started_ns: int = 0
    overrides: Mapping[str, str] = {}
    warnings: Mapping[BlockWarning, Sequence[tuple[str, ...]]] = {}
    """Each with the items that gave it."""
    out_of_date: Sequence[str] = ()
    """The reasons."""
    is_edited: bool = False
    """Whether its text, or that of a block before it, has changed since it last ran."""

    @property
    def is_partial(self) -> bool:
        return self.progress.partial or bool(self.outputs and self.outputs.partial)

    @property
    def state(self) -> events.BlockState:
        """A block whose one item succeeded has still failed for the others."""
        return "failed" if self.failures and self.progress.state in ("done", "cached") else self.progress.state
