"""An SQL expression as tokens, from which its text can be put together again. Any text tokenizes, half-typed too."""

import re
from typing import NamedTuple

from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgLocation

_GAP = r"(?:\s|--[^\n]*|/\*.*?\*/)*"
_LEADING_GAP = re.compile(_GAP, re.DOTALL)
_TOKEN = re.compile(
    rf"""(?:(?P<string>  '(?:[^']|'')*' )
          | (?P<name>    "(?:[^"]|"")*" | `[^`]*` | [^\W\d]\w* )
          | (?P<number>  (?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)? )
          | (?P<symbol>  ::|//|\|\||<=>|<>|[<>!=]=|!?~~?\*?|\S )
         )(?P<gap> {_GAP} )""",
    re.VERBOSE | re.DOTALL,
)


class SqlToken(NamedTuple):
    kind: str
    word: str
    """In upper case."""
    text: str
    """As written, with a space for whatever blanks and comments follow."""
    location: ArgLocation | None


class SqlExpression(NamedTuple):
    text: ArgText
    tokens: list[SqlToken]

    @property
    def names(self) -> dict[str, ArgLocation | None]:
        """Every word that may be a column, and where it first stands."""
        names = (token for token in reversed(self.tokens) if token.kind == "name")
        return {token.text.strip().strip('"`'): token.location for token in names}


def parse_sql(text: ArgText) -> SqlExpression:
    start = gap.end() if (gap := _LEADING_GAP.match(text)) else 0
    tokens = [
        SqlToken(
            kind, match[kind].upper(), match[kind] + " " * bool(match["gap"]), text.part(*match.span(kind)).location
        )
        for match in _TOKEN.finditer(text, start)
        for kind in ("string", "name", "number", "symbol")
        if match[kind]
    ]
    return SqlExpression(text, tokens)
