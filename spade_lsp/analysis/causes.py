"""Leaves out the problems of a snapshot that only repeat another."""

from collections.abc import Iterator

from spade_blocks.findings import FindingCode
from spade_lsp.analysis.model import Analysis
from spade_lsp.snapshot.facts import ColumnHandling, DataProblem

# A file's warning about a column's type. It is said better where the type does harm, and is settled by a conversion
# or by dropping the column unread.
_ABOUT_A_TYPE: set[FindingCode] = {"numbers-as-text", "dates-as-text", "nan-values"}
_HARM_BY_TYPE: set[FindingCode] = {"numbers-as-text", "column-type", "cannot-compute", "text-addition"}
_FOLLOW_A_COLUMN: set[FindingCode] = {*_ABOUT_A_TYPE, "column-type", "cannot-compute", "lookalike-values"}


def root_causes(analysis: Analysis) -> Iterator[DataProblem]:
    facts = [each for block in analysis.order if (each := analysis.facts_of(block))]
    problems = [problem for each in facts for problem in each.problems]
    # Also of blocks that are being computed again, or a file's warning would blink at each keystroke.
    handling = ColumnHandling.of_all(each.handling for each in analysis.snapshot.blocks.values())
    settled = {*handling.converted, *(handling.dropped - handling.read)}
    settled.update(*(each.origins for each in problems if each.finding.code in _HARM_BY_TYPE and not each.is_of_file))
    unmatched = {origin for each in problems if each.finding.code == "no-matching-keys" for origin in each.origins}
    respelt = {each.similar_column.casefold() for each in problems if each.items and each.similar_column}
    seen: set[object] = set()
    for problem in problems:
        code, origins = problem.finding.code, problem.origins
        if problem.is_of_file and code in _ABOUT_A_TYPE and origins & settled:
            continue
        if code == "lookalike-values" and origins & unmatched:
            continue
        if code == "lookalike-columns" and str(problem.finding.column).casefold() in respelt:
            continue
        if seen.isdisjoint(causes := _causes(problem)):
            yield problem
        seen |= causes


def _causes(problem: DataProblem) -> set[object]:
    finding = problem.finding
    if finding.code == "missing-folder":
        return {finding.message}
    causes: set[object] = {problem.identity}
    if finding.code in _FOLLOW_A_COLUMN and not (problem.is_failure and finding.fixes):
        kind = "column-type" if finding.code == "cannot-compute" else finding.code
        causes |= {(kind, origin) for origin in problem.origins}
    return causes
