"""Splits a file at the entries of one top-level list, without parsing it. The parser checks the split."""

import re
from typing import NamedTuple

from spade_lsp.syntax.limits import MAX_ENTRIES

_NEXT_TOP_LEVEL = re.compile(r"\n(?=[^\s#-][^\n]*?:(?!\S)|[?:](?!\S)|---|\.\.\.)")


class Split(NamedTuple):
    key_start: int
    head: str
    """Up to the first entry, so it ends with the list's key."""
    entries: list[str]
    tail: str


def split_entries(text: str, key: str) -> Split | None:
    """None if the list is absent, empty or in flow style. Stops splitting one entry past the limit."""
    opening = re.search(rf"(?m)^{key}:(?:[ \t]+(?:#.*)?)?\r?\n(?: *(?:#.*)?\r?\n)*+(?=( *)-(?!\S))", text)
    if not opening:
        return None
    start = opening.end()
    following = _NEXT_TOP_LEVEL.search(text, start)
    end = following.end() if following else len(text)
    starts = [start]
    for dash in re.compile(rf"\n(?= {{{len(opening[1])}}}-(?!\S))").finditer(text, start, end):
        starts.append(dash.end())
        if len(starts) > MAX_ENTRIES:
            break
    entries = [text[first:last] for first, last in zip(starts, [*starts[1:], end], strict=True)]
    return Split(opening.start(), text[:start], entries, text[end:])
