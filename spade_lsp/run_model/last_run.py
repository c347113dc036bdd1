"""What is known of a document's runs: the one that the editor started, laid over what the store holds."""

import time
from collections.abc import Collection, Mapping

from spade_lsp.analysis.diagnostics import CheckedAnalysis
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.run_model.block_run import BlockRun
from spade_lsp.run_model.editor_wording import Standing
from spade_lsp.run_model.failures import in_item_order
from spade_lsp.run_model.state import RunState
from spade_lsp.run_model.warnings import count_warnings
from spade_lsp.workspace.planning import plan_id
from spade_runner import events
from spade_runner.coordination.masking import MASK

Fingerprints = Mapping[str, int]


def fingerprints_by_id(analysis: Analysis) -> Fingerprints:
    return {plan_id(block): each for block, each in analysis.fingerprints.items()}


class LastRun:
    def __init__(self) -> None:
        self.state: RunState | None = None
        """Of the editor's own run, until one from elsewhere has followed it."""
        self.stored: Mapping[str, BlockRun] = {}
        self._given: Mapping[str, object] = {}
        self._stored_for: Fingerprints = {}
        self._started_for: Fingerprints = {}
        self._started_ns = 0

    def begin(self, state: RunState, analysis: Analysis, arguments: Mapping[str, object]) -> None:
        self.state, self._given, self._started_ns = state, arguments, time.time_ns()
        self._started_for = fingerprints_by_id(analysis)

    def restore(self, stored: Mapping[str, BlockRun], fingerprints: Fingerprints) -> bool:
        """`fingerprints` are of the text that it was compared with. Returns whether there is something else to show."""
        if self.state and self.state.finished:
            others = (each for each in stored.values() if self.state and each.logs != self.state.logs)
            was_cleaned = self.stored and not stored
            if was_cleaned or any(each.started_ns > self._started_ns for each in others):
                self.state = None
        was_hidden = (
            not each.is_edited and fingerprints[at] != self._stored_for.get(at) for at, each in stored.items()
        )
        has_changed = stored != self.stored or any(was_hidden)
        self.stored, self._stored_for = stored, fingerprints
        return has_changed

    @property
    def latest(self) -> BlockRun | None:
        return max(self.stored.values(), key=lambda each: each.started_ns, default=None)

    @property
    def arguments(self) -> Mapping[str, object]:
        """What the run was asked for with, so that one of its items can run again alike."""
        if self.state or not (latest := self.latest):
            return self._given
        params = {name: value for name, value in latest.overrides.items() if MASK not in value}
        return {"params": params} if params else {}

    def of(self, analysis: Analysis, block: Block) -> BlockRun | None:
        label, fingerprint, state = plan_id(block), analysis.fingerprints.get(block), self.state
        stored = self.stored.get(label)
        if stored and not stored.is_edited and fingerprint != self._stored_for.get(label):
            stored = None  # It has just been edited, and the comparison is under way.
        if not state or label not in state.progress or fingerprint != self._started_for.get(label):
            return stored
        if stored and stored.logs == state.logs:
            return stored
        live = state.of_block(label)._replace(failures=self._failures(label))
        if stored and live.progress.state == "stopped":  # Its earlier result is still the last.
            return stored if stored.out_of_date else live._replace(outputs=stored.outputs, warnings=stored.warnings)
        return live

    def failed_items(self, block: Block) -> list[tuple[str, ...]]:
        """The keys of each. They outlast an edit of the block, which may be the fix to try."""
        failures = in_item_order(self._failures(plan_id(block)))
        return list(dict.fromkeys(tuple(failure.keys) for failure in failures if failure.keys))

    def standing(self, analysis: CheckedAnalysis, ignore: Collection[str]) -> Standing:
        runs = {block: run for block in analysis.order if (run := self.of(analysis, block))}
        own = {(each.block, *each.keys) for each in self.state.failures} if self.state else set()
        failures = (each for run in runs.values() if not run.is_edited for each in run.failures)
        in_run = {block: run for block, run in runs.items() if not self.state or run.logs == self.state.logs}
        return Standing(
            sum(count_warnings(analysis, block, run, ignore) for block, run in in_run.items()),
            [each for each in failures if (each.block, *each.keys) not in own],
            sum(bool(run.out_of_date) for run in runs.values()),
        )

    def _failures(self, label: str) -> list[events.Failure]:
        stored, state = self.stored.get(label), self.state
        earlier = list(stored.failures) if stored else []
        if not state or label not in state.progress or (stored and stored.logs == state.logs):
            return earlier
        own, only_item = [each for each in state.failures if each.block == label], state.only_item(label)
        if own or not state.finished or state.progress[label].state != "stopped":
            earlier = [each for each in earlier if each.keys[: len(only_item)] != only_item]
        return earlier + own
