"""Sums up a step's invocations as the facts that the editor gets."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from spade_blocks.wording import quoted
from spade_lsp.data_worker.certainty import ABOUT_ALL_ROWS
from spade_lsp.data_worker.scope import Scope
from spade_lsp.data_worker.values import Position, Preview, StepResult, key_of
from spade_lsp.snapshot.facts import BlockFacts, ColumnHandling, DataProblem, JoinFacts, TableFacts
from spade_lsp.snapshot.request import Step


def summarise(step: Step, result: StepResult, scope: Scope) -> BlockFacts:
    previews = list(result.previews.values())
    input_rows = [each.input_rows for each in previews if each.input_rows is not None]
    joins = [each.join for each in previews if each.join]
    files = [file for each in previews for files in each.file_sets() for file in files.files]
    return BlockFacts(
        step.block,
        step.fingerprint,
        result.version,
        (*result.problems, *_problems(result)),
        _tables(result, scope) if files and scope.request.describes_tables else {},
        sum(input_rows) if input_rows else None,
        JoinFacts(*map(sum, zip(*joins, strict=True))) if joins else None,
        ColumnHandling.of_all(each.handling for each in previews),
        any(file.is_from_last_run and file.block == step.block for file in files),
        result.is_bundled,
        _choices(previews),
    )


def _choices(previews: list[Preview]) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for preview in previews:
        for arg, names in preview.choices.items():
            found.setdefault(arg, {}).update(names)
    return found


def _tables(result: StepResult, scope: Scope) -> dict[str, TableFacts]:
    from spade_lsp.data_worker.profiles import describe_tables  # It imports Polars.

    return describe_tables(result, scope.budgets)


def _problems(result: StepResult) -> Iterator[DataProblem]:
    """One for each fault, with the items that have it."""
    grouped: dict[object, dict[Position, DataProblem]] = defaultdict(dict)
    for position, preview in result.previews.items():
        for problem in preview.problems:
            grouped[problem.identity].setdefault(position, problem)
    for found in grouped.values():
        first = next(iter(found.values()))
        if first.finding.code in ABOUT_ALL_ROWS:
            if result.coverage == "all" and all(_agrees(each, at in found) for at, each in result.previews.items()):
                yield first
        elif len(found) < len(result.previews) and not first.items and all(map(key_of, found)):
            yield _in_some_items(first, tuple(map(key_of, found)))
        elif first.is_of_file:
            # An arg also holds for the items that were not looked at.
            safe = (fix for fix in first.finding.fixes if fix.location.span or result.coverage == "all")
            fixes = tuple(fix for fix in safe if all(fix in each.finding.fixes for each in found.values()))
            yield first._replace(finding=replace(first.finding, fixes=fixes))
        else:
            yield first


def _agrees(preview: Preview, has_found_it: bool) -> bool:
    return preview.is_conclusive and (has_found_it or preview.input_rows == 0)


def _in_some_items(problem: DataProblem, keys: tuple[str, ...]) -> DataProblem:
    """No fix of the one arg is right for those items and the others alike."""
    finding = problem.finding
    if finding.code == "unknown-column":
        similar = f", but {quoted(problem.similar_column)}" if problem.similar_column else ""
        finding = replace(finding, message=f"no column {quoted(finding.column)}{similar}")
    return problem._replace(finding=replace(finding, fixes=()), items=keys)
