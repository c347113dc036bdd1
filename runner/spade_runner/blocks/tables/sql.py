"""SQL over one table called `t`, meaning what it means in Spade.

Spade runs an older Polars, whose arithmetic differs. The few constructs concerned are respelled, and all other text
reaches Polars as it was written: a transpiler would also respell functions, some into ones of another meaning.
"""

import re
from collections import deque
from itertools import islice
from typing import NamedTuple

import polars as pl

from spade_runner.blocks.errors import BlockError

# Respelling repeats operands, so that nested divisions double the text at each level.
_LONGEST_OPERAND = 20_000
_GAP = r"(?:\s|--[^\n]*|/\*.*?\*/)*"
_TOKEN = re.compile(
    rf"""(?:(?P<string>  '(?:[^']|'')*' )
          | (?P<name>    "(?:[^"]|"")*" | `[^`]*` | [^\W\d]\w* )
          | (?P<number>  (?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)? )
          | (?P<symbol>  ::|//|!?~~?\*?|\S )
         )(?P<gap> {_GAP} )""",
    re.VERBOSE | re.DOTALL,
)
_CLOSERS = {"(": ")", "[": "]", "CASE": "END"}
# Keywords that stand where an operand could. Any word after a whole operand is known by its place to be a keyword.
_LEADING_KEYWORDS = {"BETWEEN", "BY", "DISTINCT", "FROM", "ILIKE", "LIKE", "NOT", "SELECT", "WHEN"}
_AGGREGATE = re.compile(r"AVG|COUNT|FIRST|LAST|MAX|MEDIAN|MIN|SUM|QUANTILE_\w+|STD(D?EV)?(_SAMP)?|VAR(IANCE|_SAMP)?")
# A longer number would not survive as a float.
_SHORT_NUMBER = r"(?<![\w.])\d{1,15}(?:\.\d*)?(?!\d)"
_NUMBER_FOLLOWS = re.compile(rf"(?:[=<>!]+|(?:NOT )?(?:IN ?\(|BETWEEN))[-+ ]*{_SHORT_NUMBER}", re.IGNORECASE)
_NUMBER_PRECEDES = re.compile(rf"{_SHORT_NUMBER}(?:e0)? ?[=<>!]+ ?$")


def query(table: pl.LazyFrame, template: str, sql: str) -> pl.LazyFrame:
    """Runs `template` with the user's `sql` in place of its `{}`."""
    return _execute(table, template.format(_Respeller(table, sql).respell()))


def names_in(sql: str) -> set[str]:
    """Every word that may be a column."""
    return {token.text.strip().strip('"`') for token in _tokens(sql) if token.kind == "name"}


def _execute(table: pl.LazyFrame, statement: str) -> pl.LazyFrame:
    return pl.SQLContext(t=table, allow_file_reads=False, allow_file_writes=False).execute(statement, eager=False)


class _Token(NamedTuple):
    kind: str
    word: str
    """In upper case."""
    text: str
    """As written, with a space for whatever blanks and comments follow."""


_END = _Token("end", "", "")


def _tokens(sql: str) -> list[_Token]:
    sql = re.sub(rf"\A{_GAP}", "", sql, flags=re.DOTALL)
    return [
        _Token(kind, match[kind].upper(), match[kind] + (" " if match["gap"] else ""))
        for match in _TOKEN.finditer(sql)
        for kind in ("string", "name", "number", "symbol")
        if match[kind]
    ]


class _Respeller:
    """Finds just enough structure to know the operands of `/` and `%`. Polars judges the syntax."""

    def __init__(self, table: pl.LazyFrame, sql: str) -> None:
        self._table = table
        self._tokens = deque(_tokens(sql))
        self._has_subquery = any(token.word == "SELECT" for token in self._tokens)

    def respell(self) -> str:
        return ",".join(self._list(closer=""))

    @property
    def _next(self) -> _Token:
        return self._tokens[0] if self._tokens else _END

    def _take(self) -> str:
        return self._tokens.popleft().text if self._tokens else ""

    def _list(self, closer: str) -> list[str]:
        """What stands before `closer`, cut at its commas."""
        items = [""]
        while self._tokens:
            if self._starts_operand():
                items[-1] += self._comparable(self._product(), before=items[-1])
            if self._next.word == closer:
                break
            if self._next.word == ",":
                self._take()
                items.append("")
            else:
                items[-1] += self._take()
        return items

    def _starts_operand(self) -> bool:
        token = self._next
        return token.word in ("(", "[", "+", "-") if token.kind == "symbol" else token.word not in _LEADING_KEYWORDS

    def _comparable(self, operand: str, before: str) -> str:
        """Text that is compared with a number counts as one: Spade holds the code `01003` as 1003, and we as text."""
        after = "".join(token.text for token in islice(self._tokens, 6))
        is_compared = _NUMBER_FOLLOWS.match(after) or _NUMBER_PRECEDES.search(before[-40:])
        is_whole = not before.rstrip().endswith("|") and not after.startswith("|")
        if is_compared and is_whole and self._dtype(operand) == pl.String:
            return f"CAST({operand} AS DOUBLE) "
        return operand

    def _product(self) -> str:
        left = self._operand()
        while (operator := self._next.word) in ("*", "/", "//", "%"):
            spelling = self._take()
            right = self._operand() if self._starts_operand() else ""
            left = self._floored(left, operator, right) or f"{left}{spelling}{right}"
        return left

    def _operand(self) -> str:
        if self._next.word in ("+", "-"):
            return self._take() + self._operand()
        first = self._next
        text = self._atom()
        if first.kind == "name" and self._next.word == "(":
            text = self._call(first.word, text)
        while self._next.kind == "string" or self._next.word in ("(", "[", ".", "::", "FILTER", "OVER", "PRECISION"):
            text += self._take() + self._atom() if self._next.word in (".", "::") else self._atom()
        return text

    def _atom(self) -> str:
        token, text = self._next, self._take()
        if token.word in _CLOSERS:
            return text + ",".join(self._list(_CLOSERS[token.word])) + self._take()
        if token.kind == "number" and "." in token.word and "E" not in token.word:
            return f"{token.word}e0 "  # A float. Polars would make it a decimal, and round quotients to six places.
        return text

    def _call(self, function: str, name: str) -> str:
        opening, arguments, closing = self._take(), self._list(")"), self._take()
        call = f"{name}{opening}{','.join(arguments)}{closing}"
        if function == "ROUND":
            return self._rounded(call, *arguments[:2])
        if function in ("MOD", "DIV") and len(arguments) == 2:
            left, right = (f"({argument})" for argument in arguments)
            return self._floored(left, "%" if function == "MOD" else "//", right) or call
        if _AGGREGATE.fullmatch(function) and self._next.word not in ("FILTER", "OVER") and not self._has_subquery:
            return f"(SELECT {call} FROM t) "  # Spade lets `income > AVG(income)` compare each row with the whole.
        return call

    def _floored(self, left: str, operator: str, right: str) -> str | None:
        """Integer quotients round down, and remainders take the sign of the divisor."""
        if operator == "*":
            return None
        dtypes = [self._dtype(left), self._dtype(right)]
        inexact_below_zero = f"SIGN(({left}) % ({right})) * SIGN({right}) < 0"
        if operator == "%" and all(dtype.is_integer() or dtype.is_float() for dtype in dtypes):
            return f"(({left}) % ({right}) + CASE WHEN {inexact_below_zero} THEN {right} ELSE 0 END) "
        if all(dtype.is_integer() for dtype in dtypes):
            return f"(({left}) // ({right}) - CASE WHEN {inexact_below_zero} THEN 1 ELSE 0 END) "
        return None

    def _rounded(self, call: str, value: str, places: str = "0") -> str:
        """Halves round away from zero, and not to the even neighbour."""
        if not (places := places.strip()).isdecimal() or not self._dtype(value).is_float():
            return call
        nudged = f"ROUND(({value}) + SIGN({value}) * 0.25e-{places}, {places})"
        return f"CASE WHEN ABS({value}) * 1e{places} % 1 = 0.5e0 THEN {nudged} ELSE {call} END "

    def _dtype(self, operand: str) -> pl.DataType:
        if len(operand) > _LONGEST_OPERAND:
            raise BlockError("the expression nests too many divisions; compute it in steps with base.mutate")
        try:
            return _execute(self._table, f"SELECT {operand} FROM t").collect_schema().dtypes()[0]
        except (pl.exceptions.PolarsError, IndexError):
            return pl.Unknown()  # The whole query reports the fault, in the user's own spelling.
