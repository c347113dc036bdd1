"""The fixes for a diagnostic, and fix-all."""

from collections.abc import Callable

from spade_lsp.analysis.diagnostics import CheckedAnalysis, Diagnostic, Fix
from spade_lsp.analysis.model import Analysis
from spade_lsp.analysis.reporting import silence
from spade_lsp.analysis.rules.index import RULES
from spade_lsp.analysis.rules.syntax import LIMIT_EXCEEDED, YAML_SYNTAX
from spade_lsp.syntax.comparing import keeps_values
from spade_lsp.syntax.document import Document, Parser
from spade_lsp.syntax.source import Edit, Source, apply_edits

_MOST_PASSES = 100
_MOST_HALVINGS = 5

_Batch = list[list[Edit]]
"""The edits of each of several fixes."""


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
        batch = _harmless(analysis.document, [], _compatible_safe_fixes(analysis))
        if not batch:
            break
        applied += len(batch)
        analysis = analyze(_edited(analysis.document.source, batch))
    return analysis.document.source.text, applied


def _harmless(document: Document, accepted: _Batch, proposed: _Batch, halvings: int = _MOST_HALVINGS) -> _Batch:
    """Adds those of `proposed` after which the file still has its values, whatever their rules believe.

    Each trial parses the file, so fixes are tried together, and a batch that fails is halved.
    """
    if not proposed or keeps_values(document, Parser("blocks").parse(_edited(document.source, accepted + proposed))):
        return accepted + proposed
    if len(proposed) > 1 and halvings:
        middle = len(proposed) // 2
        for half in (proposed[:middle], proposed[middle:]):
            accepted = _harmless(document, accepted, half, halvings - 1)
    return accepted


def _edited(source: Source, batch: _Batch) -> Source:
    return Source(apply_edits(source.text, [edit for edits in batch for edit in edits]), source.path)


def _compatible_safe_fixes(analysis: CheckedAnalysis) -> _Batch:
    fixable = (each for each in analysis.all_diagnostics if RULES[each.code].has_safe_fixes)
    safe = [fix.edits for each in fixable for fix in fixes_for(analysis, each) if fix.safe]
    batch = []
    reached = -1
    for edits in sorted(safe, key=min):
        if min(edits).start > reached:
            batch.append(edits)
            reached = max(edit.end for edit in edits)
    return batch
