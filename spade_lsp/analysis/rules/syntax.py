"""Faults in the YAML itself."""

import re
from collections.abc import Iterator
from functools import partial

from spade_lsp.analysis.diagnostics import Diagnostic, Fix, Related, Rule
from spade_lsp.analysis.model import Analysis
from spade_lsp.syntax.document import Document
from spade_lsp.syntax.nodes import Fault, Scalar, walk
from spade_lsp.syntax.piece import Piece
from spade_lsp.syntax.source import Edit, apply_edits

YAML_SYNTAX = Rule(
    "yaml-syntax",
    "error",
    "The text is not YAML, repeats a key, or has an undefined or recursive alias. The other blocks are still checked. "
    "Fixes: quote an `@`; turn tabs into spaces.",
)
LIMIT_EXCEEDED = Rule(
    "limit-exceeded",
    "error",
    "The file is past a limit of size, depth or alias expansion. Each limit is far above real use.",
)
EXTRA_DOCUMENT = Rule("extra-document", "warning", "Spade reads the first YAML document of a file, and no other.")

_INDENTING = re.compile(r"(?m)^[ \t]*(?:-[ \t]+)*")
_TAB_WIDTHS = (2, 4, 8, 3, 6, 1)


def check(document: Document) -> Iterator[Diagnostic]:
    for fault in document.faults:
        if fault.kind == "limit":
            yield LIMIT_EXCEEDED.at(fault.span, fault.message)
        elif fault.kind == "repeated-key" and fault.other:
            yield YAML_SYNTAX.at(fault.span, fault.message, related=[Related(fault.other, "first written here")])
        else:
            fixer = {"unquoted": _quote, "tab": _untab}.get(fault.kind)
            yield YAML_SYNTAX.at(fault.span, fault.message, partial(fixer, fault) if fixer else None)
    if document.pieces and (extra := document.pieces[-1].extra):
        yield EXTRA_DOCUMENT.at(extra, "Spade ignores everything after this `---`")


def _quote(fault: Fault, analysis: Analysis) -> Iterator[Fix]:
    if isinstance(fault.span, Scalar):
        yield Fix("Put it in quotes", [analysis.editor.replace(fault.span, fault.span.text)], safe=True)


def _untab(fault: Fault, analysis: Analysis) -> Iterator[Fix]:
    """How wide the author's tabs are is unknown, so this tries each usual width."""
    piece = fault.span.origin
    if not isinstance(piece, Piece):
        return
    first_line = piece.text.rfind("\n", 0, fault.span.local_start) + 1
    indents = [indent for indent in _INDENTING.finditer(piece.text, first_line) if "\t" in indent[0]]
    readings: dict[tuple[object, ...], tuple[int, int, list[Edit]]] = {}
    for width in dict.fromkeys((analysis.editor.step, *_TAB_WIDTHS)):
        edits = [Edit(*indent.span(), indent[0].expandtabs(width)) for indent in indents]
        result = Piece(apply_edits(piece.text, edits))
        if result.complete and result.root:
            nodes = list(walk(result.root))
            shape = tuple(node.text if isinstance(node, Scalar) else type(node) for node in nodes)
            readings.setdefault(shape, (sum(node.is_null for node in nodes), width, edits))
    # A key left without a value has most likely lost its lines to the level above.
    for _, width, edits in sorted(readings.values(), key=lambda reading: reading[0]):
        moved = [Edit(start + piece.offset, end + piece.offset, text) for start, end, text in edits]
        yield Fix(f"Replace tabs with spaces, {width} to a tab", moved, safe=len(readings) == 1)
