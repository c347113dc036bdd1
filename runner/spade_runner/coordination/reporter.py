"""Turns what happens in a run into events."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from typing import Literal

from spade_runner import events
from spade_runner.errors import encodable
from spade_runner.jobs import BlockWarning
from spade_runner.plan import PlannedBlock
from spade_runner.scheduling.scheduler import InvocationId, Scheduler

Emit = Callable[[events.Event], None]

PROGRESS_SECONDS = 0.1
_LONG_PREPARATION_SECONDS = 0.5
_NOTICES_PER_BLOCK = 10
_REASONS_PER_BLOCK = 5
_ITEMS_NAMED = 5


class Reasons:
    """The first few different reasons of a block's invocations."""

    def __init__(self) -> None:
        self.first: list[str] = []

    def add(self, reasons: list[str]) -> None:
        for reason in reasons:
            if reason not in self.first and len(self.first) <= _REASONS_PER_BLOCK:
                self.first.append(reason if len(self.first) < _REASONS_PER_BLOCK else "and more")


class Reporter:
    def __init__(self, emit: Emit, scheduler: Scheduler) -> None:
        self._emit = emit
        self._scheduler = scheduler
        self._began: dict[str, float] = {}
        self._preparing: dict[str, float] = {}
        self._cached: Counter[str] = Counter()
        self._failed: Counter[str] = Counter()
        self._reasons: dict[str, Reasons] = defaultdict(Reasons)
        self._failed_items: dict[str, list[list[str]]] = defaultdict(list)
        self._run_items: dict[str, list[list[str]]] = defaultdict(list)
        self._warnings: dict[str, set[str]] = defaultdict(set)
        self._outdated: dict[str, None] = {}
        self._flushed = 0.0
        self._notices: dict[str | None, set[str]] = defaultdict(set)

    def preparing(self, block: str) -> None:
        """If this takes long, as installing packages does, the block counts as running meanwhile."""
        self._preparing[block] = time.monotonic()

    def prepared(self, block: str) -> None:
        self._preparing.pop(block, None)

    def invocation(
        self,
        invocation: InvocationId,
        keys: list[str],
        state: Literal["running", "done", "cached"],
        seconds: float = 0.0,
        reasons: Iterable[str] = (),
    ) -> None:
        block, name, reasons = invocation.block, invocation.name, list(map(encodable, reasons))
        self._emit(events.Invocation(block=block, name=name, keys=keys, state=state, seconds=seconds, reasons=reasons))
        self._reasons[block].add(reasons)
        self._cached[block] += state == "cached"
        if state == "done":
            _name_item(keys, self._run_items[block])
        is_first = block not in self._began
        self._began.setdefault(block, time.monotonic())
        if is_first and state == "running":
            self._progress(block, "running")
        else:
            self._outdated[block] = None

    def flush(self) -> None:
        """Reports the blocks that have made progress, unless that was done a moment ago."""
        if time.monotonic() >= self._flushed + PROGRESS_SECONDS:
            self._flushed = time.monotonic()
            for block, since in list(self._preparing.items()):
                if self._flushed > since + _LONG_PREPARATION_SECONDS:
                    self._began[block] = self._preparing.pop(block)
                    self._outdated[block] = None
            for block in list(self._outdated):
                self._progress(block, "running")

    def failed(self, block: str, keys: list[str]) -> None:
        self._failed[block] += 1
        _name_item(keys, self._failed_items[block])
        self._outdated[block] = None

    def completed(self, block: PlannedBlock, is_partial: bool, is_whole: bool) -> None:
        state: events.BlockState
        if self._failed[block.id]:
            state = "failed"
        elif self._scheduler.has_gaps(block) or not (is_whole or self._scheduler.total[block.id]):
            state = "stopped"
        else:
            state = "cached" if 0 < self._cached[block.id] == self._scheduler.total[block.id] else "done"
        self._progress(block.id, state, is_partial)

    def halted(self, blocks: list[str], failed: Container[str | None]) -> None:
        for block in blocks:
            if block not in self._scheduler.complete or (block in failed and not self._failed[block]):
                self._progress(block, "failed" if block in failed else "stopped")

    def notice(self, message: str, block: str | None = None) -> None:
        self._report_once(message, events.Notice(message=encodable(message), block=block))

    def warning(self, warning: BlockWarning, block: str, keys: Sequence[str] = ()) -> None:
        if warning.message not in self._warnings[block]:
            self._warnings[block].add(warning.message)
            notice = events.Notice(
                message=encodable((f"in item {' > '.join(keys)}, " if keys else "") + warning.message),
                block=block,
                warning=True,
                code=warning.code,
                column=warning.column and encodable(warning.column),
                keys=list(map(encodable, keys)),
            )
            self._report_once(warning.message, notice)

    def _report_once(self, message: str, notice: events.Notice) -> None:
        """And only a few for one block, however many items it has."""
        reported = self._notices[notice.block]
        if message in reported or len(reported) > _NOTICES_PER_BLOCK:
            return
        reported.add(message)
        further = events.Notice(message="further warnings are in the logs", block=notice.block)
        self._emit(notice if len(reported) <= _NOTICES_PER_BLOCK else further)

    def _progress(self, block: str, state: events.BlockState, is_partial: bool = False) -> None:
        self._outdated.pop(block, None)
        now = time.monotonic()
        self._emit(
            events.Progress(
                block=block,
                state=state,
                total=self._scheduler.total[block],
                done=self._scheduler.done[block],
                cached=self._cached[block],
                failed=self._failed[block] or int(state == "failed"),
                seconds=now - self._began.get(block, now),
                reasons=self._reasons[block].first,
                partial=is_partial,
                failed_items=self._failed_items[block],
                run_items=self._run_items[block],
                warnings=len(self._warnings[block]),
            )
        )


def _name_item(keys: list[str], named: list[list[str]]) -> None:
    if keys and len(named) < _ITEMS_NAMED:
        named.append(list(map(encodable, keys)))
