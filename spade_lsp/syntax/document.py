"""Parses a file, whole or one list entry at a time."""

from dataclasses import dataclass, field

from spade_lsp.syntax.aliases import resolve_aliases
from spade_lsp.syntax.faults import repeated_keys
from spade_lsp.syntax.limits import MAX_ENTRIES, MAX_NODES, MAX_SIZE, TOO_LARGE
from spade_lsp.syntax.nodes import Fault, Mapping, Node, Origin, Pair, Scalar, Sequence, Span
from spade_lsp.syntax.piece import Piece, plain_scalar
from spade_lsp.syntax.source import BOM, Source
from spade_lsp.syntax.splitting import Split, split_entries


@dataclass(slots=True)
class Document:
    source: Source
    root: Node | None
    faults: list[Fault]
    pieces: list[Piece] = field(default_factory=list)
    anchors: dict[str, Node] = field(default_factory=dict)
    unread: list[Piece] = field(default_factory=list)
    """The pieces that a fault kept from being read to their end."""


def parse(source: Source, anchors: dict[str, Node] | None = None) -> Document:
    """Parses in one piece. `anchors` are those of the file that `source` is an excerpt of."""
    if len(source.text) > MAX_SIZE:
        return _refusal(source, TOO_LARGE)
    piece = Piece(source.text.removeprefix(BOM))
    piece.offset = len(source.text) - len(piece.text)
    return _link(source, piece.root, [piece], dict(anchors or {}))


class Parser:
    """Parses successive texts of one file, reading again only those entries of the list `key` that changed.

    A fault in one entry leaves the others whole. Unchanged nodes are moved and not copied, so each document is
    valid until the next call.
    """

    def __init__(self, key: str) -> None:
        self._key = key
        self._entries: dict[str, Piece] = {}
        self._ends: dict[str, Piece] = {}

    def parse(self, source: Source) -> Document:
        text = source.text.removeprefix(BOM)
        split = split_entries(text, self._key) if len(source.text) <= MAX_SIZE else None
        if split is None:
            return parse(source)
        if len(split.entries) > MAX_ENTRIES:
            return _refusal(source, f"`{self._key}` has more than {MAX_ENTRIES:,} entries")
        pieces = self._read(split, len(source.text) - len(text))
        if pieces is None:
            return _refusal(source, f"the file holds more than {MAX_NODES:,} values")
        if not self._cuts_hold(pieces):
            return parse(source)
        root = self._assemble(pieces, pieces[0].offset + split.key_start)
        document = _link(source, root, pieces, {})
        # Each end has reported its own repeats already.
        reported = {fault.span for fault in document.faults}
        document.faults += [fault for fault in repeated_keys(root.pairs) if fault.span not in reported]
        return document

    def _read(self, split: Split, offset: int) -> list[Piece] | None:
        head, tail = (self._ends.pop(text) if text in self._ends else Piece(text) for text in (split.head, split.tail))
        self._ends = {head.text: head, tail.text: tail}
        head.offset = offset
        offset += len(head.text)
        pieces, size = [head], head.size + tail.size
        previous, self._entries = self._entries, {}
        for text in split.entries:
            # Popping gives each of two equal entries a piece, and so a position, of its own.
            piece = self._entries[text] = previous.pop(text) if text in previous else Piece(text, depth=1)
            piece.offset = offset
            offset += len(text)
            size += piece.size - 1
            if size > MAX_NODES:
                return None
            pieces.append(piece)
        tail.offset = offset
        return [*pieces, tail]

    def _cuts_hold(self, pieces: list[Piece]) -> bool:
        head, tail = pieces[0], pieces[-1]
        if "%TAG" in head.text or tail.text.startswith(("---", "...", "%")):
            return False
        if any(piece.needs_whole_file or piece.ends_document for piece in pieces):
            return False
        if head.complete and not _ends_with_open_key(head, self._key):
            return False
        if tail.complete and tail.text and not _is_top_level_mapping(tail):
            return False
        first = next((index for index, piece in enumerate(pieces) if not piece.complete), len(pieces) - 1)
        # A quote or bracket may cross a cut, so read on from the first failure until a fault is certain.
        attempt, count = pieces[first], 1
        while (attempt.complete or attempt.ran_out) and first + count < len(pieces):
            count *= 2
            texts = (piece.text for piece in pieces[first : first + count])
            attempt = Piece((f"{self._key}:\n" if first else "") + "".join(texts))
        return attempt is tail or not attempt.complete

    def _assemble(self, pieces: list[Piece], key_start: int) -> Mapping:
        head, *entries, tail = pieces
        whole_file = Origin()
        first = entries[0]
        listing = Sequence(first.offset + first.text.index("-"), whole_file)
        listing.items = [item for piece in entries if isinstance(piece.root, Sequence) for item in piece.root.items]
        listing.local_end = listing.items[-1].end if listing.items else listing.local_start
        before = [pair for pair in _pairs(head) if pair.key.start < key_start]
        key = plain_scalar(self._key, key_start, whole_file)
        root = Mapping(head.root.start if head.root and before else key_start, whole_file)
        root.pairs = [*before, Pair(key, listing), *_pairs(tail)]
        root.local_end = root.pairs[-1].value.end
        root.cut = not (head.complete and tail.complete)
        return root


def _pairs(piece: Piece) -> list[Pair]:
    return piece.root.pairs if isinstance(piece.root, Mapping) else []


def _is_top_level_mapping(piece: Piece) -> bool:
    return isinstance(piece.root, Mapping) and not piece.root.flow and not piece.root.lead


def _ends_with_open_key(head: Piece, name: str) -> bool:
    if not _is_top_level_mapping(head):
        return False
    key, value = _pairs(head)[-1]
    return isinstance(key, Scalar) and key.text == name and value.start == value.end


def _link(source: Source, root: Node | None, pieces: list[Piece], anchors: dict[str, Node]) -> Document:
    notable = [piece for piece in pieces if piece.faults or piece.links or piece.merges]
    faults = [fault for piece in notable for fault in piece.faults] + resolve_aliases(notable, anchors)
    return Document(source, root, faults, pieces, anchors, [piece for piece in notable if not piece.complete])


def _refusal(source: Source, message: str) -> Document:
    return Document(source, None, [Fault("limit", Span(0, 0), message)])
