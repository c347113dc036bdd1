"""Where an SQL expression compares a column with a text, relies on a column's order, or adds columns up."""

from collections.abc import Iterator
from typing import NamedTuple

from spade_blocks.args.sql import EQUALITIES, INEQUALITIES, SqlExpression

# What can stand next to a comparison without being a part of either side.
BEFORE_A_COMPARISON = {"", "(", ",", "AND", "OR", "NOT", "WHEN", "THEN", "ELSE", "WHERE"}
_AFTER = {"", ")", ",", ";", "AND", "OR", "THEN", "ELSE", "WHEN", "END", "ORDER", "LIMIT"}


class Comparison(NamedTuple):
    column: int
    operand: int
    """Both are indices of tokens."""
    is_negated: bool


def equalities(sql: SqlExpression) -> Iterator[Comparison]:
    """Of a bare column with a single token, by `=`, `!=` or `IN`, either way round."""
    for operand in range(len(sql.tokens)):
        if sql.at(operand + 1).word in _AFTER and (found := compared_at(sql, operand)):
            yield found
        operator, column = sql.at(operand + 1).word, operand + 2
        is_bare = sql.at(operand - 1).word in BEFORE_A_COMPARISON and sql.at(column + 1).word in _AFTER
        if operator in EQUALITIES and column in sql.columns and is_bare:
            yield Comparison(column, operand, operator[0] != "=")


def compared_at(sql: SqlExpression, operand: int) -> Comparison | None:
    """The column to the left that an operand at this index, which need not be typed yet, is compared with."""
    at = operand - 1
    while sql.at(at).word == "," and sql.at(at - 1).kind != "symbol":
        at -= 2
    if sql.at(at).word == "(" and sql.at(at - 1).word == "IN":
        is_negated = sql.at(at - 2).word == "NOT"
        column = at - 2 - is_negated
    elif at == operand - 1 and sql.at(at).word in EQUALITIES:
        column, is_negated = at - 1, sql.at(at).word[0] != "="
    else:
        return None
    if column not in sql.columns or sql.at(column - 1).word not in BEFORE_A_COMPARISON:
        return None
    return Comparison(column, operand, is_negated)


def ordered_columns(sql: SqlExpression) -> Iterator[int]:
    """The bare columns in MIN, MAX and ORDER BY, and those that `<` or BETWEEN holds against a text."""
    is_ordering = False
    for index, token in enumerate(sql.tokens):
        previous, following = sql.at(index - 1).word, sql.at(index + 1).word
        is_ordering = (is_ordering and token.word not in ("(", ")")) or (previous, token.word) == ("ORDER", "BY")
        if index in sql.columns and (
            (sql.at(index - 2).word in ("MIN", "MAX") and (previous, following) == ("(", ")"))
            or (is_ordering and previous in ("BY", ",") and following in {*_AFTER, "ASC", "DESC", "NULLS"})
            or (
                previous in BEFORE_A_COMPARISON
                and following in {*INEQUALITIES, "BETWEEN"}
                and sql.at(index + 2).kind == "string"
            )
        ):
            yield index


def column_sums(sql: SqlExpression) -> Iterator[range]:
    """The columns of each `a + b + c` that is a whole formula, or all that a pair of brackets holds."""
    for first in sql.columns:
        last = first
        while sql.at(last + 1).word == "+" and last + 2 in sql.columns:
            last += 2
        if last > first and sql.at(first - 1).word in ("", "(") and sql.at(last + 1).word in ("", ")"):
            yield range(first, last + 1, 2)
