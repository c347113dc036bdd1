"""Maps offsets in a scalar's text to the file, through quotes, escapes and folding, and writes changes back."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from spade_lsp.syntax.document import parse
from spade_lsp.syntax.escapes import escape
from spade_lsp.syntax.nodes import ScalarNode, Span, fields_of, value_at
from spade_lsp.syntax.source import Edit, Source, apply_edits

# What decodes to one character. An escaped line end, in double quotes, decodes to none.
_UNITS = {
    '"': re.compile(r"(?P<nothing>\\(?:\r\n?|\n))|\\(?:x..|u....|U.{8}|.)|.", re.DOTALL),
    "'": re.compile(r"''|.", re.DOTALL),
}
_CHARACTER = re.compile(".", re.DOTALL)
_BLANK_ESCAPES = set(" \ttnvfrN_LP")


class ScalarText:
    def __init__(self, node: ScalarNode, source: Source, in_flow: bool = False) -> None:
        self._node, self._source, self._in_flow = node, source, in_flow
        is_quoted, is_block = node.style in ('"', "'"), node.style in ("|", ">")
        self._start = min(source.line_end(node.start), node.end) if is_block else node.start + is_quoted
        self._end = node.end - is_quoted

    def span(self, start: int, end: int) -> Span:
        """Where that part of the text is written. An empty part follows the character before it."""
        starts, ends = self._places
        if start < end:
            return Span(starts[start], ends[end - 1])
        place = ends[start - 1] if start else starts[0] if starts else self._start
        return Span(place, place)

    def index(self, offset: int) -> int:
        """How many characters of the text are written before that offset in the file."""
        return bisect_right(self._places[1], offset)

    def edits(self, changes: Sequence[Edit], placeholder: str = "") -> list[Edit]:
        """Makes these changes to the text. The scalar keeps its style if that can hold the result.

        `placeholder` is a word in them that the caller will take out again.
        """
        node, changed = self._node, apply_edits(self._node.text, changes)
        if node.style != '"' and not all(change.text.isprintable() for change in changes):
            return [Edit(node.start, node.end, f'"{escape(changed)}"')]
        if node.style or self._can_be_plain(changed.replace(placeholder, "")):
            return [self._edit(change, node.style) for change in changes]
        quote = '"' if "'" in changed and not re.search(r'["\\]', changed) else "'"
        kept = (
            at for at, each in enumerate(node.text) if each == quote and not any(s <= at < e for s, e, _ in changes)
        )
        escapes = [Edit(at, at + 1, quote) for at in kept if quote == "'"]
        inner = [self._edit(change, quote) for change in sorted([*changes, *escapes])]
        return _joined([Edit(node.start, node.start, quote), *inner, Edit(node.end, node.end, quote)])

    def _edit(self, change: Edit, style: str) -> Edit:
        span = self.span(change.start, change.end)
        return Edit(span.start, span.end, _escaped(change.text, style))

    def _can_be_plain(self, text: str) -> bool:
        text = text.rstrip(" ")
        document = parse(Source(f"{{key: {text}}}" if self._in_flow else f"key: {text}"))
        value = value_at(fields_of(document.root), "key")
        return not document.faults and isinstance(value, ScalarNode) and not value.style and value.value == text

    @cached_property
    def _places(self) -> tuple[Sequence[int], Sequence[int]]:
        """Where each character of the text starts and ends.

        Folding and indentation change only blanks, so every other character has its unit in the file, in order.
        """
        text = self._node.text
        if self._source.text[self._start : self._end] == text:
            return range(self._start, self._end), range(self._start + 1, self._end + 1)
        units, at, reached = list(self._units()), 0, self._start
        starts, ends = [], []
        for character in text:
            is_blank = character.isspace()
            while at < len(units) and units[at][2] and not is_blank:
                at += 1
            start = reached
            if at < len(units) and units[at][2] == is_blank:
                start, reached, _ = units[at]
                at += 1
            starts.append(start)
            ends.append(reached)
        return starts, ends

    def _units(self) -> Iterator[tuple[int, int, bool]]:
        """The start and end of each, and whether it is a blank."""
        for unit in _UNITS.get(self._node.style, _CHARACTER).finditer(self._source.text, self._start, self._end):
            if not unit.lastgroup:
                yield unit.start(), unit.end(), _is_blank(unit[0])


def _is_blank(unit: str) -> bool:
    if len(unit) == 1 or unit[0] != "\\":
        return unit.isspace()
    return unit[1] in _BLANK_ESCAPES if len(unit) == 2 else chr(int(unit[2:], 16)).isspace()


def _escaped(text: str, style: str) -> str:
    if style == '"':
        return escape(text)
    return text.replace("'", "''") if style == "'" else text


def _joined(edits: list[Edit]) -> list[Edit]:
    """Editors disagree on the order of edits that touch, so those become one."""
    joined = edits[:1]
    for edit in edits[1:]:
        if (last := joined[-1]).end == edit.start:
            joined[-1] = Edit(last.start, edit.end, last.text + edit.text)
        else:
            joined.append(edit)
    return joined
