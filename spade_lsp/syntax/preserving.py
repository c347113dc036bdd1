"""What an edit must not take with it: comments, and anchors that aliases need."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from spade_lsp.syntax.document import Document
from spade_lsp.syntax.nodes import Alias, Collection, Node, Scalar, children
from spade_lsp.syntax.source import Edit

_COMMENT = re.compile(r"(?<!\S)#[^\r\n]*")


class Preserver:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._source = document.source

    def harmless(self, edits: list[Edit]) -> list[Edit]:
        """With the comments that they would delete put above their lines. Empty if something would still be lost."""
        rescues = []
        for start, end, text in edits:
            if start < end and any(start <= node.start - node.lead < end for node in self._aliased):
                return []
            if lost := [comment for comment in self.comments(start, end) if comment not in text]:
                above, margin = self._source.line_start(start), " " * self._source.indentation(start)
                if self.splits_text(above) or any(edit.start < above < edit.end for edit in edits):
                    return []
                rescues.append(Edit(above, above, "".join(margin + each + self._source.newline for each in lost)))
        return rescues + edits

    def comments(self, start: int, end: int) -> list[str]:
        text = self._source.text
        if "#" not in text[start:end]:
            return []
        found = []
        for scalar in self._scalars(start, end):
            # A comment may follow the `|` or `>` that opens a scalar.
            opening = self._source.line_end(scalar.start) if scalar.style in ("|", ">") else scalar.start
            found += _COMMENT.findall(text, start, min(opening, end))
            start = max(start, scalar.end)
        return found + _COMMENT.findall(text, start, end)

    def splits_text(self, offset: int) -> bool:
        """Whether a comment put here would become part of a value."""
        return any(scalar.start < offset < scalar.end for scalar in self._scalars(offset, offset))

    def is_shared(self, offset: int) -> bool:
        """Whether an edit here also changes what an alias stands for."""
        starts, reaches = self._shared_stretches
        before = bisect_right(starts, offset)
        return before > 0 and offset <= reaches[before - 1]

    @cached_property
    def _aliased(self) -> list[Node]:
        links = (link for piece in self._document.pieces for link in piece.links)
        targets = {link.target for link in links if isinstance(link, Alias) and link.target}
        return sorted(targets, key=lambda node: node.start - node.lead)

    @cached_property
    def _shared_stretches(self) -> tuple[list[int], list[int]]:
        """Lines are added to a block collection at the end of its last line."""
        ends = (
            self._source.line_end(node.end) if isinstance(node, Collection) and not node.flow else node.end
            for node in self._aliased
        )
        return [node.start - node.lead for node in self._aliased], list(accumulate(ends, max))

    def _scalars(self, start: int, end: int) -> Iterator[Scalar]:
        pending = [self._document.root] if self._document.root else []
        while pending:
            node = pending.pop()
            if isinstance(node, Scalar):
                yield node
            inner = children(node)
            last = bisect_right(inner, end, key=lambda child: child.start)
            pending += reversed(inner[bisect_right(inner, start - 1, key=lambda child: child.end) : last])
