"""A document's last run, as far as it still holds for the text as it now is."""

from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.run_model.state import RunState
from spade_lsp.syntax.nodes import to_data
from spade_lsp.workspace.planning import plan_id
from spade_runner import events


class LastRun:
    def __init__(self, state: RunState, analysis: Analysis) -> None:
        self._state = state
        self._own_hashes: dict[Block, int] = {}
        self._analysis = analysis
        self._fingerprints_at_start = self._fingerprints_now = self._fingerprints(analysis)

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
        if analysis is not self._analysis:
            self._analysis, self._fingerprints_now = analysis, self._fingerprints(analysis)
        name = plan_id(block)
        return self._fingerprints_now.get(name) == self._fingerprints_at_start.get(name)

    def _fingerprints(self, analysis: Analysis) -> dict[str, int]:
        """Each covers what a block says, but not its comments or layout, and all that is upstream of it."""
        known = self._own_hashes
        self._own_hashes = {block: known.get(block) or _own_hash(block) for block in analysis.order}
        fingerprints: dict[str, int] = {}
        for block, own in self._own_hashes.items():
            upstream = [fingerprints.get(plan_id(each.source)) if each.source else None for each in block.references]
            fingerprints[plan_id(block)] = hash((own, *upstream))
        return fingerprints


def _own_hash(block: Block) -> int:
    return hash((repr(to_data(block.mapping, typed=False)), block.type.source.text if block.type else None))
