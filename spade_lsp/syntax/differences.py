"""Small edits that turn one text into another."""

import io
import re
from itertools import takewhile

from spade_lsp.syntax.source import Edit, Source


def edits_between(source: Source, text: str) -> list[Edit]:
    from rapidfuzz.distance import Levenshtein

    old, new = (list(io.StringIO(each, newline="")) for each in (source.text, text))
    starts = [*source.line_starts[: len(old)], len(source.text)]
    return [
        _trimmed(
            starts[change.src_start], old[change.src_start : change.src_end], new[change.dest_start : change.dest_end]
        )
        for change in Levenshtein.opcodes(old, new)
        if change.tag != "equal"
    ]


def _trimmed(start: int, old_lines: list[str], new_lines: list[str]) -> Edit:
    """An edit must not end between CR and LF, so those count as one."""
    old, new = (_characters("".join(lines)) for lines in (old_lines, new_lines))
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    first, last = len("".join(old[:head])), len("".join(old[: len(old) - tail]))
    return Edit(start + first, start + last, "".join(new[head : len(new) - tail]))


def _characters(text: str) -> list[str]:
    return re.findall(r"\r\n|.", text, re.DOTALL)


def _shared(first: list[str], second: list[str]) -> int:
    return len(list(takewhile(bool, map(str.__eq__, first, second))))
