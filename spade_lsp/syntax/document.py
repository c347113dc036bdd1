"""Parses a file, whole or one list entry at a time."""

from dataclasses import dataclass, field

from spade_lsp.syntax.aliases import resolve_aliases
from spade_lsp.syntax.faults import repeated_keys
from spade_lsp.syntax.limits import MAX_ENTRIES, MAX_NODES, MAX_SIZE, TOO_LARGE
from spade_lsp.syntax.nodes import Fault, MappingNode, Node, Origin, Pair, ScalarNode, SequenceNode, Span
from spade_lsp.syntax.segment import Segment, plain_scalar
from spade_lsp.syntax.source import BOM, Source
from spade_lsp.syntax.splitting import Split, split_entries


@dataclass(slots=True)
class Document:
    source: Source
    root: Node | None
    faults: list[Fault]
    segments: list[Segment] = field(default_factory=list)
    anchors: dict[str, Node] = field(default_factory=dict)
    unread: list[Segment] = field(default_factory=list)
    """The segments that a fault kept from being read to their end."""


def parse(source: Source, anchors: dict[str, Node] | None = None) -> Document:
    """Parses the text as one segment. `anchors` are those of the file that `source` is an excerpt of."""
    if len(source.text) > MAX_SIZE:
        return _refusal(source, TOO_LARGE)
    segment = Segment(source.text.removeprefix(BOM))
    segment.offset = len(source.text) - len(segment.text)
    return _link(source, segment.root, [segment], dict(anchors or {}))


class Parser:
    """Parses successive texts of one file, reading again only those entries of the list `key` that changed.

    A fault in one entry leaves the others whole. Unchanged nodes are moved and not copied, so each document is
    valid until the next call.
    """

    def __init__(self, key: str) -> None:
        self._key = key
        self._entries: dict[str, Segment] = {}
        self._ends: dict[str, Segment] = {}

    def parse(self, source: Source) -> Document:
        text = source.text.removeprefix(BOM)
        split = split_entries(text, self._key) if len(source.text) <= MAX_SIZE else None
        if split is None:
            return parse(source)
        if len(split.entries) > MAX_ENTRIES:
            return _refusal(source, f"`{self._key}` has more than {MAX_ENTRIES:,} entries")
        segments = self._read(split, len(source.text) - len(text))
        if segments is None:
            return _refusal(source, f"the file holds more than {MAX_NODES:,} values")
        if not self._split_is_valid(segments):
            return parse(source)
        root = self._assemble(segments, segments[0].offset + split.key_start)
        document = _link(source, root, segments, {})
        # The head and the tail have each reported their own repeated keys already.
        reported = {fault.span for fault in document.faults}
        document.faults += [fault for fault in repeated_keys(root.pairs) if fault.span not in reported]
        return document

    def _read(self, split: Split, offset: int) -> list[Segment] | None:
        head, tail = (
            self._ends.pop(text) if text in self._ends else Segment(text) for text in (split.head, split.tail)
        )
        self._ends = {head.text: head, tail.text: tail}
        head.offset = offset
        offset += len(head.text)
        segments, size = [head], head.size + tail.size
        previous, self._entries = self._entries, {}
        for text in split.entries:
            # Popping gives each of two equal entries a segment, and so a position, of its own.
            segment = self._entries[text] = previous.pop(text) if text in previous else Segment(text, depth=1)
            segment.offset = offset
            offset += len(text)
            size += segment.size - 1
            if size > MAX_NODES:
                return None
            segments.append(segment)
        tail.offset = offset
        return [*segments, tail]

    def _split_is_valid(self, segments: list[Segment]) -> bool:
        head, tail = segments[0], segments[-1]
        if "%TAG" in head.text or tail.text.startswith(("---", "...", "%")):
            return False
        if any(segment.needs_whole_file or segment.ends_document for segment in segments):
            return False
        if head.complete and not _ends_with_open_key(head, self._key):
            return False
        if tail.complete and tail.text and not _is_top_level_mapping(tail):
            return False
        first = next((index for index, segment in enumerate(segments) if not segment.complete), len(segments) - 1)
        # A quote or bracket may span segments, so read on from the first failure until a fault is certain.
        attempt, count = segments[first], 1
        while (attempt.complete or attempt.failed_at_end) and first + count < len(segments):
            count *= 2
            texts = (segment.text for segment in segments[first : first + count])
            attempt = Segment((f"{self._key}:\n" if first else "") + "".join(texts))
        return attempt is tail or not attempt.complete

    def _assemble(self, segments: list[Segment], key_start: int) -> MappingNode:
        head, *entries, tail = segments
        whole_file = Origin()
        first = entries[0]
        listing = SequenceNode(first.offset + first.text.index("-"), whole_file)
        listing.items = [
            item for segment in entries if isinstance(segment.root, SequenceNode) for item in segment.root.items
        ]
        listing.local_end = listing.items[-1].end if listing.items else listing.local_start
        before = [pair for pair in _pairs(head) if pair.key.start < key_start]
        key = plain_scalar(self._key, key_start, whole_file)
        root = MappingNode(head.root.start if head.root and before else key_start, whole_file)
        root.pairs = [*before, Pair(key, listing), *_pairs(tail)]
        root.local_end = root.pairs[-1].value.end
        root.is_truncated = not (head.complete and tail.complete)
        return root


def _pairs(segment: Segment) -> list[Pair]:
    return segment.root.pairs if isinstance(segment.root, MappingNode) else []


def _is_top_level_mapping(segment: Segment) -> bool:
    return isinstance(segment.root, MappingNode) and not segment.root.flow and not segment.root.prefix_length


def _ends_with_open_key(head: Segment, name: str) -> bool:
    if not _is_top_level_mapping(head):
        return False
    key, value = _pairs(head)[-1]
    return isinstance(key, ScalarNode) and key.text == name and value.start == value.end


def _link(source: Source, root: Node | None, segments: list[Segment], anchors: dict[str, Node]) -> Document:
    notable = [segment for segment in segments if segment.faults or segment.links or segment.merges]
    faults = [fault for segment in notable for fault in segment.faults] + resolve_aliases(notable, anchors)
    return Document(source, root, faults, segments, anchors, [segment for segment in notable if not segment.complete])


def _refusal(source: Source, message: str) -> Document:
    return Document(source, None, [Fault("limit", Span(0, 0), message)])
