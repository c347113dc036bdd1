"""SQL over one table called `t`, meaning what it means in Spade.

Spade runs an older Polars, whose arithmetic differs, and holds the code `01003` as a number where we hold it as text.
The few constructs concerned are rewritten, and all other text reaches Polars as it was written: a transpiler would
also rewrite functions, some into ones of another meaning.
"""

import re
from collections import deque
from itertools import islice

import polars as pl

from spade_blocks.args.sql import EQUALITIES, INEQUALITIES, NO_TOKEN, SqlExpression, SqlToken
from spade_blocks.args.sql_pitfalls import find_pitfalls
from spade_blocks.findings import ArgFix, BlockError, Finding, FindingCode, errors_at

# Rewriting repeats operands, so that nested divisions double the text at each level.
_LONGEST_OPERAND = 20_000
_CLOSERS = {"(": ")", "[": "]", "CASE": "END"}
# Keywords that stand where an operand could. Any word after a whole operand is known by its place to be a keyword.
_LEADING_KEYWORDS = {"BETWEEN", "BY", "DISTINCT", "FROM", "ILIKE", "LIKE", "NOT", "SELECT", "WHEN"}
_AGGREGATE = re.compile(r"AVG|COUNT|FIRST|LAST|MAX|MEDIAN|MIN|SUM|QUANTILE_\w+|STD(D?EV)?(_SAMP)?|VAR(IANCE|_SAMP)?")
_ON_NUMBERS = {
    "ABS",
    "AVG",
    "CEIL",
    "DIV",
    "EXP",
    "FLOOR",
    "LN",
    "LOG10",
    "MOD",
    "POW",
    "POWER",
    "ROUND",
    "SQRT",
    "SUM",
}
_NARROW_INTEGERS = (pl.Int8, pl.Int16, pl.Int32, pl.UInt8, pl.UInt16, pl.UInt32)
_INTEGER_LITERAL = re.compile(r"[-+ ]*\d+ ?")
# A longer number would not survive as a float.
_SHORT_NUMBER = r"(?<![\w.])\d{1,15}(?:\.\d*)?(?!\d)"
_NUMBER_FOLLOWS = re.compile(rf"(?:[=<>!]+|(?:NOT )?(?:IN ?\(|BETWEEN))[-+ ]*{_SHORT_NUMBER}", re.IGNORECASE)
_NUMBER_PRECEDES = re.compile(rf"{_SHORT_NUMBER}(?:e0)? ?[=<>!]+ ?$")


def query(table: pl.LazyFrame, template: str, sql: SqlExpression) -> tuple[pl.LazyFrame, list[Finding]]:
    """Runs `template` with the user's `sql` in place of its `{}`. Returns the result and the warnings."""
    rewriter = _SqlRewriter(table, sql)
    with errors_at(sql.text.location):
        try:
            rewritten = rewriter.rewrite()
        except RecursionError:
            raise BlockError("invalid-sql", "the expression nests too deeply; compute it in steps") from None
    warnings = [*rewriter.warnings.values(), *find_pitfalls(sql, table.collect_schema())]
    return _execute(table, template.format(rewritten)), [each.about(f"in `{sql.text.strip()}`, ") for each in warnings]


def _execute(table: pl.LazyFrame, statement: str) -> pl.LazyFrame:
    return pl.SQLContext(t=table, allow_file_reads=False, allow_file_writes=False).execute(statement, eager=False)


class _SqlRewriter:
    """Finds just enough structure to know the operands of arithmetic. Polars judges the syntax."""

    def __init__(self, table: pl.LazyFrame, sql: SqlExpression) -> None:
        self._table = table
        self._sql = sql
        self._tokens = deque(sql.tokens)
        self.warnings: dict[FindingCode, Finding] = {}
        """The first of each kind."""
        self._has_subquery = any(token.word == "SELECT" for token in self._tokens)

    def rewrite(self) -> str:
        return ",".join(self._list(closer=""))

    @property
    def _next(self) -> SqlToken:
        return self._tokens[0] if self._tokens else NO_TOKEN

    def _take(self) -> str:
        return self._tokens.popleft().text if self._tokens else ""

    def _warn(self, code: FindingCode, message: str, token: SqlToken, *fixes: ArgFix) -> None:
        self.warnings.setdefault(code, Finding(code, message, token.location, fixes=fixes))

    def _fix(self, first: SqlToken, text: str, last: SqlToken | None = None) -> ArgFix:
        return self._sql.text.part(first.start, (last or first).end).fix(f"Change to `{text}`", text)

    def _list(self, closer: str) -> list[str]:
        """What stands before `closer`, cut at its commas."""
        items, operator = [""], NO_TOKEN
        while self._tokens:
            if self._starts_operand():
                first, operand = self._next, self._sum()
                self._check_comparison(operator, first, operand)
                items[-1] += self._comparable(operand, before=items[-1])
            if self._next.word == closer:
                break
            if (operator := self._next).word == ",":
                self._take()
                items.append("")
            else:
                items[-1] += self._take()
        return items

    def _starts_operand(self) -> bool:
        token = self._next
        return token.word in ("(", "[", "+", "-") if token.kind == "symbol" else token.word not in _LEADING_KEYWORDS

    def _check_comparison(self, operator: SqlToken, first: SqlToken, operand: str) -> None:
        """Catches valid SQL that does not do what it seems to. `first` follows `operator`, and begins `operand`."""
        if operator.word in INEQUALITIES and self._next.word in INEQUALITIES:
            message = "SQL cannot chain comparisons; write 0 < x < 9 as 0 < x AND x < 9"
            middle = self._sql.text[first.start : self._next.start].strip()
            fix = self._fix(self._next, f"{self._gap_before(self._next)}AND {middle} {self._next.word}")
            raise BlockError("invalid-sql", message, self._next.location, fixes=(fix,))
        if operator.word in EQUALITIES and operand.strip().upper() == "NULL":
            meant = self._gap_before(operator) + ("IS NULL" if operator.word[0] == "=" else "IS NOT NULL")
            message = f"{operator.word} NULL is never true; write IS NULL or IS NOT NULL"
            self._warn("null-comparison", message, operator, self._fix(operator, meant, first))

    def _gap_before(self, token: SqlToken) -> str:
        return "" if self._sql.text[token.start - 1].isspace() else " "

    def _comparable(self, operand: str, before: str) -> str:
        """Text that is compared with a number counts as one."""
        after = "".join(token.text for token in islice(self._tokens, 6))
        is_compared = _NUMBER_FOLLOWS.match(after) or _NUMBER_PRECEDES.search(before[-40:])
        is_whole = not before.rstrip().endswith("|") and not after.startswith("|")
        if is_compared and is_whole and self._dtype(operand) == pl.String:
            return f"CAST({operand} AS DOUBLE) "
        return operand

    def _sum(self) -> str:
        signs, terms = [""], [self._product()]
        first_sign = self._next
        while self._next.word in ("+", "-"):
            signs.append(self._take())
            terms.append(self._product() if self._starts_operand() else "")
        if len(terms) == 1:
            return terms[0]
        if "-" not in "".join(signs) and all(self._dtype(term) == pl.String for term in terms):
            message = "+ joins texts; write || if that is meant, or CAST them AS DOUBLE to add them"
            self._warn("text-addition", message, first_sign, self._fix(first_sign, "||"))
        else:
            terms = self._numbers(*terms)
        return "".join(sign + term for sign, term in zip(signs, terms, strict=True))

    def _product(self) -> str:
        is_in_floor = self._sql.at(len(self._sql.tokens) - len(self._tokens) - 2).word == "FLOOR"
        left = self._operand()
        while (operator := self._next).word in ("*", "/", "//", "%"):
            spelling = self._take()
            left, right = self._numbers(left, self._operand() if self._starts_operand() else "")
            floored = self._floored(left, operator.word, right)
            if floored and operator.word == "/" and not (is_in_floor and self._next.word == ")"):
                message = "/ on two integers rounds down; write a * 1.0 / b for a fraction, or else DIV(a, b)"
                self._warn("integer-division", message, operator, self._fix(operator, "* 1.0 /"))
            left = floored or f"{left}{spelling}{right}"
        return left

    def _operand(self) -> str:
        if self._next.word in ("+", "-"):
            return self._take() + self._numbers(self._operand())[0]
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
        if function in _ON_NUMBERS or (
            function in ("COALESCE", "IFNULL") and any(self._dtype(argument).is_numeric() for argument in arguments)
        ):
            arguments = self._numbers(*arguments)
        if function in ("POW", "POWER") and self._dtype(arguments[0]).is_integer():
            arguments[0] = f"CAST({arguments[0]} AS DOUBLE) "  # In integers, POW(2, 90) is 0.
        call = f"{name}{opening}{','.join(arguments)}{closing}"
        if function == "ROUND":
            return self._rounded(call, *arguments[:2])
        if function in ("MOD", "DIV") and len(arguments) == 2:
            left, right = (f"({argument})" for argument in arguments)
            return self._floored(left, "%" if function == "MOD" else "//", right) or call
        if _AGGREGATE.fullmatch(function) and self._next.word not in ("FILTER", "OVER") and not self._has_subquery:
            return f"(SELECT {call} FROM t) "  # Spade lets `income > AVG(income)` compare each row with the whole.
        return call

    def _numbers(self, *operands: str) -> list[str]:
        """Prepares operands for arithmetic, unless one is something else, such as a date."""
        dtypes = [self._dtype(operand) for operand in operands]
        if not all(dtype.is_numeric() or dtype == pl.String for dtype in dtypes):
            return list(operands)
        if len(operands) > 1 and all(map(_INTEGER_LITERAL.fullmatch, operands)):
            return [f"CAST({operands[0]} AS BIGINT) ", *operands[1:]]  # Literals alone are computed in 32 bits.
        return list(map(self._number, operands, dtypes))

    def _number(self, operand: str, dtype: pl.DataType) -> str:
        if dtype == pl.String:
            are_whole = self._select(operand).select(pl.first().str.contains("^-?[0-9]+$").all()).collect().item()
            return f"CAST({operand} AS {'BIGINT' if are_whole else 'DOUBLE'}) "
        # Counts are UInt32, in which 1 - 2 is 4294967295. Literals stay, since some places take nothing else.
        if dtype in _NARROW_INTEGERS and not _INTEGER_LITERAL.fullmatch(operand):
            return f"CAST({operand} AS BIGINT) "
        return operand

    def _floored(self, left: str, operator: str, right: str) -> str | None:
        """Integer quotients round down, and remainders take the sign of the divisor."""
        if operator == "*":
            return None
        if len(left + right) > _LONGEST_OPERAND:
            message = "the expression nests too many divisions; compute it in steps with base.mutate"
            raise BlockError("invalid-sql", message)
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

    def _select(self, operand: str) -> pl.LazyFrame:
        return _execute(self._table, f"SELECT ({operand}) FROM t")

    def _dtype(self, operand: str) -> pl.DataType:
        try:
            return self._select(operand).collect_schema().dtypes()[0]
        except (pl.exceptions.PolarsError, IndexError):
            return pl.Unknown()  # The whole query reports the fault, in the user's own spelling.
