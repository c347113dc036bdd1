"""A document's last run, as far as it still holds for the text as it now is."""

from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.run_model.state import RunState
from spade_lsp.workspace.planning import plan_id
from spade_runner import events


class LastRun:
    def __init__(self, state: RunState, analysis: Analysis) -> None:
        self._state = state
        self._fingerprints_at_start = {plan_id(block): each for block, each in analysis.fingerprints.items()}

    def progress(self, analysis: Analysis, block: Block) -> events.Progress | None:
        return self._state.progress.get(plan_id(block)) if self._is_unchanged(analysis, block) else None

    def outputs(self, analysis: Analysis, block: Block) -> events.Outputs | None:
        return self._state.outputs.get(plan_id(block)) if self._is_unchanged(analysis, block) else None

    def failures(self, analysis: Analysis) -> list[tuple[Block, events.Failure]]:
        return [
            (block, failure)
            for failure in self._state.failures
            if failure.block and (block := analysis.find(failure.block)) and self._is_unchanged(analysis, block)
        ]

    def _is_unchanged(self, analysis: Analysis, block: Block) -> bool:
        return analysis.fingerprints.get(block) == self._fingerprints_at_start.get(plan_id(block))
