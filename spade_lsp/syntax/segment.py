"""Builds the nodes of one segment of a file from libyaml's events, keeping all that came before a fault."""

import re
from typing import Any

from _ruamel_yaml import CParser
from ruamel.yaml import events
from ruamel.yaml.error import MarkedYAMLError

from spade_lsp.syntax.directives import screen_directives, skip_directives
from spade_lsp.syntax.faults import escaped_slashes, explain, repeated_keys, undecodable_tag
from spade_lsp.syntax.limits import MAX_DEPTH, MAX_NODES
from spade_lsp.syntax.nodes import (
    AliasNode,
    CollectionNode,
    Fault,
    MappingNode,
    Node,
    Origin,
    Pair,
    ScalarNode,
    SequenceNode,
    Span,
    children,
)
from spade_lsp.syntax.source import skip

# Three things stop libyaml that need not stop us: an unquoted `@`, whose meaning is plain, and two that Spade accepts:
# a colon inside a word in flow style, and the escape `\'`. Each is masked with a character that no text has, which
# keeps every offset.
_AT, _COLON, _BACKSLASH = "\U0010fffc", "\U0010fffd", "\U0010fffe"
_UNMASK = str.maketrans({_AT: "@", _COLON: ":", _BACKSLASH: "\\"})
_UNMASK_DOUBLE_QUOTED = str.maketrans({_AT: "@", _COLON: ":", _BACKSLASH: ""})
_ESCAPED_APOSTROPHE = re.compile(r"(?<!\\)((?:\\\\)*+)\\(?=')")
_LEADING_AT = re.compile(r"(?<![^\s\[{,:])@")
_INNER_COLON = re.compile(r"""(?<=[^\s"'\]}]):(?=\S)""")

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_ODD_LINE_BREAK = re.compile("[\x85\u2028\u2029\ufeff]|\r(?!\n)")
_PROPERTIES = re.compile(r"(?:(?:&[\w-]+|!\S*)(?:\s|#.*)*)*")
_DOCUMENT_GAP = re.compile(r"(?:\s|#.*|^\.\.\.(?!\S)|^---(?!\S))*+", re.MULTILINE)


class Segment(Origin):
    """The first YAML document of `text`, which stands `depth` collections deep in its file."""

    __slots__ = (
        "complete",
        "ends_document",
        "extra",
        "failed_at_end",
        "faults",
        "links",
        "merges",
        "needs_whole_file",
        "root",
        "size",
        "text",
    )

    root: Node | None
    size: int
    complete: bool
    """Whether it was read to its end, even if with faults."""
    failed_at_end: bool
    """Whether it failed at its very end, so that more text might have mended it."""
    faults: list[Fault]
    links: list[tuple[str, Node] | AliasNode]
    """Anchors and aliases, in order."""
    merges: list[Pair]
    ends_document: bool
    extra: Span | None
    """The start of what follows the first document."""

    def __init__(self, text: str, depth: int = 0) -> None:
        super().__init__()
        self.text = text
        self.needs_whole_file = _ODD_LINE_BREAK.search(text) is not None
        unprintable = _UNPRINTABLE.search(text)
        readable = _UNPRINTABLE.sub("\ufffd", text) if unprintable else text
        readable, of_directives = screen_directives(readable, self)
        while (masked := _Builder(self, readable, depth).build()) != readable:
            readable = masked
        self.faults[:0] = of_directives
        if unprintable:
            message = f"the control character U+{ord(unprintable.group()):04X} is not allowed; is this a text file?"
            self.faults = [Fault("syntax", Span(*unprintable.span(), self), message)]


class _Builder:
    def __init__(self, segment: Segment, text: str, depth: int) -> None:
        self._segment = segment
        self._text = text
        self._depth_left = MAX_DEPTH - depth
        self._masked = text is not segment.text
        self._may_merge = "<<" in text
        self._may_escape_slash = "\\/" in text
        self._open: list[tuple[CollectionNode, list[Node]]] = []
        self._siblings: list[Node] = []
        self._roots = self._siblings
        self._last_scalar: ScalarNode | None = None
        segment.complete = segment.failed_at_end = segment.ends_document = False
        segment.size, segment.extra = 0, None
        segment.faults, segment.links, segment.merges = [], [], []

    def build(self) -> str:
        """Fills the segment. Returns the text to try again with, which is the same text when there is no need."""
        segment = self._segment
        try:
            self._read(CParser(self._text))
        except MarkedYAMLError as error:
            if (masked := self._mask(error)) != self._text:
                return masked
            segment.failed_at_end = error.problem_mark.index >= len(self._text)
            segment.faults.append(explain(error, segment.text, segment, self._last_scalar))
        except UnicodeDecodeError:
            segment.faults.append(undecodable_tag(segment.text, segment))
        while self._open:
            self._close(None)
        segment.root = node = self._roots[0] if self._roots else None
        # libyaml closes a collection before it finds that the next line is misaligned, so the last child at every
        # level may be truncated.
        while not segment.complete and isinstance(node, CollectionNode):
            node.is_truncated = True
            node = next(reversed(children(node)), None)
        return self._text

    def _mask(self, error: MarkedYAMLError) -> str:
        if error.problem == "found unexpected ':'":
            return _INNER_COLON.sub(_COLON, self._text)
        if error.problem == "found unknown escape character":
            return _ESCAPED_APOSTROPHE.sub(rf"\1{_BACKSLASH}", self._text)
        if self._text.startswith("@", error.problem_mark.index):
            return _LEADING_AT.sub(_AT, self._text)
        return self._text

    def _read(self, parser: Any) -> None:
        segment = self._segment
        while True:
            event = parser.get_event()
            kind = type(event)
            if kind is events.ScalarEvent:
                self._add(self._scalar(event), event.anchor)
            elif kind is events.MappingStartEvent or kind is events.SequenceStartEvent:
                if len(self._open) >= self._depth_left:
                    return self._refuse(event, f"values are nested more than {MAX_DEPTH} deep")
                self._begin(event, MappingNode if kind is events.MappingStartEvent else SequenceNode)
            elif kind is events.MappingEndEvent or kind is events.SequenceEndEvent:
                self._close(event)
            elif kind is events.AliasEvent:
                alias = AliasNode(event.start_mark.index, event.end_mark.index, segment)
                alias.name, alias.target = event.anchor, None
                segment.links.append(alias)
                self._add(alias, None)
            elif kind is events.DocumentEndEvent or kind is events.StreamEndEvent:
                return self._finish(event.start_mark.index, parser)
            if segment.size > MAX_NODES:
                return self._refuse(event, f"the file holds more than {MAX_NODES:,} values")

    def _finish(self, end: int, parser: Any) -> None:
        segment = self._segment
        end = skip_directives(self._text, end)  # They belong to the next document, which Spade does not read.
        segment.ends_document = self._text.startswith(("---", "..."), end)
        if not segment.ends_document:
            parser.get_event()  # Raises if something follows that is neither the end nor a new document.
        elif (rest := skip(_DOCUMENT_GAP, self._text, end)) < len(self._text):
            marker = max(end, self._text.rfind("---", end, rest))
            segment.extra = Span(marker, marker + 3, segment)
        segment.complete = True

    def _refuse(self, event: Any, message: str) -> None:
        span = Span(event.start_mark.index, event.end_mark.index, self._segment)
        self._segment.faults.append(Fault("limit", span, message))

    def _add(self, node: Node, anchor: str | None) -> None:
        self._siblings.append(node)
        self._segment.size += 1
        if anchor:
            self._segment.links.append((anchor, node))

    def _scalar(self, event: Any) -> ScalarNode:
        outer = start = event.start_mark.index
        end = event.end_mark.index
        if event.anchor or event.tag:
            start = min(skip(_PROPERTIES, self._text, outer), end)
        style = event.style or ""
        if style in ("|", ">"):
            end = start + len(self._text[start:end].rstrip())
        elif outer == end and self._siblings and self._text[end - 1] != ":" and self._awaits_block_value():
            # libyaml puts the missing value of `? key` at whatever comes next, which may be in another entry.
            outer = start = end = self._siblings[-1].local_end
        scalar = self._last_scalar = ScalarNode(start, end, self._segment, start - outer)
        scalar.text, scalar.style, scalar.tag = event.value, style, event.tag
        if self._may_escape_slash and style == '"':
            self._segment.faults += escaped_slashes(scalar, self._segment.text)
        if self._masked:
            scalar.text = scalar.text.translate(_UNMASK_DOUBLE_QUOTED if style == '"' else _UNMASK)
            if not style and event.value.startswith(_AT):
                message = "YAML reserves `@`, so text that starts with it needs quotes"
                self._segment.faults.append(Fault("unquoted", scalar, message))
        return scalar

    def _awaits_block_value(self) -> bool:
        parent = self._open[-1][0]
        return isinstance(parent, MappingNode) and not parent.flow and len(self._siblings) % 2 == 1

    def _begin(self, event: Any, kind: type[CollectionNode]) -> None:
        outer, start = event.start_mark.index, event.end_mark.index
        # The event ends after a bracket, and after the first dash of a list that is not indented; else before content.
        if start > outer and self._text[start - 1] in "[{-":
            start -= 1
        node = kind(start, self._segment, start - outer, bool(event.flow_style))
        self._add(node, event.anchor)
        self._siblings = []
        self._open.append((node, self._siblings))

    def _close(self, event: Any) -> None:
        node, members = self._open.pop()
        self._siblings = self._open[-1][1] if self._open else self._roots
        if event and node.flow and event.end_mark.index > event.start_mark.index:
            node.local_end = event.end_mark.index
        elif members:
            node.local_end = members[-1].local_end
        if isinstance(node, SequenceNode):
            node.items = members
        elif isinstance(node, MappingNode):
            if len(members) % 2:
                members.append(plain_scalar("", node.local_end, self._segment))
            node.pairs = list(map(Pair, members[::2], members[1::2]))
            self._segment.faults += repeated_keys(node.pairs)
            if self._may_merge:
                self._segment.merges += [pair for pair in node.pairs if pair.is_merge]


def plain_scalar(text: str, start: int, origin: Origin) -> ScalarNode:
    scalar = ScalarNode(start, start + len(text), origin)
    scalar.text, scalar.style, scalar.tag = text, "", None
    return scalar
