"""Names the block that keeps a live preview from being known."""

from spade_lsp.analysis.diagnostics import CheckedAnalysis
from spade_lsp.analysis.model import Block
from spade_lsp.workspace.selecting import needed_for


def why_no_preview(analysis: CheckedAnalysis, last: Block) -> str:
    errors = [each.span.start for each in analysis.diagnostics if each.severity == "error"]
    faulty = {block for start in errors for block in analysis.blocks_between(start, start)}
    blocks = needed_for(last, analysis) or [last]
    for block in blocks:
        facts = analysis.facts_of(block)
        if block in faulty or (facts and any(each.is_failure for each in facts.problems)):
            return f"There is no preview until the problem in {block.label} is mended."
    for block in blocks:
        if (facts := analysis.facts_of(block)) and not facts.is_bundled and not facts.is_from_last_run:
            return f"There is no preview, since only a run can tell what {block.label} gives."
    return "There is no preview, since only a run can tell what this block gives."
