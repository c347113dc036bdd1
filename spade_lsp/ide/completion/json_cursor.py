"""Works out where the cursor is in a half-typed JSON list of records."""

import re
from typing import NamedTuple

from spade_blocks.args.json_values import string_contents
from spade_blocks.args.text import ArgText
from spade_lsp.ide.completion.slots import MARK

# A string that is not followed by punctuation has met the opening quote of the next, and is unclosed.
_TOKEN = re.compile(
    rf"""(?P<string>"(?:[^"\\]|\\.)*+"(?=\s*(?:[,:}}\]{MARK}]|\Z)))
       | (?P<unclosed>"(?:[^"\\{MARK}]|\\.)*+{MARK}\w*)
       | [\[\]{{}},:] | [\w.{MARK}-]+""",
    re.VERBOSE | re.DOTALL,
)


class JsonCursor(NamedTuple):
    depth: int
    """0 outside the list, 1 between its records, and 2 in a record."""
    key: str | None
    """None where a key belongs."""
    token: ArgText
    """With its quotes, if it has any."""
    contents: ArgText | None
    """Of a string, decoded."""
    has_colon: bool
    record: dict[str, str]
    """Its other keys, with their texts."""
    earlier: list[dict[str, str]]


def find_json_cursor(text: ArgText) -> JsonCursor | None:
    depth, previous, key = 0, "", ""
    records: list[dict[str, str]] = [{}]
    found = None
    for token in _TOKEN.finditer(text):
        word, source = token[0], text.part(*token.span())
        inside = source.part(1, len(source) - bool(token["string"])) if token.lastgroup else None
        contents = None if inside is None else string_contents(inside)
        if MARK in word:
            if previous not in ("", "[", "{", ",", ":") or (inside is not None and contents is None):
                return None
            has_colon = text[token.end() :].lstrip().startswith(":")
            found = JsonCursor(
                depth, key if previous == ":" else None, source, contents, has_colon, records[-1], records[:-1]
            )
        elif word in ("[", "{"):
            depth += 1
            records += [{}] * (word == "{")
        elif word in ("]", "}"):
            depth -= 1
        elif contents is not None and previous == ":":
            records[-1][key] = contents
        elif contents is not None:
            records[-1].setdefault(key := str(contents), "")
        previous = word
    return found
