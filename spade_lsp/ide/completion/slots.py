"""Works out what could stand at the cursor, by putting a marker there and parsing the entry around it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.analysis.reading import read_block
from spade_lsp.analysis.wiring import wire
from spade_lsp.ide.completion.tokens import TypedWord, phrase_at, token_at
from spade_lsp.ide.subjects import NodePath, node_at
from spade_lsp.syntax.document import Document, parse
from spade_lsp.syntax.nodes import MappingNode, Node, ScalarNode, SequenceNode, fields_of
from spade_lsp.syntax.source import Source

MARK = "\ue000"
_QUOTED_MARK = f'"{MARK}"'
_FEW = 30

_T = TypeVar("_T")


@dataclass
class Slot:
    analysis: Analysis
    token: TypedWord
    prefix: str
    """What must be written before the value: a missing dash or space."""
    patched: Document
    path: NodePath
    is_key: bool
    has_colon: bool
    is_narrowed: bool = False

    @cached_property
    def nodes(self) -> list[Node]:
        """In the patched text: the root, and each node along the path."""
        nodes = [self.patched.root] if self.patched.root else []
        for step in self.path:
            node = nodes[-1]
            if isinstance(node, SequenceNode) and isinstance(step, int):
                nodes.append(node.items[step])
            elif isinstance(node, MappingNode):
                values = [value for key, value in node.pairs if isinstance(key, ScalarNode) and key.text == step]
                nodes.append(next((value for value in values if _holds_mark(value, self.patched)), values[0]))
        return nodes

    @property
    def parent(self) -> Node | None:
        """The collection that the marker is in."""
        return self.nodes[-1] if self.is_key else self.nodes[-2] if self.path else None

    @property
    def in_flow(self) -> bool:
        return isinstance(self.parent, MappingNode | SequenceNode) and self.parent.flow

    @property
    def follows_key(self) -> bool:
        """Whether the token is on its key's line."""
        source = self.analysis.document.source
        return source.text[source.line_start(self.token.start) : self.token.start].rstrip().endswith(":")

    @property
    def written_keys(self) -> set[str]:
        """Those beside the marker."""
        written = set(fields_of(self.parent)) - {MARK}
        if not self.path and self.analysis.document.root:
            written |= set(fields_of(self.analysis.document.root)) - {self.token.typed}
        return written

    @cached_property
    def block(self) -> Block | None:
        """The block at the cursor, wired without the reference that is being typed."""
        item = self.nodes[4] if self.path[2:3] == ("inputs",) and len(self.nodes) > 4 else None
        return wired_block(self.nodes[2], self.analysis, without=item)

    @cached_property
    def sources(self) -> list[Block]:
        """What this place may refer to without making a cycle, the nearest above it first."""
        return self.analysis.usable_sources(self.block.key if self.block else "", self.token.start)

    def narrow(self, named: Iterable[tuple[str, _T]]) -> list[_T]:
        """Editors filter what they get; we do it for them when there is too much to send."""
        pairs = list(named)
        if len(pairs) <= _FEW:
            return [value for _, value in pairs]
        self.is_narrowed = True
        typed = self.token.typed.lstrip("@").lower()
        matches = [pair for pair in pairs if typed in pair[0].lower()]
        matches.sort(key=lambda pair: pair[0].lstrip("@").lower() != typed)
        return [value for _, value in matches]


def find_slots(analysis: Analysis, offset: int) -> list[Slot]:
    """There can be several: under `inputs:` with flush dashes, both a reference and a key of the block fit."""
    token = token_at(analysis.document.source, offset)
    if token is None or not analysis.document.segments:
        return []
    slots = _slots_at(analysis, token)
    if all(slot.patched.unread for slot in slots) and (phrase := phrase_at(analysis.document.source, offset)):
        # An arg without quotes, such as a path, may have several words.
        return [slot for slot in _slots_at(analysis, phrase) if slot.path[2:-1] == ("args",)] or slots
    return slots


def wired_block(entry: Node, analysis: Analysis, without: Node | None = None) -> Block | None:
    """An entry of a patched text, wired to the blocks of the analysis. `without` is an item of its `inputs`."""
    if block := read_block(entry, analysis.catalog, analysis.lockfile.bindings):
        block.references = [reference for reference in block.references if reference.item is not without]
        for reference in block.references:
            reference.source = analysis.by_key.get(reference.key)
        block.has_unread_references = False
        block.wiring = wire(block)
    return block


def surroundings(document: Document, start: int, end: int) -> tuple[str, str]:
    """The text of a segment on either side of that part of it, as a file of its own."""
    segments = document.segments
    segment = next((each for each in reversed(segments) if each.offset <= start and each.text), segments[0])
    before = segment.text[: max(start - segment.offset, 0)]
    opening = "" if segment in (segments[0], segments[-1]) else "blocks:\n"
    return opening + before, segment.text[max(end - segment.offset, 0) :]


def _slots_at(analysis: Analysis, token: TypedWord) -> list[Slot]:
    source = analysis.document.source
    before, after = surroundings(analysis.document, token.start, token.end)
    gap = " " if token.start == token.end and before.endswith((":", "-")) else ""
    attempts = [(gap, ""), (gap, ": ")]
    if not token.quote and not source.text[source.line_start(token.start) : token.start].strip():
        attempts.append(("- ", ""))
    slots: dict[tuple[NodePath, bool], Slot] = {}
    for prefix, colon in attempts:
        patched = parse(Source(f"{before}{prefix}{_QUOTED_MARK}{colon}{after}"), analysis.document.anchors)
        if patched.root is None:
            continue
        path, node, is_key = node_at(patched.root, len(before) + len(prefix) + 1)
        if isinstance(node, ScalarNode) and node.text == MARK and (is_key or not colon):
            has_colon = after.lstrip(" ").startswith(":")
            slots.setdefault((path, is_key), Slot(analysis, token, prefix, patched, path, is_key, has_colon))
    whole = [slot for slot in slots.values() if not slot.patched.unread]
    return sorted(whole or slots.values(), key=lambda slot: slot.is_key)


def _holds_mark(node: Node, patched: Document) -> bool:
    return node.touches(patched.source.text.find(MARK))
