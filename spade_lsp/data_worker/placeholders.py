"""Gives a step the args that a run would give it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from spade_blocks.args.placeholders import ItemValues, PlaceholderValues, find_placeholders, masked, uses_item
from spade_blocks.args.substitution import substitute_args
from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgLocation, Finding, FindingCode
from spade_lsp.data_worker.values import Position, key_of
from spade_lsp.snapshot.facts import DataProblem
from spade_lsp.snapshot.request import Step

_ABOUT_SYNTAX: set[FindingCode] = {"invalid-json", "invalid-sql", "unknown-function", "unknown-key"}


def filled_in(step: Step, params: Mapping[str, object] | None, item: ItemValues | None = None) -> Step:
    """Takes the step as it was written. Raises `BlockError` where the run would."""
    if not any("${" in str(value) for value in step.args.values()):
        return step
    places = tuple(
        ArgLocation(name, (each.start, each.end))
        for name, value in step.args.items()
        if isinstance(value, str)
        for each in find_placeholders(value)
    )
    args = substitute_args(step.args, step.declarations, PlaceholderValues(params, item))
    return step._replace(args=args, placeholders=places)


def check_without_item(step: Step, check: Callable[[Step], Iterable[DataProblem]]) -> Iterator[DataProblem]:
    """The faults that no item could mend: those of other args, and those of syntax away from any placeholder."""
    open_args = {name: value for name, value in step.args.items() if uses_item(value)}
    stand_ins = {
        name: ArgText.of(name, value).respelt(masked(value))
        for name, value in open_args.items()
        if isinstance(value, str)
    }
    for problem in check(step._replace(args=step.args | stand_ins)):
        if (place := problem.finding.location) is None:
            continue
        is_of_syntax = problem.finding.code in _ABOUT_SYNTAX and not any(map(place.touches, step.placeholders))
        if (is_of_syntax and place.span) or open_args.keys().isdisjoint(_weighed_together(step, place.arg)):
            yield problem


def with_placeholder_remedy(problem: DataProblem, written: Step) -> DataProblem:
    """The remedy for text that was meant as a column is its bare name, which a placeholder cannot give."""
    finding, place = problem.finding, problem.finding.location
    if finding.code != "wrong-quotes" or "not the column" not in finding.message or not (place and place.span):
        return problem
    arg = written.args.get(place.arg)
    if not (isinstance(arg, str) and any((each.start, each.end) == place.span for each in find_placeholders(arg))):
        return problem
    message = f"{finding.message.rpartition('; ')[0]}; put double quotes around the placeholder"
    return problem._replace(finding=replace(finding, message=message, fixes=()))


def shared_destinations(step: Step, invocations: Mapping[Position, Step]) -> Iterator[DataProblem]:
    for name, declaration in step.declarations.items():
        writers: dict[str, Position] = {}
        for position, each in invocations.items() if declaration.syntax == "write-file" else ():
            if uses_item(step.args.get(name)) and (other := writers.setdefault(each.args[name], position)) != position:
                message = (
                    f"the items {key_of(other)} and {key_of(position)} would both be written to {each.args[name]}; "
                    f"put a value that tells them apart into `{name}`"
                )
                yield DataProblem(Finding("destination-exists", message, ArgLocation(name)), step.block, True)
                break


def _weighed_together(step: Step, arg: str) -> list[str]:
    """A block may judge one number by another, as a range's `end` by its `start`."""
    numbers = [name for name, declaration in step.declarations.items() if declaration.type == "number"]
    return numbers if arg in numbers else [arg]
