"""Chooses which of a file's diagnostics the user sees."""

import re
from collections.abc import Collection

from spade_lsp.analysis.diagnostics import Diagnostic, Fix
from spade_lsp.analysis.rules.syntax import LIMIT_EXCEEDED
from spade_lsp.syntax.source import Edit, Source

MAX_DIAGNOSTICS = 1000

_RANK = {"error": 0, "warning": 1, "hint": 2}
_SUPPRESSION = re.compile(r"(?<![^\s])#\s?spade:\s?ignore\[([\w\s,-]{0,1000})\]")


def select(found: list[Diagnostic], source: Source, ignore: Collection[str]) -> list[Diagnostic]:
    """In order of position, without repeats and without what is silenced."""
    silenced = _silenced(source) if "spade:" in source.text else {}
    # An anchor that several blocks share gives each of them the same fault.
    kept = list(
        {
            (each.span.start, each.span.end, each.code, each.message): each
            for each in found
            if each.severity == "error"
            or not (each.code in ignore or (silenced and _is_silenced(each, silenced, source)))
        }.values()
    )
    if len(kept) > MAX_DIAGNOSTICS:
        kept.sort(key=lambda each: (_RANK[each.severity], each.span.start))
        worst, *_ = rest = kept[MAX_DIAGNOSTICS:]
        message = f"only {MAX_DIAGNOSTICS:,} of this file's {len(kept):,} problems are shown"
        kept[MAX_DIAGNOSTICS:] = [Diagnostic(LIMIT_EXCEEDED.code, worst.severity, worst.span, message, left_out=rest)]
    return sorted(kept, key=lambda each: each.span.start)


def silence(diagnostic: Diagnostic, source: Source, offset: int) -> Fix:
    """Adds the comment that silences a warning or a hint, to the line at `offset`."""
    start, end = source.line_start(offset), source.line_end(offset)
    if comment := _SUPPRESSION.search(source.text, start, end):
        edit = Edit(comment.end(1), comment.end(1), f", {diagnostic.code}")
    else:
        edit = Edit(end, end, f"  # spade: ignore[{diagnostic.code}]")
    return Fix(f"Silence {diagnostic.code} on this line", [edit])


def _is_silenced(diagnostic: Diagnostic, silenced: dict[int, set[str]], source: Source) -> bool:
    scope = diagnostic.scope
    lines = range(source.line_of(scope.start), source.line_of(scope.end) + 1) if scope else ()
    return any(diagnostic.code in silenced.get(line, ()) for line in (source.line_of(diagnostic.span.start), *lines))


def _silenced(source: Source) -> dict[int, set[str]]:
    by_line: dict[int, set[str]] = {}
    for comment in _SUPPRESSION.finditer(source.text):
        by_line.setdefault(source.line_of(comment.start()), set()).update(comment[1].replace(",", " ").split())
    return by_line
