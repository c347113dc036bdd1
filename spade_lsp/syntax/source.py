"""A text with its line table. Offsets count code points; lines end at LF, CRLF or CR, as in LSP."""

import io
import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

BOM = "\ufeff"
_LINE_END = re.compile(r"\r\n?|\n")
_SPACES = re.compile(" *")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Source:
    def __init__(self, text: str, path: str | None = None) -> None:
        self.text = text
        self.path = path

    @cached_property
    def line_starts(self) -> list[int]:
        # Unlike str.splitlines, this does not split at a form feed or U+2028.
        starts = list(accumulate(map(len, io.StringIO(self.text, newline="")), initial=0))
        if self.text and self.text[-1] not in "\r\n":
            starts.pop()
        return starts

    @cached_property
    def newline(self) -> str:
        first = _LINE_END.search(self.text)
        return first.group() if first else "\n"

    def edited(self, edit: Edit) -> "Source":
        """A keystroke within a line only shifts the line table, which is quicker than finding the lines again."""
        start, end, new = edit
        result = Source(self.text[:start] + new + self.text[end:], self.path)
        line = self.line_of(start) + 1
        # A line end just before the edit could pair up with one just after it.
        if not _LINE_END.search(self.text[start:end] + new) and not self.text.endswith("\r", 0, start):
            shift = len(new) - (end - start)
            result.line_starts = self.line_starts[:line] + [each + shift for each in self.line_starts[line:]]
        return result

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) - 1

    def line_start(self, offset: int) -> int:
        """Where the visible text of the line at `offset` starts."""
        start = self.line_starts[self.line_of(offset)]
        return 1 if start == 0 < offset and self.text.startswith(BOM) else start

    def line_end(self, offset: int) -> int:
        following = self.line_of(offset) + 1
        if following == len(self.line_starts):
            return len(self.text)
        start = self.line_starts[following]
        return start - (2 if self.text.endswith("\r\n", 0, start) else 1)

    def line_text(self, offset: int) -> str:
        return self.text[self.line_start(offset) : self.line_end(offset)]

    def column(self, offset: int) -> int:
        return offset - self.line_start(offset)

    def indentation(self, offset: int) -> int:
        """The number of spaces that lead the line at `offset`."""
        start = self.line_start(offset)
        return skip(_SPACES, self.text, start) - start


def skip(pattern: re.Pattern[str], text: str, offset: int) -> int:
    """The offset after what `pattern` matches at `offset`."""
    match = pattern.match(text, offset)
    return match.end() if match else offset


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Edits must not overlap. Insertions at one place keep their order."""
    parts = []
    position = 0
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        parts += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*parts, text[position:]])
