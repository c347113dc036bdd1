"""What an edit must not delete: comments, and anchors that aliases need."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, pairwise

from spade_lsp.syntax.document import Document
from spade_lsp.syntax.nodes import AliasNode, CollectionNode, Node, ScalarNode, children
from spade_lsp.syntax.source import Edit

_COMMENT = re.compile(r"(?<!\S)#[^\r\n]*")


class EditGuard:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._source = document.source

    def made_safe(self, edits: list[Edit]) -> list[Edit]:
        """With the comments that they would delete put above their lines. Empty if they overlap or lose something."""
        if any(first.end > second.start for first, second in pairwise(sorted(edits))):
            return []
        moved_comments = []
        for start, end, text in edits:
            if start < end and any(start <= node.start - node.prefix_length < end for node in self._aliased):
                return []
            if deleted := [comment for comment in self.comments(start, end) if comment not in text]:
                above, margin = self._source.line_start(start), " " * self._source.indentation(start)
                if self.splits_text(above) or any(edit.start < above < edit.end for edit in edits):
                    return []
                moved_comments.append(
                    Edit(above, above, "".join(margin + each + self._source.newline for each in deleted))
                )
        return moved_comments + edits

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

    def can_comment(self, offset: int) -> bool:
        """Whether a comment at the end of this line would be one. In a `|` or `>` scalar it is only on the first."""
        for scalar in self._scalars(self._source.line_start(offset), offset):
            if scalar.style in ("|", ">"):
                return offset <= self._source.line_end(scalar.start)
        return not self.splits_text(offset)

    def block_scalar_ending(self, offset: int) -> ScalarNode | None:
        """The `|` or `>` scalar whose last visible character is just before the offset."""
        found = (each for each in self._scalars(offset, offset) if each.style in ("|", ">") and each.end == offset)
        return next(found, None)

    def is_shared(self, offset: int) -> bool:
        """Whether an edit here also changes what an alias stands for."""
        starts, ends_so_far = self._aliased_ranges
        before = bisect_right(starts, offset)
        return before > 0 and offset <= ends_so_far[before - 1]

    @cached_property
    def _aliased(self) -> list[Node]:
        links = (link for segment in self._document.segments for link in segment.links)
        targets = {link.target for link in links if isinstance(link, AliasNode) and link.target}
        return sorted(targets, key=lambda node: node.start - node.prefix_length)

    @cached_property
    def _aliased_ranges(self) -> tuple[list[int], list[int]]:
        """Lines are added to a block collection at the end of its last line."""
        ends = (
            self._source.line_end(node.end) if isinstance(node, CollectionNode) and not node.flow else node.end
            for node in self._aliased
        )
        return [node.start - node.prefix_length for node in self._aliased], list(accumulate(ends, max))

    def _scalars(self, start: int, end: int) -> Iterator[ScalarNode]:
        pending = [self._document.root] if self._document.root else []
        while pending:
            node = pending.pop()
            if isinstance(node, ScalarNode):
                yield node
            inner = children(node)
            last = bisect_right(inner, end, key=lambda child: child.start)
            pending += reversed(inner[bisect_right(inner, start - 1, key=lambda child: child.end) : last])
