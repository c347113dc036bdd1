"""What a run has found out about each block, and whether that still holds for the text as it now is."""

from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.syntax.nodes import to_data
from spade_lsp.workspace.planning import plan_id
from spade_runner import events


class RunState:
    def __init__(self, analysis: Analysis) -> None:
        self._progress: dict[str, events.Progress] = {}
        self._outputs: dict[str, events.Outputs] = {}
        self._failures: dict[str, events.Failure] = {}
        self._meanings: dict[Block, int] = {}
        self._analysis = analysis
        self._as_run = self._as_now = self._fingerprints(analysis)

    def record(self, event: events.Event) -> None:
        if isinstance(event, events.Started):
            self._progress = {name: events.Progress(block=name, state="waiting") for name in event.blocks}
        elif isinstance(event, events.Progress):
            self._progress[event.block] = event
        elif isinstance(event, events.Outputs):
            self._outputs[event.block] = event
        elif isinstance(event, events.Failure) and event.block:
            self._failures.setdefault(event.block, event)
        elif isinstance(event, events.Finished):
            for name, progress in self._progress.items():
                if progress.state in ("waiting", "running"):
                    self._progress[name] = progress.model_copy(update={"state": "stopped"})

    def progress(self, analysis: Analysis, block: Block) -> events.Progress | None:
        return self._progress.get(self._name_if_unchanged(analysis, block))

    def outputs(self, analysis: Analysis, block: Block) -> events.Outputs | None:
        return self._outputs.get(self._name_if_unchanged(analysis, block))

    def failures(self, analysis: Analysis) -> list[tuple[Block, events.Failure]]:
        blocks = (block for name in self._failures if (block := analysis.find(name)))
        return [(block, self._failures[name]) for block in blocks if (name := self._name_if_unchanged(analysis, block))]

    def overall(self) -> tuple[float, list[events.Progress]]:
        """The share of the work that is done, and the blocks that are running."""
        blocks = self._progress.values()
        done = sum(1 if each.state in ("done", "cached") else each.done / max(each.total, 1) for each in blocks)
        return done / max(len(blocks), 1), [each for each in blocks if each.state == "running"]

    def _name_if_unchanged(self, analysis: Analysis, block: Block) -> str:
        if analysis is not self._analysis:
            self._analysis, self._as_now = analysis, self._fingerprints(analysis)
        name = plan_id(block)
        return name if self._as_now.get(name) == self._as_run.get(name) else ""

    def _fingerprints(self, analysis: Analysis) -> dict[str, int]:
        """Each covers what a block says, but not its comments or layout, and all that is upstream of it."""
        known = self._meanings
        self._meanings = {block: known.get(block) or _meaning(block) for block in analysis.order}
        prints: dict[str, int] = {}
        for block, meaning in self._meanings.items():
            upstream = [prints.get(plan_id(each.source)) if each.source else None for each in block.references]
            prints[plan_id(block)] = hash((meaning, *upstream))
        return prints


def _meaning(block: Block) -> int:
    return hash((repr(to_data(block.mapping, typed=False)), block.type.source.text if block.type else None))
