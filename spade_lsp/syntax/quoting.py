"""Quoted text that YAML reads otherwise than it was meant, because of a quote or a backslash inside it."""

import re
from collections.abc import Iterator
from itertools import islice

from spade_lsp.syntax.nodes import ScalarNode, Span
from spade_lsp.syntax.segment import Segment
from spade_lsp.syntax.source import Edit, apply_edits

_END_OF_VALUE = re.compile(r"(?<=\S)(?=[ \t]*+(?:[,\]}]|\Z)|[ \t]++#)")
_BEFORE_OPENING = r"[\s=<>(\[{,:]"
_MOST_ENDS = 30


def as_written(node: ScalarNode) -> str:
    """With its quotes and escapes."""
    return node.origin.text[node.local_start : node.local_end] if isinstance(node.origin, Segment) else ""


def single_quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def with_backslashes(written: str) -> str:
    """The text between double quotes, for someone who knew of no escape, or only of `\\\\` and escaped quotes."""
    return re.sub(r"""(?<!^)\\(\\)|\\(["'])""", r"\1\2", written[1:-1])


def requotings(text: Span) -> Iterator[Edit]:
    """Ways to quote a value that a quote inside it ends too early. `text` goes from its start to the line's end."""
    segment = text.origin
    if not isinstance(segment, Segment):
        return
    line = segment.text[text.local_start : text.local_end]
    # A comma or a `#` may belong to the value or follow it, and only the parser can tell.
    for end in islice(_END_OF_VALUE.finditer(line), _MOST_ENDS):
        written = line[: end.start()]
        if (meant := _as_meant(written)) is None:
            continue
        edits = [Edit(text.local_start, text.local_start + len(written), each) for each in _quotings(meant, line[0])]
        if _mends_the_line(edits[0], written, segment):
            yield from (Edit(start + segment.offset, end + segment.offset, new) for start, end, new in edits)
            return


def _mends_the_line(edit: Edit, written: str, segment: Segment) -> bool:
    result, end = Segment(apply_edits(segment.text, [edit])), edit.start + len(edit.text)
    if result.complete:
        return True
    fault = result.faults[-1]
    is_next_value = fault.kind == "inner-quote" and fault.other is not None and fault.other.local_start > end
    return "\n" in result.text[end : fault.span.local_start] or (is_next_value and written.count(written[0]) % 2 == 0)


def _quotings(text: str, quote: str) -> list[str]:
    """The one that needs no escapes comes first."""
    if quote == '"' and "\\" in text:
        return ['"' + re.sub(r'\\.|"', lambda found: r"\"" if found[0] == '"' else found[0], text) + '"']
    if "\\" in text:
        return [single_quoted(text)]
    return sorted([single_quoted(text), '"' + text.replace('"', r"\"") + '"'], key=len)


def _as_meant(written: str) -> str | None:
    """None if the value cannot end here."""
    quote, rest = written[0], written[1:]
    count, is_closed = written.count(quote), rest.endswith(quote)
    if count < 2 + is_closed:
        return None
    if re.match(rf"(?:[^{quote}]*{_BEFORE_OPENING})?{quote}", rest):
        # With an odd number, as in `'state = 'ME'`, the outer text was never closed.
        return rest if count % 2 else rest[:-1] if is_closed else None
    # In `"tree age" > "plot age"` every quote belongs to the text. In `'O'Brien'` only one does.
    is_all_text = not is_closed or (count % 2 == 0 and re.match(rf"[^{quote}]*{quote}\s", rest))
    return written if is_all_text else rest[:-1]
