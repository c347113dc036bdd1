"""Notices a key that was asked for, and that no item has."""

from collections import defaultdict

from spade_blocks.wording import listed, nearest, quoted
from spade_runner.errors import RunError
from spade_runner.jobs import Result
from spade_runner.plan import Plan, PlannedBlock
from spade_runner.scheduling.scheduler import Scheduler

_KEYS_LISTED = 8


class ItemSelection:
    """Where several maps lie side by side, it is enough that one of them has the key."""

    def __init__(self, plan: Plan) -> None:
        self._maps = [block for block in plan.blocks if block.only_item is not None]
        self._keys: dict[int, list[str]] = defaultdict(list)

    def note(self, block: PlannedBlock, result: Result) -> None:
        if block.only_item is not None:
            self._keys[len(block.context)] += [item.key for item in result.expansion]

    def check(self, scheduler: Scheduler) -> None:
        """Call it when nothing is left to run."""
        for depth, keys in sorted(self._keys.items()):
            maps = [each for each in self._maps if len(each.context) == depth]
            wanted = maps[0].only_item or ""
            if wanted not in keys and not any(scheduler.abandoned[each.id] for each in maps):
                similar = nearest(wanted, dict.fromkeys(keys), limit=1)
                advice = f"did you mean {quoted(similar[0])}?" if similar else f"its keys: {listed(keys, _KEYS_LISTED)}"
                raise RunError(f"no item of {maps[0].id} has the key {quoted(wanted)}; {advice}")
