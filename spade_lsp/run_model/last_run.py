"""A document's last run, as far as it still holds for the text as it now is."""

from collections.abc import Mapping

from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.run_model.failures import by_block
from spade_lsp.run_model.state import RunState
from spade_lsp.workspace.planning import plan_id
from spade_runner import events


class LastRun:
    def __init__(self, state: RunState, analysis: Analysis, arguments: Mapping[str, object] | None = None) -> None:
        self.state = state
        self.arguments = arguments or {}
        """What the run was asked for with, so that one of its items can run again alike."""
        self._fingerprints_at_start = {plan_id(block): each for block, each in analysis.fingerprints.items()}

    def progress(self, analysis: Analysis, block: Block) -> events.Progress | None:
        return self.state.progress.get(plan_id(block)) if self._is_unchanged(analysis, block) else None

    def outputs(self, analysis: Analysis, block: Block) -> events.Outputs | None:
        return self.state.outputs.get(plan_id(block)) if self._is_unchanged(analysis, block) else None

    def failures(self, analysis: Analysis) -> list[tuple[Block, events.Failure]]:
        """Block by block."""
        return [
            (block, failure)
            for label, group in by_block(self.state.failures).items()
            if label and (block := analysis.find(label)) and self._is_unchanged(analysis, block)
            for failure in group
        ]

    def failed_items(self, block: Block) -> list[tuple[str, ...]]:
        """The keys of each. They outlast an edit of the block, which may be the fix to try."""
        group = by_block(self.state.failures).get(plan_id(block), [])
        return list(dict.fromkeys(tuple(failure.keys) for failure in group if failure.keys))

    def _is_unchanged(self, analysis: Analysis, block: Block) -> bool:
        return analysis.fingerprints.get(block) == self._fingerprints_at_start.get(plan_id(block))
