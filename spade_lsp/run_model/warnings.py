"""Which of a run's warnings are news, given what the checker shows and what the user has silenced."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal

from spade_lsp.analysis.diagnostics import CheckedAnalysis, Diagnostic
from spade_lsp.analysis.model import Block
from spade_lsp.analysis.reporting import select
from spade_lsp.analysis.rules.data import RULE_OF_FINDING, UNTIDY_FILE
from spade_lsp.analysis.wording import escaped, listing
from spade_lsp.run_model.block_run import BlockRun
from spade_lsp.syntax.nodes import Span
from spade_runner import events
from spade_runner.jobs import BlockWarning

RUN_WARNING = "run-warning"
_MOST_SHOWN = 10
_RULES: dict[str | None, str] = {code: rule.code for code, rule in RULE_OF_FINDING.items()}
_RULES["duplicate-column"] = UNTIDY_FILE.code

Verdict = Literal["new", "shown", "silenced"]


def judge_notice(analysis: CheckedAnalysis, notice: events.Notice) -> Verdict:
    if not (notice.warning and (block := analysis.find(notice.block or ""))):
        return "new"
    warning = BlockWarning(notice.message, notice.code, notice.column)
    return _judge(analysis, block, warning, ["/".join(notice.keys)] if notice.keys else [])


def count_warnings(analysis: CheckedAnalysis, block: Block, run: BlockRun, ignore: Collection[str]) -> int:
    return sum(verdict != "silenced" for _, _, verdict in _judged(analysis, block, run, ignore))


def warning_diagnostics(
    analysis: CheckedAnalysis, block: Block, run: BlockRun, ignore: Collection[str]
) -> list[Diagnostic]:
    messages = [
        escaped(f"in item{'s' * (len(items) > 1)} {listing(items)}, {warning.message}" if items else warning.message)
        for warning, items, verdict in _judged(analysis, block, run, ignore)
        if verdict == "new"
    ]
    if len(messages) > _MOST_SHOWN:
        messages[_MOST_SHOWN:] = [f"{len(messages) - _MOST_SHOWN:,} more warnings are in the run's logs"]
    return [_diagnostic(block, message) for message in messages]


def _judged(
    analysis: CheckedAnalysis, block: Block, run: BlockRun, ignore: Collection[str]
) -> Iterator[tuple[BlockWarning, list[str], Verdict]]:
    """None of a result that is out of date, since the change may have been the remedy."""
    verdicts: dict[object, Verdict] = {}
    for warning, labels in () if run.out_of_date else run.warnings.items():
        keys = ["/".join(each) for each in labels if each]
        # A fan-out can give thousands, which differ only in a file's name.
        kind = warning.code, warning.column, tuple(keys) if len(verdicts) < _MOST_SHOWN else None
        if kind not in verdicts:
            verdicts[kind] = _judge(analysis, block, warning, keys, ignore)
        yield warning, [" > ".join(each) for each in labels if each], verdicts[kind]


def _judge(
    analysis: CheckedAnalysis, block: Block, warning: BlockWarning, items: Sequence[str], ignore: Collection[str] = ()
) -> Verdict:
    """`items` are those that gave it, each with its keys joined by slashes."""
    rule, facts = _RULES.get(warning.code), analysis.facts_of(block)
    for problem in facts.problems if facts else ():
        is_same = (problem.finding.code, problem.finding.column) == (warning.code, warning.column)
        if is_same and not (problem.items and set(items) - set(problem.items)):
            place = (analysis.find(problem.block) or block).entry
            # The checker also drops a warning that a later block settles.
            is_shown = any(each.code == rule and place.touches(each.span.start) for each in analysis.diagnostics)
            return "shown" if is_shown else "silenced"
    asked = [_diagnostic(block, "")._replace(code=code) for code in filter(None, [RUN_WARNING, rule])]
    return "new" if len(select(asked, analysis.document.source, ignore)) == len(asked) else "silenced"


def _diagnostic(block: Block, message: str) -> Diagnostic:
    scope = Span(block.entry.start, max(block.entry.start, block.entry.end - 1))
    return Diagnostic(RUN_WARNING, "warning", block.head, message, scope=scope)
