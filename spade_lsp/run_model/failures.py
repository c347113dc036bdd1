"""A run's failures by block, in words that stay short however many items failed."""

from collections.abc import Iterable

from spade_blocks.wording import counted
from spade_lsp.analysis.wording import joined, visible
from spade_lsp.run_model import wording
from spade_platform.shell import command_to_start
from spade_runner import events

FAILURES_DESCRIBED = 5
_TAIL_LINES = 8


def by_block(failures: Iterable[events.Failure]) -> dict[str | None, list[events.Failure]]:
    """The blocks in the order in which they failed, and the failures of each in the order of its items."""
    groups: dict[str | None, list[events.Failure]] = {}
    for failure in failures:
        groups.setdefault(failure.block, []).append(failure)
    return {block: in_item_order(group) for block, group in groups.items()}


def in_item_order(failures: Iterable[events.Failure]) -> list[events.Failure]:
    return sorted(failures, key=_indices)


def item_name(keys: Iterable[str]) -> str:
    return " > ".join(map(visible, keys))


def describe_failures(group: list[events.Failure]) -> str:
    """Those of one block. The first line says the most, since editors show one line until asked for more."""
    first, *others = group
    headline = wording.failure_line(first)
    lines = [headline, *wording.failure_details(first, headline, _TAIL_LINES), *_repeat_line(first)]
    if not others:
        return "\n".join(lines)
    lines += [line.removeprefix("error: ") for line in wording.further_failures(group[1:FAILURES_DESCRIBED])]
    if rest := group[FAILURES_DESCRIBED:]:
        lines.append(f"and {len(rest):,} more, which the run's log lists")
    items = [item_name(each.keys) for each in group if each.keys]
    extent = f"for {counted(len(items), 'item')}: {joined(items)}" if items else counted(len(group), "time")
    return "\n".join([f"{visible(first.block or '')} failed {extent}", *lines])


def brief_report(failure: events.Failure) -> list[str]:
    return [*wording.further_failures([failure]), *(f"  {line}" for line in _repeat_line(failure))]


def _repeat_line(failure: events.Failure) -> list[str]:
    return [f"repeat it: {wording.printable(command_to_start(str(failure.repeat)))}"] if failure.repeat else []


def _indices(failure: events.Failure) -> list[int]:
    return [int(part) for part in (failure.invocation or "").split(".")[1:] if part.isdecimal()]
