"""Fixes for the ways in which people mistype JSON."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress

from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgFix

_STRAIGHT_QUOTES = str.maketrans("“”„", '"""')
_BARE_WORD = re.compile(r"[^\W\d]\w*")
_LONGEST = 20_000


def json_fixes(text: ArgText, position: int) -> tuple[ArgFix, ...]:
    """The first small change that makes it a valid list. `position` is where the parser stopped."""
    for title, start, end, new in _candidates(text, position) if len(text) <= _LONGEST else ():
        with suppress(ValueError, RecursionError):
            if isinstance(json.loads(text[:start] + new + text[end:]), list):
                return (text.part(start, end).fix(title, new),)
    return ()


def _candidates(text: str, position: int) -> Iterator[tuple[str, int, int, str]]:
    before, end = len(text[:position].rstrip()), len(text.rstrip())
    # Python 3.13 stops at a trailing comma, and earlier versions after it.
    for comma in (before - 1, position):
        if text[comma : comma + 1] == ",":
            yield "Remove the comma", comma, comma + 1, ""
    for missing in (",", ":", "]", "}", "}]"):
        yield f"Add the missing `{missing}`", before, before, missing
    if word := _BARE_WORD.match(text, position):
        yield "Put it in double quotes", *word.span(), f'"{word[0]}"'
    yield "Put it in square brackets", 0, end, f"[{text[:end]}]"
    yield "Use straight quotes", 0, end, text[:end].translate(_STRAIGHT_QUOTES)
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        as_json = json.dumps(ast.literal_eval(text.strip()), ensure_ascii=False)
        yield "Write it with double quotes", 0, end, as_json
