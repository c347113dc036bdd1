"""What the events of one run add up to."""

import time
from pathlib import Path

from spade_lsp.run_model.block_run import BlockRun
from spade_runner import events
from spade_runner.coordination.masking import masked_overrides
from spade_runner.plan import Plan


class RunState:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.progress = {block.id: events.Progress(block=block.id, state="waiting") for block in plan.blocks}
        self.outputs: dict[str, events.Outputs] = {}
        self.forecasts: list[events.Forecast] = []
        self.failures: list[events.Failure] = []
        self.logs: Path | None = None
        self.finished: events.Finished | None = None
        self._selects_items = plan.selects_items
        self._overrides = masked_overrides(plan)
        self._reported_at: dict[str, float] = {}

    def record(self, event: events.Event) -> None:
        match event:
            case events.Started():
                self.logs = event.logs
            case events.Progress():
                self._reported_at[event.block] = time.monotonic()
                self.progress[event.block] = event
            case events.Outputs():
                self.outputs[event.block] = event
            case events.Forecast():
                self.forecasts.append(event)
            case events.Failure():
                self.failures.append(event)
            case events.Finished():
                self.finished = event
                # A runner that died, or never began, has reported no end for its blocks.
                for block, progress in self.progress.items():
                    if progress.state in ("waiting", "running"):
                        self.progress[block] = progress.model_copy(update={"state": "stopped"})

    def only_item(self, block: str) -> list[str]:
        return self.plan.only_item(block) if self._selects_items else []

    def of_block(self, block: str) -> BlockRun:
        failures = [each for each in self.failures if each.block == block]
        progress, outputs, only_item = self.progress[block], self.outputs.get(block), self.only_item(block)
        return BlockRun(progress, outputs, only_item, failures, self.logs, overrides=self._overrides)

    @property
    def results(self) -> list[events.Outputs]:
        """The published outputs, in the order of the plan."""
        return [outputs for block in self.progress if (outputs := self.outputs.get(block)) and outputs.published]

    @property
    def running(self) -> list[events.Progress]:
        return [each for each in self.progress.values() if each.state == "running"]

    @property
    def complete_blocks(self) -> int:
        return sum(each.state in ("done", "cached") for each in self.progress.values())

    @property
    def share_done(self) -> float:
        """From 0 to 1. It can fall as a map expands."""
        blocks = self.progress.values()
        done = sum(1 if each.state in ("done", "cached") else each.done / max(each.total, 1) for each in blocks)
        return done / max(len(blocks), 1)

    @property
    def invocations_done(self) -> int:
        """With the cached ones."""
        return sum(each.done for each in self.progress.values())

    @property
    def invocations_cached(self) -> int:
        return sum(each.cached for each in self.progress.values())

    @property
    def warnings(self) -> int:
        return sum(each.warnings for each in self.progress.values())

    def seconds_of(self, block: str) -> float:
        """For a running block, up to now."""
        progress = self.progress[block]
        return progress.seconds + (time.monotonic() - self._reported_at[block] if progress.state == "running" else 0)
