"""Faults in the YAML itself."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from spade_lsp.analysis import schema
from spade_lsp.analysis.bare_references import keys_after_bare_ids, mend_unread
from spade_lsp.analysis.diagnostics import Diagnostic, Fix, Related, Rule
from spade_lsp.analysis.model import Analysis
from spade_lsp.analysis.wording import code
from spade_lsp.syntax.document import Document
from spade_lsp.syntax.escapes import escape, find_escapes
from spade_lsp.syntax.nodes import Fault, FaultKind, Node, ScalarNode, Span, children, fields_of, items_of, walk
from spade_lsp.syntax.quoting import requotings, single_quoted, with_backslashes
from spade_lsp.syntax.segment import Segment
from spade_lsp.syntax.source import Edit, apply_edits, skip

YAML_SYNTAX = Rule(
    "yaml-syntax",
    "error",
    "The text is not YAML, repeats a key, or has an undefined or recursive alias. Spade also refuses `%YAML 1.2` and "
    "the escape `\\/`. The other blocks are still checked. Fixes: quote an `@` or a placeholder; mend quotes or "
    "backslashes inside quoted text; turn tabs into spaces; add a forgotten `-` or `---`; remove a directive; put "
    "`block` before an id that `as` follows.",
    has_safe_fixes=True,
)
LIMIT_EXCEEDED = Rule(
    "limit-exceeded",
    "error",
    "The file is past a limit of size, depth or alias expansion. Each limit is far above real use.",
)
EXTRA_DOCUMENT = Rule("extra-document", "warning", "Spade reads the first YAML document of a file, and no other.")

_INDENTING = re.compile(r"(?m)^[ \t]*(?:-[ \t]+)*")
_DASH = re.compile(" *- +")
_BLANKS_AND_LINE_END = re.compile(r"[ \t]*\r?\n?")
_ONE_WORD = re.compile(r"@[\w-]+")
_MOST_MISSING_DASHES = 20
_TAB_WIDTHS = (2, 4, 8, 3, 6, 1)


def check(document: Document) -> Iterator[Diagnostic]:
    dashless = keys_missing_a_dash(document)
    bare = {segment: keys_after_bare_ids(segment) for segment in document.unread}
    for fault in document.faults:
        if fault.kind == "limit":
            yield LIMIT_EXCEEDED.at(fault.span, fault.message)
        elif found := _bare_reference(fault.span, bare):
            yield found
        elif fault.span in dashless and fault.other:
            message = f"{fault.message}; a new list item needs a `-` before it"
            yield YAML_SYNTAX.at(fault.span, message, partial(_add_dash, fault.span, fault.other))
        elif fault.kind == "repeated-key" and fault.other:
            if not any(fault.other.start < key.start < fault.span.start for key in dashless):
                yield YAML_SYNTAX.at(fault.span, fault.message, related=[Related(fault.other, "first written here")])
        else:
            fixer = _FIXERS.get(fault.kind)
            yield YAML_SYNTAX.at(fault.span, fault.message, partial(fixer, fault) if fixer else None)
    if document.segments and (extra := document.segments[-1].extra):
        yield EXTRA_DOCUMENT.at(extra, "Spade ignores everything after this `---`")


def keys_missing_a_dash(document: Document) -> list[Span]:
    """The first key of each block or reference that lacks its dash, and so repeats a key of the one before."""
    source = document.source
    repeats = (fault.span for fault in document.faults if fault.kind == "repeated-key")
    first_keys = (key for key in repeats if isinstance(key, ScalarNode) and key.text in ("id", "block"))
    found = (key for key in first_keys if source.column(key.start) == source.indentation(key.start) >= 2)
    return list(islice(found, _MOST_MISSING_DASHES))


def _bare_reference(fault: Span, bare: dict[Segment, list[tuple[Span, Span]]]) -> Diagnostic | None:
    if isinstance(segment := fault.origin, Segment):
        for reference, key in bare.get(segment, ()):
            if reference.touches(fault.start, fault.end):
                name = segment.text[key.local_start : key.local_end]
                message = f"`{name}` cannot follow a bare id; write the reference with `block`, `output` and `as`"
                return YAML_SYNTAX.at(key, message, partial(mend_unread, segment))
    return None


def _requote(fault: Fault, analysis: Analysis) -> Iterator[Fix]:
    for edit in requotings(fault.other) if fault.other else ():
        yield Fix(f"Change to {code(edit.text)}", [edit])


def _keep_backslashes(fault: Fault, analysis: Analysis) -> Iterator[Fix]:
    if text := fault.other:
        meant = with_backslashes(analysis.document.source.text[text.start : text.end])
        yield Fix("Put it in single quotes", [Edit(text.start, text.end, single_quoted(meant))])


def _unescape_slashes(fault: Fault, analysis: Analysis) -> Iterator[Fix]:
    if text := fault.other:
        offsets = find_escapes(analysis.document.source.text[text.start : text.end], "/")
        yield Fix("Change `\\/` to `/`", [Edit(text.start + at, text.start + at + 1, "") for at in offsets], safe=True)


def _join_surrogates(fault: Fault, analysis: Analysis) -> Iterator[Fix]:
    start, end = fault.span.start, fault.span.end
    joined = escape(json.loads(f'"{analysis.document.source.text[start:end]}"'))
    yield Fix(f"Change to {code(joined)}", [Edit(start, end, joined)], safe=True)


def _remove_directive(fault: Fault, analysis: Analysis) -> Iterator[Fix]:
    """An unknown directive may be text that lacks its quotes. A version changes nothing in how Spade reads."""
    end = skip(_BLANKS_AND_LINE_END, analysis.document.source.text, fault.span.end)
    yield Fix("Remove the directive", [Edit(fault.span.start, end, "")], safe=fault.kind == "version")


def _start_document(fault: Fault, analysis: Analysis) -> Iterator[Fix]:
    source = analysis.document.source
    end = source.line_end(fault.span.end)
    yield Fix("Add `---`", [Edit(end, end, f"{source.newline}---")], safe=True)


def _add_dash(key: Span, first: Span, analysis: Analysis) -> Iterator[Fix]:
    source = analysis.document.source
    if dash := _DASH.fullmatch(source.text, source.line_start(first.start), first.start):
        yield Fix("Start a new item here", [Edit(source.line_start(key.start), key.start, dash[0])])


def _quote(fault: Fault, analysis: Analysis) -> Iterator[Fix]:
    """Several lines, or more than a word, are more likely a list or a mapping that is not finished."""
    scalar = fault.span
    if isinstance(scalar, ScalarNode) and scalar.end <= analysis.document.source.line_end(scalar.start):
        is_one_word = _ONE_WORD.fullmatch(scalar.text) is not None
        yield Fix("Put it in quotes", [analysis.editor.replace(scalar, scalar.text)], safe=is_one_word)


def _untab(fault: Fault, analysis: Analysis) -> Iterator[Fix]:
    """How wide the author's tabs are is unknown, so this tries each usual width."""
    segment = fault.span.origin
    if not isinstance(segment, Segment):
        return
    first_line = segment.text.rfind("\n", 0, fault.span.local_start) + 1
    indents = [indent for indent in _INDENTING.finditer(segment.text, first_line) if "\t" in indent[0]]
    readings: dict[tuple[object, ...], tuple[int, int, list[Edit]]] = {}
    is_in_doubt = False
    for width in dict.fromkeys((analysis.editor.step, *_TAB_WIDTHS)):
        edits = [Edit(*indent.span(), indent[0].expandtabs(width)) for indent in indents]
        result = Segment(apply_edits(segment.text, edits))
        if result.complete and result.root:
            shape = tuple(_form(node) for node in walk(result.root))
            readings.setdefault(shape, (_count_implausible(result.root), width, edits))
            # In a text of several lines a tab may be data, or the line may have been meant to stand by itself.
            is_in_doubt |= any(_spans_lines(node, result) for node in walk(result.root))
    is_certain = len(readings) == 1 and not is_in_doubt
    for _, width, edits in sorted(readings.values(), key=lambda reading: reading[0]):
        moved = [Edit(start + segment.offset, end + segment.offset, text) for start, end, text in edits]
        yield Fix(f"Replace tabs with spaces, {width} to a tab", moved, safe=is_certain)


def _spans_lines(node: Node, segment: Segment) -> bool:
    return isinstance(node, ScalarNode) and "\n" in segment.text[node.local_start : node.local_end]


def _form(node: Node) -> object:
    return node.text if isinstance(node, ScalarNode) else (type(node), len(children(node)))


def _count_implausible(root: Node) -> int:
    """A key without a value, or one that a block cannot have, shows that lines went to the level above."""
    unknown_keys = sum(key not in schema.BLOCK for entry in items_of(root) for key in fields_of(entry))
    return unknown_keys + sum(node.is_null for node in walk(root))


_FIXERS: dict[FaultKind, Callable[[Fault, Analysis], Iterator[Fix]]] = {
    "unquoted": _quote,
    "inner-quote": _requote,
    "escape": _keep_backslashes,
    "escaped-slash": _unescape_slashes,
    "surrogate-pair": _join_surrogates,
    "tab": _untab,
    "directive": _remove_directive,
    "version": _remove_directive,
    "no-start": _start_document,
}
