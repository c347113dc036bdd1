"""Turns what Polars raises for an SQL expression into a finding on the characters at fault, with its fixes."""

import re
from collections.abc import Iterator

import polars as pl

from spade_blocks.args.sql import INEQUALITIES, SqlExpression, parse_sql, sql_name, sql_text
from spade_blocks.args.sql_comparisons import compared_at
from spade_blocks.args.sql_functions import OTHER_SPELLINGS, SQL_FUNCTIONS, SQL_TYPES
from spade_blocks.args.sql_pitfalls import find_pitfalls
from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgFix, BlockError, Finding, FindingCode
from spade_blocks.tables.sql_rewriter import query
from spade_blocks.tables.sql_syntax import syntax_finding
from spade_blocks.wording import cause_of, listed, nearest, quoted

_NOT_SQL = (pl.exceptions.SQLSyntaxError, pl.exceptions.SQLInterfaceError)
_UNKNOWN_FUNCTION = re.compile(r"unsupported function '(.*)'")
_WHATEVER_THE_TYPES = re.compile(r"expects .* argument|not currently supported|does not support|relation .* not found")
_NOT_A_CONDITION = re.compile(r"filter predicate must be of type|from Utf8View to Boolean")
_BEFORE_TEXT = {"=", "!=", "<>", "LIKE", "ILIKE", "THEN", "ELSE", "||", ","}
_NUMBER_AS_TEXT = re.compile(r"compare string with numeric|values in List\(String\)|expected `?String")
_MISMATCH = re.compile(r"cannot compare|not supported|not allowed|invalid series dtype")
# Polars counts within whichever batch failed first, and its hints are for Python.
_OF_THE_ENGINE = re.compile(r"(?s) for \d+ out of \d+ values| \([a-z]\d+\)|\s*Hint: .*| \(create native python.*")
_NOT_A_NUMBER = re.compile(r'from `str` to `([fiu])\d+` failed in column .*?: \[(".*?")(?:, ["…]|\]$)')
_UNKNOWN_TYPE = re.compile(r"datatype `(\w+)` is not")
_FAILING_PITFALLS = ("wrong-quotes", "invalid-sql")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_CLAUSE_ENDS = {"AND", "OR", "CASE", "WHEN", "THEN", "ELSE", "END", ",", "ORDER", "BY", "LIMIT", "SELECT", "WHERE"}
_MOST_TOKENS = 500
_MOST_PARTS = 50


def explain_sql_error(subject: str, table: pl.LazyFrame, sql: SqlExpression, error: Exception) -> BlockError:
    finding = _unquoted_name(table, sql) or syntax_finding(sql, error) or _finding(table, sql, error)
    return BlockError.of(finding.about(subject))


def check_sql(sql: SqlExpression, template: str, is_condition: bool = False) -> list[Finding]:
    """Raises for the faults, and returns the warnings, that hold whatever the table is."""
    table = pl.LazyFrame(schema=dict.fromkeys(sql.columns.values(), pl.Null))
    try:
        frame, warnings = query(table, template, sql)
        frame.collect_schema()
    except pl.exceptions.PolarsError as error:
        if finding := syntax_finding(sql, error):
            raise BlockError.of(finding) from error
        if isinstance(error, _NOT_SQL) and (
            _UNKNOWN_FUNCTION.search(str(error)) or _WHATEVER_THE_TYPES.search(str(error))
        ):
            raise BlockError.of(_finding(table, sql, error)) from error
        warnings = []
    if is_condition and (dtype := _type_of(table, sql)) and (dtype.is_numeric() or dtype == pl.String):
        raise BlockError.of(_not_a_condition(sql))
    return warnings


def _finding(table: pl.LazyFrame, sql: SqlExpression, error: Exception) -> Finding:
    cause = _OF_THE_ENGINE.sub("", cause_of(error))
    if unknown := _UNKNOWN_FUNCTION.search(cause):
        return _unknown_function(sql, unknown[1].upper())
    if isinstance(error, pl.exceptions.ColumnNotFoundError) or cause.startswith("no column named"):
        return _unknown_column(table, sql, cause)
    if isinstance(error, pl.exceptions.StructFieldNotFoundError):
        return _unknown_field(table, sql, cause)
    if unknown := _UNKNOWN_TYPE.search(cause):
        return _unknown_type(sql, unknown[1].upper())
    if _NOT_A_CONDITION.search(cause):
        return _not_a_condition(sql)
    part, schema = _failing_part(table, sql, error), table.collect_schema()
    if pitfall := next((each for each in find_pitfalls(part, schema) if each.code in _FAILING_PITFALLS), None):
        return pitfall
    if unreadable := _NOT_A_NUMBER.search(cause):
        cause = f"the text {unreadable[2]} is not a {'number' if unreadable[1] == 'f' else 'whole number'}"
    if not isinstance(error, _NOT_SQL):
        types = {name: f"{quoted(name)} is {schema[name]}" for name in part.columns.values() if name in schema}
        cause += f" ({', '.join(types.values())})" if 0 < len(types) <= 2 else ""
    code: FindingCode = "invalid-sql" if isinstance(error, _NOT_SQL) else "cannot-compute"
    if unreadable and unreadable[1] == "f":
        cause += "; compare text to text in single quotes, or make null of such values with TRY_CAST(x AS DOUBLE)"
    elif unreadable:
        cause += "; TRY_CAST makes null of such values"
    elif _NUMBER_AS_TEXT.search(cause):
        cause += "; write numbers without quotes, or treat a column of them as text with CAST(x AS VARCHAR)"
        code = "column-type"
    elif code == "cannot-compute" and _MISMATCH.search(cause):
        code = "column-type"
    columns = set(part.columns.values())
    fixes = tuple(_literal_fixes(table, part))
    return Finding(code, cause, part.text.trimmed().location, columns.pop() if len(columns) == 1 else None, fixes)


def _unknown_function(sql: SqlExpression, name: str) -> Finding:
    written = _first_use(sql, name)
    meant = [OTHER_SPELLINGS[name]] if name in OTHER_SPELLINGS else nearest(name, SQL_FUNCTIONS, cutoff=0.6)
    advice = f"; did you mean {SQL_FUNCTIONS[meant[0]].signature}?" if meant else ""
    fixes = tuple(written.fix(f"Change to `{each}`", each) for each in meant if written.upper() == name)
    return Finding("unknown-function", f"SQL has no function {name}{advice}", written.location, fixes=fixes)


def _unknown_type(sql: SqlExpression, name: str) -> Finding:
    written = _first_use(sql, name)
    meant = nearest(name, SQL_TYPES, cutoff=0.6) if written.upper() == name else []
    fixes = tuple(written.fix(f"Change to `{each}`", each) for each in meant)
    return Finding("invalid-sql", f"SQL has no type {name}; use {', '.join(SQL_TYPES)}", written.location, fixes=fixes)


def _first_use(sql: SqlExpression, word: str) -> ArgText:
    """The whole expression if the word is not in it."""
    return next((sql.source(index) for index, token in enumerate(sql.tokens) if token.word == word), sql.text)


def _unknown_field(table: pl.LazyFrame, sql: SqlExpression, field: str) -> Finding:
    for index, name in sql.columns.items():
        dtype = table.collect_schema().get(name)
        if isinstance(dtype, pl.Struct) and (sql.at(index + 1).word, sql.at(index + 2).value) == (".", field):
            written, fields = sql.source(index + 2), dtype.to_schema()
            fixes = tuple(written.fix(f"Change to `{each}`", sql_name(each)) for each in nearest(field, fields))
            message = f"{quoted(name)} has no field {quoted(field)}; it has {listed(fields)}"
            return Finding("unknown-column", message, written.location, fixes=fixes)
    return Finding("unknown-column", f"there is no field {quoted(field)}", sql.text.location)


def _unknown_column(table: pl.LazyFrame, sql: SqlExpression, cause: str) -> Finding:
    schema = table.collect_schema()
    names = (index for index, token in enumerate(sql.tokens) if token.kind == "name")
    blamed = [index for index in (*sql.columns, *names) if f'column "{sql.tokens[index].value}"' in cause]
    for index in [*blamed, *(index for index, name in sql.columns.items() if name not in schema)]:
        may_be_text = compared_at(sql, index) or sql.at(index - 1).word in _BEFORE_TEXT
        message = cause + "; if it is text and not a column, put it in single quotes" * bool(may_be_text)
        return Finding("unknown-column", message, sql.tokens[index].location, sql.tokens[index].value)
    return Finding("unknown-column", cause, sql.text.location)


def _not_a_condition(sql: SqlExpression) -> Finding:
    words = [token.kind if token.kind == "string" else token.word for token in sql.tokens]
    if words[1:] == ["=", "string", "OR", "string"]:
        choices = f"IN ({sql.source(2)}, {sql.source(4)})"
        fix = sql.source(1, 4).fix(f"Change to `{choices}`", choices)
        message = f"each side of OR must be a condition; write {choices}"
        return Finding("invalid-sql", message, sql.source(3, 4).location, fixes=(fix,))
    message = "this is a value, and a filter needs a condition that is true or false, such as x > 0 or x IS NOT NULL"
    columns = list(sql.columns.values())
    return Finding("no-condition", message, sql.text.trimmed().location, columns[0] if len(columns) == 1 else None)


def _unquoted_name(table: pl.LazyFrame, sql: SqlExpression) -> Finding | None:
    """A column such as `forest acres`, which without quotes reads as something else."""
    for name in sorted((name for name in table.collect_schema() if sql_name(name) != name), key=len, reverse=True):
        length = len(parse_sql(ArgText.derived("", name)).tokens)
        for first in range(min(len(sql.tokens), _MOST_TOKENS) - length + 1 if length else 0):
            written = sql.source(first, first + length - 1)
            is_meant = written.casefold() == name.casefold() or (length > 1 and nearest(written, [name], cutoff=0.8))
            if is_meant and written[0] not in "\"'`" and _error_of(table, parse_sql(written)):
                fix = written.fix(f"Change to `{sql_name(name)}`", sql_name(name))
                message = f"the column {quoted(name)} needs double quotes in SQL"
                return Finding("unquoted-column", message, written.location, name, (fix,))
    return None


def _failing_part(table: pl.LazyFrame, sql: SqlExpression, error: Exception) -> SqlExpression:
    """The shortest call or clause that fails alike, since Polars' errors have no position."""
    ranges = sorted(_parts(sql), key=lambda each: each[1] - each[0]) if len(sql.tokens) <= _MOST_TOKENS else []
    opening = cause_of(error)[:30]
    for first, last in ranges[:_MOST_PARTS]:
        part = parse_sql(sql.source(first, last))
        if last - first + 1 < len(sql.tokens) and (found := _error_of(table, part)) and cause_of(found)[:30] == opening:
            return part
    return sql


def _parts(sql: SqlExpression) -> Iterator[tuple[int, int]]:
    """The first and last token of each call, and of each stretch between commas, brackets and words such as AND."""
    starts, openings, calls, in_between = [0], [], sql.calls, False
    for index, word in enumerate([*(token.word for token in sql.tokens), ","]):
        if word == "(":
            starts.append(index + 1)
            openings.append(index)
        elif word == "BETWEEN" or (word == "AND" and in_between):
            in_between = word == "BETWEEN"
        elif word in _CLAUSE_ENDS or (word == ")" and openings):
            if index - starts[-1] > 1:
                yield starts[-1], index - 1
            starts[-1] = index + 1
            if word == ")":
                starts.pop()
                if (name := openings.pop() - 1) in calls:
                    yield name, index


def _literal_fixes(table: pl.LazyFrame, part: SqlExpression) -> Iterator[ArgFix]:
    """Other quotes for its values, if it works with them."""
    schema, text = table.collect_schema(), part.text
    strings = [token for token in part.tokens if token.kind == "string"]
    numbers = [token for token in part.tokens if token.kind == "number"]
    # As text, 10 is less than 9, which is no fix.
    is_ordered = any(token.word in {*INEQUALITIES, "BETWEEN"} for token in part.tokens)
    candidates = [
        [(each.start, each.end, sql_name(each.value)) for each in strings if each.value in schema],
        [(each.start, each.end, each.value) for each in strings if _NUMBER.fullmatch(each.value)],
        [(each.start, each.end, sql_text(each.value)) for each in numbers if not is_ordered],
    ]
    for changes in filter(None, candidates):
        first, last, changed = changes[0][0], changes[-1][1], str(text)
        for start, end, new in reversed(changes):
            changed = changed[:start] + new + changed[end:]
        if not _error_of(table, parse_sql(ArgText.derived("", changed))):
            new = changed[first : len(changed) - (len(text) - last)]
            yield text.part(first, last).fix(f"Change to `{new}`", new)
            return


def _error_of(table: pl.LazyFrame, sql: SqlExpression) -> Exception | None:
    try:
        query(table, "SELECT ({}) FROM t", sql)[0].select(pl.first().null_count()).collect()
    except (pl.exceptions.PolarsError, BlockError) as error:
        return error
    return None


def _type_of(table: pl.LazyFrame, sql: SqlExpression) -> pl.DataType | None:
    try:
        return query(table, "SELECT ({}) FROM t", sql)[0].collect_schema().dtypes()[0]
    except (pl.exceptions.PolarsError, IndexError):
        return None
