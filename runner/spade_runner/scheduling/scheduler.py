"""Decides which invocations exist and when each may start. It does no I/O and knows nothing of how they run."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from spade_runner import limits
from spade_runner.errors import RunError
from spade_runner.plan import PlannedBlock

Indices = tuple[int, ...]


class InvocationId(NamedTuple):
    block: str
    indices: Indices
    """One for each enclosing map, outermost first."""

    @property
    def name(self) -> str:
        return ".".join([self.block.removeprefix("@"), *map(str, self.indices)])


class Scheduler:
    """Call `take` for work, and then `finish`, or `abandon` if it gives no result.

    An invocation waits for others, named by block and indices. With one index too few, such a name stands for all the
    block's invocations in one fan-out, which is what a reduce waits for.
    """

    def __init__(self, blocks: Sequence[PlannedBlock]) -> None:
        self.total: Counter[str] = Counter()
        self.done: Counter[str] = Counter()
        self.abandoned: Counter[str] = Counter()
        self.complete: set[str] = set()
        self._blocks = {block.id: block for block in blocks}
        self._position = {block.id: position for position, block in enumerate(blocks)}
        self._members: dict[str | None, list[PlannedBlock]] = defaultdict(list)
        for block in blocks:
            self._members[block.context[-1] if block.context else None].append(block)
        self._known = 0
        self._ready: list[tuple[Indices, int, InvocationId]] = []
        self._finished: set[InvocationId] = set()
        self._waiters: dict[InvocationId, list[InvocationId]] = defaultdict(list)
        self._awaited: dict[InvocationId, int] = {}
        self._left_in_fan_out: dict[InvocationId, int] = {}
        self._count(self._members[None], 1)
        for block in self._members[None]:
            self._create(block, ())

    def take(self) -> InvocationId | None:
        """Earlier items come first, so that a fault late in a chain shows before the whole fan-out has run."""
        return heapq.heappop(self._ready)[-1] if self._ready else None

    def enqueue(self, invocation: InvocationId) -> None:
        """Makes it ready, or ready again."""
        heapq.heappush(self._ready, (invocation.indices, self._position[invocation.block], invocation))

    def finish(self, invocation: InvocationId, items: Sequence[int] = ()) -> list[str]:
        """Takes the indices of a map's items to run, and returns the blocks that now have nothing left to do."""
        self.done[invocation.block] += 1
        return self._end(invocation, items)

    def abandon(self, invocation: InvocationId) -> list[str]:
        """What waits for it becomes ready all the same, to be abandoned in turn or to do without."""
        self.abandoned[invocation.block] += 1
        return self._end(invocation, ())

    def has_gaps(self, block: PlannedBlock) -> bool:
        """Whether an invocation of it, or of a map around it, was abandoned."""
        return any(self.abandoned[each] for each in (*block.context, block.id))

    def _end(self, invocation: InvocationId, items: Sequence[int]) -> list[str]:
        block = self._blocks[invocation.block]
        if block.kind == "map":
            self._expand(invocation, items)
        self._release(invocation)
        if invocation.indices:
            self._count_down(InvocationId(block.id, invocation.indices[:-1]), 1)
        return self._completed_from(block)

    def _expand(self, invocation: InvocationId, items: Sequence[int]) -> None:
        members = self._members[invocation.block]
        self._count(members, len(items))
        for block in members:
            fan_out = InvocationId(block.id, invocation.indices)
            self._left_in_fan_out[fan_out] = len(items)
            self._count_down(fan_out, 0)
            for index in items:
                self._create(block, (*invocation.indices, index))

    def _count(self, blocks: list[PlannedBlock], times: int) -> None:
        self._known += len(blocks) * times
        if self._known > limits.INVOCATIONS_PER_RUN:
            raise RunError(
                f"the run would have at least {self._known:,} invocations, and the limit is "
                f"{limits.INVOCATIONS_PER_RUN:,}: use fewer, larger items"
            )
        for block in blocks:
            self.total[block.id] += times

    def _create(self, block: PlannedBlock, indices: Indices) -> None:
        invocation = InvocationId(block.id, indices)
        sources = [*block.depends_on, block.closes] if block.closes else block.depends_on
        needs = {InvocationId(source, indices[: len(self._blocks[source].context)]) for source in sources}
        needs = {need for need in needs if need not in self._finished}
        for need in needs:
            self._waiters[need].append(invocation)
        if needs:
            self._awaited[invocation] = len(needs)
        else:
            self.enqueue(invocation)

    def _count_down(self, fan_out: InvocationId, by: int) -> None:
        self._left_in_fan_out[fan_out] -= by
        if not self._left_in_fan_out[fan_out]:
            del self._left_in_fan_out[fan_out]
            self._release(fan_out)

    def _release(self, need: InvocationId) -> None:
        self._finished.add(need)
        for waiter in self._waiters.pop(need, ()):
            self._awaited[waiter] -= 1
            if not self._awaited[waiter]:
                del self._awaited[waiter]
                self.enqueue(waiter)

    def _completed_from(self, block: PlannedBlock) -> list[str]:
        """A block's total is final only once its map is complete, so completing a map can complete its members."""
        completed = []
        candidates = [block]
        for candidate in candidates:
            total_is_final = not candidate.context or candidate.context[-1] in self.complete
            if total_is_final and self.done[candidate.id] + self.abandoned[candidate.id] == self.total[candidate.id]:
                self.complete.add(candidate.id)
                completed.append(candidate.id)
                candidates += self._members.get(candidate.id, [])
        return completed
