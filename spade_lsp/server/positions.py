"""Converts between offsets and LSP positions, in whichever units the client counts."""

from lsprotocol import types

from spade_lsp.syntax.nodes import Span
from spade_lsp.syntax.source import Source

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}


class Positions:
    def __init__(self, source: Source, encoding: str) -> None:
        self._source = source
        self._codec = None if source.text.isascii() else _CODECS.get(encoding)
        # The last position worked out, as line start, offset and units. It keeps a single huge line linear.
        self._last = (0, 0, 0)

    def offset(self, position: types.Position) -> int:
        """Past the end of a line is its end, and inside a character is that character's start."""
        source = self._source
        if position.line >= len(source.line_starts):
            return len(source.text)
        start = source.line_starts[position.line]
        end = min(source.line_end(start), start + position.character)
        if self._codec is None:
            return end
        low, high = start, end
        while low < high:
            middle = (low + high + 1) // 2
            low, high = (middle, high) if self._units(start, middle) <= position.character else (low, middle - 1)
        return low

    def position(self, offset: int) -> types.Position:
        line = self._source.line_of(offset)
        start = self._source.line_starts[line]
        if self._codec is None:
            return types.Position(line, offset - start)
        _, known, units = self._last if self._last[0] == start else (start, start, 0)
        units += self._units(known, offset) - self._units(offset, known)
        self._last = start, offset, units
        return types.Position(line, units)

    def range(self, span: Span) -> types.Range:
        return self.between(span.start, span.end)

    def between(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def _units(self, start: int, end: int) -> int:
        codec, size = self._codec or ("utf-32-le", 4)
        return len(self._source.text[start:end].encode(codec, "surrogatepass")) // size
