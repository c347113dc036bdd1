"""An SQL expression as tokens, from which its text can be put together again. Any text tokenizes, half-typed too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from spade_blocks.args.sql_functions import SQL_FUNCTIONS
from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgLocation

_GAP = r"(?:\s|--[^\n]*|/\*.*?\*/)*"
_LEADING_GAP = re.compile(_GAP, re.DOTALL)
_BARE_NAME = r"[^\W\d]\w*"
_TOKEN = re.compile(
    rf"""(?:(?P<string>  '(?:[^']|'')*' )
          | (?P<name>    "(?:[^"]|"")*" | `[^`]*` | {_BARE_NAME} )
          | (?P<number>  (?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)? )
          | (?P<symbol>  ::|//|\|\||<=>|<>|[<>!=]=|!?~~?\*?|\S )
         )(?P<gap> {_GAP} )""",
    re.VERBOSE | re.DOTALL,
)
EQUALITIES = frozenset({"=", "==", "!=", "<>"})
INEQUALITIES = frozenset({"<", "<=", ">", ">="})

_CONSTANTS = {"NULL", "TRUE", "FALSE", "CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "USER"}
_PREFIXES = {"NOT", "CASE", "WHEN", "SELECT", "DISTINCT", "WHERE", "INTERVAL"}
# Most keywords are good names for a column too, and are keywords only after one of these words.
_KEYWORDS_AFTER = {
    "NOT": {"BETWEEN", "ILIKE", "IN", "LIKE", "REGEXP", "RLIKE"},
    "DISTINCT": {"FROM"},
    "*": {"FROM"},
    **{word: {"BY"} for word in ("GROUP", "ORDER", "PARTITION")},
}
_SUFFIXES = {"END", "ASC", "DESC", "PRECISION", "ISNULL", "NOTNULL"}
_RESERVED = {
    *_CONSTANTS,
    *_PREFIXES,
    *("AND", "OR", "IN", "IS", "AS", "FROM", "THEN", "ELSE", "END", "LIKE", "BETWEEN", "ALL", "ANY", "SOME", "EXISTS"),
    *("CURRENT_CATALOG", "CURRENT_USER", "SESSION_USER", "LOCALTIMESTAMP", "RETURNING", "STRUCT", "TRIM"),
}
_SEES_OTHER_ROWS = {"SELECT", "OVER", "LIMIT", "OFFSET", "FETCH", "GROUP", "QUALIFY"}


class SqlToken(NamedTuple):
    kind: str
    word: str
    """In upper case."""
    text: str
    """As written, with a space for whatever blanks and comments follow."""
    location: ArgLocation | None = None
    start: int = 0
    end: int = 0
    """Both in the expression."""

    @property
    def value(self) -> str:
        """A name or a string without its quotes."""
        written = self.text.removesuffix(" ")
        is_quoted = self.kind in ("name", "string") and written[0] in "'\"`"
        return written[1:-1].replace(written[0] * 2, written[0]) if is_quoted else written


NO_TOKEN = SqlToken("end", "", "")


@dataclass(frozen=True)
class SqlExpression:
    text: ArgText
    tokens: list[SqlToken]

    def at(self, index: int) -> SqlToken:
        return self.tokens[index] if 0 <= index < len(self.tokens) else NO_TOKEN

    def source(self, first: int, last: int | None = None) -> ArgText:
        """The text of a token, or of all up to and including `last`."""
        return self.text.part(self.tokens[first].start, self.tokens[first if last is None else last].end)

    @cached_property
    def columns(self) -> dict[int, str]:
        """The tokens that name a column, by index."""
        operands = (index for index, is_operand in enumerate(self._operand_places[:-1]) if is_operand)
        return {index: self.tokens[index].value for index in operands if self._names_column(index)}

    @property
    def calls(self) -> dict[int, str]:
        """The tokens that name a function, by index."""
        return {
            index: token.word
            for index, token in enumerate(self.tokens)
            if token.kind == "name" and self._operand_places[index] and self.at(index + 1).word == "("
            if not self._is_keyword(index) and self.at(index - 1).word not in ("AS", "::")
        }

    @property
    def awaits_operand(self) -> bool:
        """Whether a column, a value or a call could come next."""
        return self._operand_places[-1] and self.at(len(self.tokens) - 1).word not in ("AS", "::", "IS")

    @property
    def is_row_wise(self) -> bool:
        """Whether a row's value surely depends on that row alone."""
        return _SEES_OTHER_ROWS.isdisjoint(token.word for token in self.tokens) and all(
            name in SQL_FUNCTIONS and SQL_FUNCTIONS[name].kind == "scalar" for name in self.calls.values()
        )

    @property
    def is_random(self) -> bool:
        return any(name in SQL_FUNCTIONS and SQL_FUNCTIONS[name].kind == "random" for name in self.calls.values())

    @cached_property
    def _operand_places(self) -> list[bool]:
        """For each token and for the end, whether an operand belongs there, and not an operator."""
        return [True, *self._operand_places_after_each()]

    @cached_property
    def _table_names(self) -> set[str]:
        """`t`, and the `q` of `FROM t q` or `JOIN t AS q`."""
        ends = (at + 2 for at, each in enumerate(self.tokens) if each.word in ("FROM", "JOIN"))
        aliases = (self.at(at + (self.at(at).word == "AS")) for at in ends if self.at(at - 1).value == "t")
        return {"t", *(each.value for each in aliases if each.kind == "name")}

    def _operand_places_after_each(self) -> Iterator[bool]:
        is_operand = True
        for index, token in enumerate(self.tokens):
            if token.kind == "name":
                is_operand = self._is_keyword(index) if is_operand else token.word not in _SUFFIXES
            else:
                is_operand = token.kind == "symbol" and token.word not in (")", "]")
            yield is_operand

    def _is_keyword(self, index: int) -> bool:
        word, previous = self.tokens[index].word, self.at(index - 1).word
        return word in _PREFIXES or word in _KEYWORDS_AFTER.get(previous, ()) or self.at(index + 1).word == "BY"

    def _names_column(self, index: int) -> bool:
        token, previous, following = self.tokens[index], self.at(index - 1).word, self.at(index + 1)
        if token.kind != "name" or token.word in _CONSTANTS or self._is_keyword(index):
            return False
        if following.word == "(" or following.kind == "string" or previous in ("AS", "::", "NULLS"):
            return False
        if previous == ".":
            return self.at(index - 2).value in self._table_names
        if token.value in self._table_names:
            return following.word != "." and previous != "FROM"
        return (self.at(index - 2).word, previous) != ("EXTRACT", "(")


def parse_sql(text: ArgText) -> SqlExpression:
    start = gap.end() if (gap := _LEADING_GAP.match(text)) else 0
    tokens = [
        SqlToken(kind, match[kind].upper(), match[kind] + " " * bool(match["gap"]), text.part(*span).location, *span)
        for match in _TOKEN.finditer(text, start)
        for kind in ("string", "name", "number", "symbol")
        if match[kind] and (span := match.span(kind))
    ]
    return SqlExpression(text, tokens)


def sql_name(name: str) -> str:
    """A column as SQL must spell it."""
    is_bare = re.fullmatch(_BARE_NAME, name) and name.upper() not in _RESERVED
    return name if is_bare else '"' + name.replace('"', '""') + '"'


def sql_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
