"""The fixes for a diagnostic, and fix-all."""

from collections.abc import Callable

from spade_lsp.analysis.diagnostics import CheckedAnalysis, Diagnostic, Fix
from spade_lsp.analysis.model import Analysis
from spade_lsp.analysis.reporting import silence
from spade_lsp.analysis.rules.index import RULES
from spade_lsp.analysis.rules.syntax import LIMIT_EXCEEDED, YAML_SYNTAX
from spade_lsp.syntax.source import Edit, Source, apply_edits

_MOST_PASSES = 100


def fixes_for(analysis: Analysis, diagnostic: Diagnostic) -> list[Fix]:
    """Best first."""
    guard, fixes = analysis.editor.guard, []
    for fix in diagnostic.fixer(analysis) if diagnostic.fixer else ():
        if edits := guard.made_safe(fix.edits):
            # What is right for one user of an anchor may be wrong for another, unless it only mends the YAML.
            affects_others = diagnostic.code != YAML_SYNTAX.code and any(guard.is_shared(each.start) for each in edits)
            fixes.append(Fix(fix.title, edits, fix.safe and not affects_others))
    return fixes


def silencers_for(analysis: Analysis, diagnostic: Diagnostic) -> list[Fix]:
    if diagnostic.severity == "error" or diagnostic.code == LIMIT_EXCEEDED.code:
        return []
    places = [diagnostic.span.start, *((diagnostic.scope.start, diagnostic.scope.end) if diagnostic.scope else ())]
    fixes = (silence(diagnostic, analysis.document.source, offset) for offset in places)
    return [fix for fix in fixes if analysis.editor.guard.can_comment(fix.edits[0].start)][:1]


def fix_all(analysis: CheckedAnalysis, analyze: Callable[[Source], CheckedAnalysis]) -> tuple[str, int]:
    """The text with every safe fix applied, and their number. One fix can uncover another, so it goes on until none."""
    applied = 0
    for _ in range(_MOST_PASSES):
        batch, source = _compatible_safe_fixes(analysis), analysis.document.source
        if not batch:
            break
        applied += len(batch)
        analysis = analyze(Source(apply_edits(source.text, [edit for edits in batch for edit in edits]), source.path))
    return analysis.document.source.text, applied


def _compatible_safe_fixes(analysis: CheckedAnalysis) -> list[list[Edit]]:
    fixable = (each for each in analysis.diagnostics if RULES[each.code].has_safe_fixes)
    safe = [fix.edits for each in fixable for fix in fixes_for(analysis, each) if fix.safe]
    batch = []
    reached = -1
    for edits in sorted(safe, key=min):
        if min(edits).start > reached:
            batch.append(edits)
            reached = max(edit.end for edit in edits)
    return batch
