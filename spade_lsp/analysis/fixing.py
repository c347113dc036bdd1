"""The fixes on offer for a diagnostic, and fix-all."""

from collections.abc import Callable

from spade_lsp.analysis.diagnostics import Diagnostic, Fix
from spade_lsp.analysis.model import Analysis
from spade_lsp.analysis.reporting import silence
from spade_lsp.analysis.rules.syntax import LIMIT_EXCEEDED
from spade_lsp.syntax.nodes import Scalar, walk
from spade_lsp.syntax.source import Edit, Source, apply_edits

_MOST_PASSES = 100


def fixes_for(analysis: Analysis, diagnostic: Diagnostic) -> list[Fix]:
    """Best first."""
    return [fix for fix in diagnostic.fixer(analysis) if fix.edits] if diagnostic.fixer else []


def silencers_for(analysis: Analysis, diagnostic: Diagnostic) -> list[Fix]:
    root = analysis.document.root
    if diagnostic.severity == "error" or diagnostic.code == LIMIT_EXCEEDED.code or root is None:
        return []
    fix = silence(diagnostic, analysis.document.source)
    at = fix.edits[0].start
    # In the middle of text that runs over several lines, a comment would become part of it.
    return [] if any(isinstance(node, Scalar) and node.start < at < node.end for node in walk(root)) else [fix]


def fix_all(analysis: Analysis, analyze: Callable[[Source], Analysis]) -> tuple[str, int]:
    """The text with every safe fix applied, and their number. One fix can uncover another, so it goes on until none."""
    applied = 0
    for _ in range(_MOST_PASSES):
        batch, source = _compatible_safe_fixes(analysis), analysis.document.source
        if not batch:
            break
        applied += len(batch)
        analysis = analyze(Source(apply_edits(source.text, [edit for edits in batch for edit in edits]), source.path))
    return analysis.document.source.text, applied


def _compatible_safe_fixes(analysis: Analysis) -> list[list[Edit]]:
    safe = [fix.edits for each in analysis.diagnostics for fix in fixes_for(analysis, each) if fix.safe]
    batch = []
    reached = -1
    for edits in sorted(safe, key=min):
        if min(edits).start > reached:
            batch.append(edits)
            reached = max(edit.end for edit in edits)
    return batch
