"""Finds valid SQL that does not mean what it seems to, from its tokens and the names of the table's columns."""

import re
from collections.abc import Collection, Iterator

from spade_blocks.args.sql import EQUALITIES, INEQUALITIES, SqlExpression, sql_name, sql_text
from spade_blocks.args.sql_comparisons import BEFORE_A_COMPARISON, compared_at
from spade_blocks.findings import Finding
from spade_blocks.wording import quoted

_COMPARISONS = EQUALITIES | INEQUALITIES
_DATE = re.compile(r"[12]\d{3}-[01]\d-[0-3]\d(?![\d.])")
_OTHER_LANGUAGES = {"||": "OR", "|": "OR", "&": "AND"}


def find_pitfalls(sql: SqlExpression, columns: Collection[str]) -> Iterator[Finding]:
    for index, token in enumerate(sql.tokens):
        if token.kind == "number" and _DATE.match(sql.text, token.start):
            yield _bare_date(sql, index)
        elif token.kind in ("string", "number") and token.value in columns and _is_meant_as_column(sql, index):
            yield _column_as_constant(sql, index)
        elif token.word in _OTHER_LANGUAGES and _joins_comparisons(sql, index):
            yield _bitwise_operator(sql, index)
        elif token.word == "NULL" and sql.at(index - 1).word in ("(", ",") and (found := compared_at(sql, index)):
            effect = "no row is ever NOT IN a list that holds NULL" if found.is_negated else "IN never finds a NULL"
            yield Finding("null-comparison", f"{effect}; test for it apart, with IS NULL", token.location)
        elif token.kind == "string" and (function := _case_function_before(sql, index)):
            yield from _wrong_case(sql, index, function)


def _bare_date(sql: SqlExpression, index: int) -> Finding:
    written = sql.source(index, index + 4)
    fix = written.fix(f"Change to `{sql_text(written)}`", sql_text(written))
    message = f"{written} is a subtraction; a date needs single quotes"
    return Finding("wrong-quotes", message, written.location, fixes=(fix,))


def _is_meant_as_column(sql: SqlExpression, index: int) -> bool:
    """Nobody compares two constants, or computes with nothing but constants that are all names of columns."""
    token, following, operand = sql.tokens[index], sql.at(index + 1).word, index + 2
    if token.kind == "number" and len(token.value) < 4:
        return False  # Years and codes name columns, and 2 or 100 may do so by chance.
    if not sql.columns and len(sql.tokens) > 1:
        return "COLUMNS" not in sql.calls.values()
    operand += following == "IN"
    is_compared = following in {*_COMPARISONS, "IN", "LIKE", "BETWEEN"} and sql.at(operand).kind in ("string", "number")
    return sql.at(index - 1).word in BEFORE_A_COMPARISON and (is_compared or following == "IS")


def _column_as_constant(sql: SqlExpression, index: int) -> Finding:
    token, written = sql.tokens[index], sql.source(index)
    name, kind = sql_name(token.value), "text" if token.kind == "string" else "a number"
    message = f"{written} is {kind} here, and not the column {quoted(token.value)}; write {name}"
    return Finding("wrong-quotes", message, written.location, fixes=(written.fix(f"Change to `{name}`", name),))


def _joins_comparisons(sql: SqlExpression, index: int) -> bool:
    """As in `a = 1 || b = 2`."""
    return (
        sql.at(index - 2).word in _COMPARISONS and index + 1 in sql.columns and sql.at(index + 2).word in _COMPARISONS
    )


def _bitwise_operator(sql: SqlExpression, index: int) -> Finding:
    token, meant = sql.tokens[index], _OTHER_LANGUAGES[sql.tokens[index].word]
    with_gaps = sql.text.part(sql.tokens[index - 1].end, sql.tokens[index + 1].start)
    message = (
        f"in SQL, {token.word} joins {'texts' if token.word == '||' else 'bits'} and not conditions; write {meant}"
    )
    return Finding("invalid-sql", message, token.location, fixes=(with_gaps.fix(f"Change to `{meant}`", f" {meant} "),))


def _case_function_before(sql: SqlExpression, index: int) -> str | None:
    """For the text in `LOWER(state) = 'ME'`."""
    before, function, opening, _, closing, operator = (sql.at(at).word for at in range(index - 6, index))
    is_call = function in ("LOWER", "UPPER") and (opening, closing) == ("(", ")") and before in BEFORE_A_COMPARISON
    return function if is_call and operator in {*EQUALITIES, "LIKE"} else None


def _wrong_case(sql: SqlExpression, index: int, function: str) -> Iterator[Finding]:
    text = sql.tokens[index].value
    if (meant := text.lower() if function == "LOWER" else text.upper()) != text:
        fix = sql.source(index).fix(f"Change to `{sql_text(meant)}`", sql_text(meant))
        message = f"{function} never gives {sql_text(text)}; did you mean {sql_text(meant)}?"
        yield Finding("unknown-value", message, sql.tokens[index].location, fixes=(fix,))
