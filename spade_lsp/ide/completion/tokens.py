"""The word that is being typed, found without parsing, since the text around it may not parse."""

import re
from typing import NamedTuple

from spade_lsp.syntax.source import Source, skip

_LONGEST_LINE = 100_000
_LEXEME = re.compile(
    r"""(?P<comment>(?<!\S)\#.*)
      | (?P<quoted>"(?:[^"\\]|\\.)*+(?P<double>")? | '(?:[^']|'')*+(?P<single>')?)
      | [-:](?!\S) | (?<=["']): | [\[\]{},]
      | (?P<word>(?:[^\s\[\]{},:]|:(?![\s\[\]{},]|$))+)""",
    re.VERBOSE,
)
_ID = re.compile(r"@[\w-]*")
_REST_OF_WORD = re.compile(r"[\w@./-]*")
_REST_OF_PHRASE = re.compile(r"(?:[ \t]*+(?!(?<!\S)#)[^\s,}])*+")


class TypedWord(NamedTuple):
    start: int
    end: int
    """Both include the quotes."""
    typed: str
    """From after the opening quote up to the cursor."""
    quote: str = ""
    is_closed: bool = False


def token_at(source: Source, offset: int) -> TypedWord | None:
    """None inside a comment, and right after a closing quote."""
    text, first, last = source.text, source.line_start(offset), source.line_end(offset)
    if offset - first > _LONGEST_LINE:
        return None
    for lexeme in _LEXEME.finditer(text, first, last):
        start, end = lexeme.span()
        if start > offset:
            break
        if lexeme["comment"] and start < offset:
            return None
        if lexeme["word"] and offset <= end:
            return TypedWord(start, end, text[start:offset])
        if lexeme["quoted"] and offset <= end:
            is_closed = bool(lexeme["double"] or lexeme["single"])
            # In `["@a, "@b"]` the second quote is the next id's.
            if text.startswith("@", start + 1) and not _ID.fullmatch(text, start + 1, end - 1):
                is_closed = False
            if offset == start or (is_closed and offset == end):
                return None
            end = end if is_closed else skip(_REST_OF_WORD, text, offset)
            return TypedWord(start, end, text[start + 1 : offset], text[start], is_closed)
    return TypedWord(offset, offset, "")


def phrase_at(source: Source, offset: int) -> TypedWord | None:
    """The whole of a value without quotes that starts on its key's line."""
    text, first = source.text, source.line_start(offset)
    if (colon := text.rfind(": ", first, offset)) < 0:
        return None
    typed = text[colon + 2 : offset].lstrip()
    if not typed or typed[0] in "\"'[{&*!|>":
        return None
    return TypedWord(offset - len(typed), skip(_REST_OF_PHRASE, text, offset), typed)
