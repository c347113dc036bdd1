"""Finds where SQL stops making sense to Polars' parser, and what would mend it."""

import re
from collections.abc import Iterator

import polars as pl

from spade_blocks.args.sql import SqlExpression, sql_text
from spade_blocks.findings import ArgFix, Finding
from spade_blocks.wording import quoted

_SYNTAX_ERROR = re.compile(r"sql parser error|at Line: \d|one \(and only one\) statement|operator `(&&|!)` is not")
_POSITION = re.compile(r"at Line: (\d+), Column: (\d+)")
_EXPECTED = re.compile(r"Expected: (.{1,20}), found")
_UNQUOTED_WORDS = re.compile(r"=\s*([^\W\d]\w*(?: (?!(?:AND|OR|THEN|ORDER|LIMIT)\b)\w+)+)", re.IGNORECASE)
# Each keeps quoted text as it is.
_SLIPS = [
    (re.compile(rf"""'[^']*'|"[^"]*"|(?P<slip>{pattern})""", re.IGNORECASE), replacement, title)
    for pattern, replacement, title in (
        ("=>", ">=", "Change to `>=`"),
        ("=<", "<=", "Change to `<=`"),
        ("===", "=", "Change to `=`"),
        (r"\s*&&\s*", " AND ", "Change to `AND`"),
        (r"!(?![=~])", "NOT ", "Change to `NOT`"),
        ("%in%", "IN", "Change to `IN`"),
        ("[\u2018\u2019\u201c\u201d]", "'", "Use straight quotes"),
        (r"^\s*WHERE\s+", "", "Remove `WHERE`"),
        (r"^\s*SELECT\s+\*\s+FROM\s+\w+\s+WHERE\s+", "", "Keep only the condition"),
        (r"(?<=\d),(?=\d{3}\b)", "", "Remove the comma"),
        (r"(?<=\d),(?=\d{1,2}\b)", ".", "Use a decimal point"),
        (r"\bIS(?=\s*['\d])", "=", "Change to `=`"),
    )
]


def syntax_finding(sql: SqlExpression, error: Exception) -> Finding | None:
    """None if the error is of another kind."""
    if not _SYNTAX_ERROR.search(str(error)):
        return None
    # The position in `error` is one in the rewritten statement, which the user never sees.
    complaint, whole = _complaint(sql.text) or str(error), sql.text.trimmed()
    fixes = tuple(_fixes(sql))[:1]
    if not sql.tokens:
        return Finding("invalid-sql", "there is nothing here but a comment", whole.location)
    index = _token_at(sql, complaint)
    expected = found[1] if (found := _EXPECTED.search(complaint)) else ""
    advice = f"; it needs {expected} here" if expected not in ("", "end of statement") else ""
    if index is None and "found: EOF" in complaint:
        at_fault, message = sql.source(len(sql.tokens) - 1), f"the SQL ends too soon{advice}"
    elif index is None:
        at_fault, message = whole, complaint.partition("\n")[0].partition(" at Line: ")[0]
    elif sql.tokens[index].word in ("'", '"', "`"):
        at_fault, message = sql.source(index, len(sql.tokens) - 1), "this quote is never closed"
    else:
        at_fault = sql.source(index)
        message = f"SQL does not expect {quoted(at_fault)}{advice or ' here'}"
    if fixes and fixes[0].location.span and len(set(fixes[0].location.span)) > 1:
        message = f"this is not valid SQL; {fixes[0].title[0].lower()}{fixes[0].title[1:]}"
        return Finding("invalid-sql", message, fixes[0].location, fixes=fixes)
    return Finding("invalid-sql", message, at_fault.location, fixes=fixes)


def _complaint(text: str) -> str | None:
    """Of the parser alone. A condition may end in ORDER BY, and any other expression is as good as a condition."""
    try:
        pl.SQLContext(t=pl.LazyFrame(), allow_file_reads=False, allow_file_writes=False).execute(
            f"SELECT * FROM t WHERE\n{text}", eager=False
        )
    except pl.exceptions.PolarsError as error:
        return str(error) if _SYNTAX_ERROR.search(str(error)) else None
    return None


def _token_at(sql: SqlExpression, complaint: str) -> int | None:
    lines = sql.text.split("\n")
    if not (position := _POSITION.search(complaint)) or not 2 <= int(position[1]) <= len(lines) + 1:
        return None
    offset = sum(len(line) + 1 for line in lines[: int(position[1]) - 2]) + int(position[2]) - 1
    return next((index for index, token in enumerate(sql.tokens) if offset < token.end), None)


def _fixes(sql: SqlExpression) -> Iterator[ArgFix]:
    text, end = sql.text, len(sql.text.rstrip())
    for pattern, replacement, title in _SLIPS:
        if slips := [match.span() for match in pattern.finditer(text) if match["slip"]]:
            changed = str(text)
            for first, last in reversed(slips):
                changed = changed[:first] + replacement + changed[last:]
            if not _complaint(changed):
                first, last = slips[0][0], slips[-1][1]
                yield text.part(first, last).fix(title, changed[first : len(changed) - (len(text) - last)])
    for words in _UNQUOTED_WORDS.finditer(text):
        if not _complaint(text[: words.start(1)] + sql_text(words[1]) + text[words.end(1) :]):
            yield text.part(*words.span(1)).fix("Put the text in single quotes", sql_text(words[1]))
    for missing in ("'", ")", '"', " END"):
        if not _complaint(text[:end] + missing):
            yield text.part(end, end).fix(f"Add the missing `{missing.strip()}`", missing)
