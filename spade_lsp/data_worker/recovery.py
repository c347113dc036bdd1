"""Goes on after a fault as if its likeliest fix had been applied, as compilers do after a typo.

So one check finds the mistakes that follow it too, in the same block and downstream.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from spade_blocks.args.parsing import JsonRecord
from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgFix, ArgLocation, BlockError, Finding
from spade_blocks.registry import BLOCKS
from spade_lsp.snapshot.facts import DataProblem
from spade_lsp.snapshot.request import Step

MOST_ATTEMPTS = 12


class RepairedArgs:
    def __init__(self, step: Step) -> None:
        self._step = step
        self._block = BLOCKS[step.name]
        self._fixes: dict[str, list[ArgFix]] = defaultdict(list)
        self._touched: list[ArgLocation] = []
        self.is_guess = False
        """Whether some other fix was as likely as one that was applied."""

    @property
    def is_repaired(self) -> bool:
        return bool(self._fixes)

    @property
    def values(self) -> dict[str, Any]:
        written = self._step.args
        return written | {arg: ArgText.fixed(arg, written[arg], fixes) for arg, fixes in self._fixes.items()}

    def parsed_for(self, function: Callable[..., Any]) -> dict[str, Any]:
        """Raises for an unknown key too. A run ignores that, and so silently does other than what was meant."""
        args = self._block.parse_args(self.values, function)
        if unknown := next((each for each in _unknown_keys(args) if self.is_new(each)), None):
            raise BlockError.of(unknown)
        return args

    def is_new(self, finding: Finding) -> bool:
        """Whether it is away from every fault so far. If not, it may be the fix's doing."""
        fixed = tuple(fix.text for fixes in self._fixes.values() for fix in fixes if fix.text)
        if finding.code == "duplicate-column" and str(finding.column).startswith(fixed):
            return False
        return not any(each.touches(finding.location) for each in self._touched)

    def written_at(self, location: ArgLocation | None) -> str:
        return str(self._step.args[location.arg])[slice(*location.span)] if location and location.span else ""

    def repair(self, finding: Finding) -> bool:
        """Whether another attempt can get further."""
        fix, is_new = next(iter(finding.fixes), None), self.is_new(finding)
        self.note(finding)
        if not is_new or not fix or not fix.location.span or any(map(fix.location.touches, self._off_limits)):
            return is_new and finding.code == "unknown-key"
        self._fixes[fix.location.arg].append(fix)
        self._touched.append(fix.location)
        self.is_guess |= len(finding.fixes) > 1
        return True

    def note(self, finding: Finding) -> None:
        self._touched += [finding.location] if finding.location else []

    @property
    def _off_limits(self) -> list[ArgLocation]:
        return [*self._step.placeholders, *(fix.location for fixes in self._fixes.values() for fix in fixes)]


def check_args(step: Step) -> list[DataProblem]:
    """The faults of a bundled block that need no data."""
    block, args, problems = BLOCKS[step.name], RepairedArgs(step), []
    for _ in range(MOST_ATTEMPTS):
        try:
            args.parsed_for(block.load(block.implementation))
            checker = block.load(block.arg_checker) if block.arg_checker else None
            warnings = (checker and checker(**args.parsed_for(checker))) or []
        except BlockError as error:
            if args.is_new(error.finding):
                problems.append(DataProblem(error.finding, step.block, error.finding.code != "unknown-key"))
            if not args.repair(error.finding):
                break
        else:
            return problems + [DataProblem(each, step.block, False) for each in warnings if args.is_new(each)]
    return problems


def _unknown_keys(args: dict[str, Any]) -> Iterator[Finding]:
    lists = (value for value in args.values() if isinstance(value, list))
    return (key for records in lists for each in records if isinstance(each, JsonRecord) for key in each.unknown_keys)
