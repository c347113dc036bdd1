"""SQL cut into tokens, from which its text can be put together again."""

import re
from typing import NamedTuple

_GAP = r"(?:\s|--[^\n]*|/\*.*?\*/)*"
_TOKEN = re.compile(
    rf"""(?:(?P<string>  '(?:[^']|'')*' )
          | (?P<name>    "(?:[^"]|"")*" | `[^`]*` | [^\W\d]\w* )
          | (?P<number>  (?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)? )
          | (?P<symbol>  ::|//|\|\||<=>|<>|[<>!=]=|!?~~?\*?|\S )
         )(?P<gap> {_GAP} )""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    kind: str
    word: str
    """In upper case."""
    text: str
    """As written, with a space for whatever blanks and comments follow."""


END = Token("end", "", "")


def tokenize(sql: str) -> list[Token]:
    sql = re.sub(rf"\A{_GAP}", "", sql, flags=re.DOTALL)
    return [
        Token(kind, match[kind].upper(), match[kind] + (" " if match["gap"] else ""))
        for match in _TOKEN.finditer(sql)
        for kind in ("string", "name", "number", "symbol")
        if match[kind]
    ]


def names_in(sql: str) -> set[str]:
    """Every word that may be a column."""
    return {token.text.strip().strip('"`') for token in tokenize(sql) if token.kind == "name"}
