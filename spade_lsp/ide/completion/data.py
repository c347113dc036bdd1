"""Completes columns, their values, sheets, SQL, and the keys and functions of JSON args."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from spade_blocks.args.columns import parse_columns
from spade_blocks.args.declarations import ArgDeclaration
from spade_blocks.args.sql import SqlExpression, parse_sql, sql_name, sql_text
from spade_blocks.args.sql_comparisons import compared_at
from spade_blocks.args.sql_functions import SQL_FUNCTIONS, SQL_TYPES
from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgFix
from spade_blocks.wording import counted
from spade_lsp.analysis.wording import escaped
from spade_lsp.ide.columns.describing import column_traits
from spade_lsp.ide.columns.resolution import input_tables
from spade_lsp.ide.completion.arg_cursor import STOP, ArgCursor
from spade_lsp.ide.completion.items import Completion
from spade_lsp.ide.completion.json_cursor import JsonCursor, find_json_cursor
from spade_lsp.ide.completion.slots import MARK
from spade_lsp.ide.describing import prose
from spade_lsp.snapshot.facts import ColumnProfile
from spade_lsp.snapshot.request import ColumnQuery

_JOINS = ("base.join", "base.reduce_join")
_OPERATORS = (
    "AND",
    "OR",
    "IN",
    "NOT IN",
    "IS NULL",
    "IS NOT NULL",
    "LIKE",
    "BETWEEN",
    "AS",
    "THEN",
    "WHEN",
    "ELSE",
    "END",
)
_OPERANDS = ("NOT", "NULL", "TRUE", "FALSE", "CASE WHEN")
_MOST_COLUMNS = 100


@dataclass
class DataCompletions:
    items: list[Completion] = field(default_factory=list)
    is_narrowed: bool = False
    query: ColumnQuery | None = None
    """For the values that belong before the items."""
    value_items: Callable[[ColumnProfile], Iterable[Completion]] = lambda _: ()
    is_expected: bool = True
    """Whether they are worth showing to someone who has not asked."""


def complete_in_arg(cursor: ArgCursor) -> DataCompletions:
    completer = _ArgCompleter(cursor)
    if cursor.declaration.syntax is None:
        completer.in_name()
    elif cursor.declaration.syntax != "json-records":
        completer.in_text(cursor.text, cursor.declaration, lambda part, text: part.fix("", text))
    elif place := find_json_cursor(cursor.text):
        completer.in_json(place, cursor.declaration.fields)
    return completer.found


class _ArgCompleter:
    def __init__(self, cursor: ArgCursor) -> None:
        self.found = DataCompletions()
        self._cursor = cursor
        self._tables = list(input_tables(cursor.analysis, cursor.block).values())
        self._made: list[str] = []

    def in_name(self) -> None:
        """Of a sheet, or of a member of an archive."""
        text = self._cursor.text
        for name, _ in self._narrowed(dict(self._cursor.choices), text):
            self.found.items.append(self._cursor.item(escaped(name), "value", text.fix("", name)))

    def in_json(self, place: JsonCursor, fields: Mapping[str, ArgDeclaration]) -> None:
        def as_string(_: ArgText, text: str) -> ArgFix:
            return place.token.fix("", json.dumps(text, ensure_ascii=False))

        if place.depth < 2:
            self._record(place, fields)
        elif place.depth == 2 and place.key is None:
            self._keys(place, fields)
        elif place.depth == 2 and (declaration := fields.get(place.key or "")):
            new = [key for key, each in fields.items() if each.syntax == "new-column"]
            self._made = [record[key] for record in place.earlier for key in new if record.get(key)]
            if place.key == "column" and self._cursor.choices:
                declaration = declaration._replace(syntax="column")
            # An edit that took in the quotes would end the snippet whose blank lies between them.
            if place.contents is not None and (declaration.syntax == "sql" or place.token.endswith('"')):
                self.in_text(place.contents, declaration, lambda part, text: part.fix("", text))
            else:
                self.in_text(place.contents or place.token, declaration, as_string)

    def in_text(self, text: ArgText, declaration: ArgDeclaration, write: Callable[[ArgText, str], ArgFix]) -> None:
        """`write` makes the change that puts a text in place of a part of `text`."""
        if declaration.syntax == "sql":
            self._sql(text, write)
        elif declaration.syntax in ("column", "columns"):
            names = parse_columns(text) if declaration.syntax == "columns" else [text.trimmed()]
            typed = next(name for name in names if MARK in name)
            for name, detail in self._columns(typed):
                if name not in names and (declaration.syntax == "column" or "," not in name):
                    self.found.items.append(self._cursor.item(escaped(name), "column", write(typed, name), detail))
        for choice in declaration.choices:
            self.found.items.append(self._cursor.item(choice, "function", write(text, choice)))

    def _record(self, place: JsonCursor, fields: Mapping[str, ArgDeclaration]) -> None:
        keys = [key for key, each in fields.items() if not each.optional]
        if keys and place.token == MARK and (place.depth or self._cursor.text.strip() == MARK):
            blanks = {key: f'"{STOP}"' if fields[key].type == "string" else STOP for key in keys}
            record = "{" + ", ".join(f"{json.dumps(key, ensure_ascii=False)}: {blanks[key]}" for key in keys) + "}"
            text = record if place.depth else f"[{record}]"
            self.found.items.append(self._cursor.item(text.replace(STOP, ""), "snippet", place.token.fix("", text)))

    def _keys(self, place: JsonCursor, fields: Mapping[str, ArgDeclaration]) -> None:
        for key, each in fields.items():
            if key not in place.record:
                value = "" if place.has_colon else f': "{STOP}"' if each.type == "string" else ": "
                change = place.token.fix("", json.dumps(key, ensure_ascii=False) + value)
                self.found.items.append(self._cursor.item(key, "key", change, "optional" * each.optional))

    def _sql(self, text: ArgText, write: Callable[[ArgText, str], ArgFix]) -> None:
        typed, quote = _sql_word(text)
        head, item = parse_sql(text.part(0, text.index(MARK) - typed.index(MARK))), self._cursor.item
        self._ask_for_values(head, typed, quote, write)
        # Someone who types `2` and presses Enter does not mean the `21` that a list would have selected.
        self.found.is_expected = not typed[0].isdigit() and bool(self.found.query or typed != MARK or not head.tokens)
        if quote == "'" or typed[0].isdigit():
            return
        if (words := _keywords_after(head)) or not head.awaits_operand:
            words = words or (_OPERATORS if typed != MARK and not quote else ())
            self.found.items += [item(word, "keyword", write(typed, word)) for word in words]
            return
        for name, detail in self._columns(typed, self._made):
            self.found.items.append(item(escaped(name), "column", write(typed, sql_name(name)), detail))
        found = self._built_in_operands(text, typed, write) if not quote else []
        if not self._tables:
            # The word is probably a column that we cannot offer, and Enter must not put a function in its place.
            begun, self.found.is_narrowed = typed.partition(MARK)[0], typed != MARK
            self.found.is_expected &= bool(begun)
            found = [each for each in found if len(begun) != 1 and each.label.startswith(begun)]
        self.found.items += found

    def _built_in_operands(
        self, text: ArgText, typed: ArgText, write: Callable[[ArgText, str], ArgFix]
    ) -> list[Completion]:
        item, found = self._cursor.item, []
        has_bracket = text.partition(MARK)[2].lstrip("_0123456789" + typed).lstrip().startswith("(")
        for name, function in SQL_FUNCTIONS.items():
            call = name if has_bracket else f"{name}({STOP * ('()' not in function.signature)})"
            found.append(item(name, "function", write(typed, call), function.signature, prose(function.summary)))
        return found + [item(word, "keyword", write(typed, word)) for word in _OPERANDS]

    def _ask_for_values(
        self, head: SqlExpression, typed: ArgText, quote: str, write: Callable[[ArgText, str], ArgFix]
    ) -> None:
        lacks_bracket = head.at(len(head.tokens) - 1).word == "IN"
        sql = parse_sql(ArgText.derived("", f"{head.text}(")) if lacks_bracket else head
        comparison = compared_at(sql, len(sql.tokens))
        name = sql.columns[comparison.column] if comparison else ""
        source = next((each for each in self._tables if name in each.table.columns and name not in self._made), None)
        if comparison is None or source is None or quote == '"':
            return
        listed = {token.value for token in sql.tokens[comparison.column + 1 :]}
        gap = " " if typed == MARK and not head.text[-1].isspace() and head.text[-1] != "(" and " " in head.text else ""

        def value_items(profile: ColumnProfile) -> Iterator[Completion]:
            for value, count in profile.commonest:
                literal = sql_text(value) if profile.is_text else value
                change = write(typed, gap + (f"({literal}{STOP})" if lacks_bracket else literal))
                detail = counted(count, "row") + " in a sample" * source.table.is_sample
                if value not in listed and value.isprintable():
                    yield self._cursor.item(value or "''", "value", change, detail * (source.table.rows is not None))

        self.found.query = source.query(name, typed.partition(MARK)[0].removeprefix(quote).replace("''", "'"))
        self.found.value_items = value_items

    def _columns(self, typed: str, made: Iterable[str] = ()) -> list[tuple[str, str]]:
        """Names and types. A join is offered only the keys that all its tables share."""
        columns = {name: column for each in self._tables for name, column in each.table.columns.items()}
        if self._cursor.block.type_name in _JOINS:
            shared = (name for name in columns if all(name in each.table.columns for each in self._tables))
            columns = {name: columns[name] for name in shared if columns[name].is_in_every_item}
        found = {name: column_traits(column) for name, column in columns.items()} | dict.fromkeys(made, "made above")
        return self._narrowed(dict(self._cursor.choices) or found, typed)

    def _narrowed(self, found: dict[str, str], typed: str) -> list[tuple[str, str]]:
        if len(found) > _MOST_COLUMNS:
            self.found.is_narrowed, begun = True, typed.partition(MARK)[0].lstrip('"`').casefold()
            found = {name: detail for name, detail in found.items() if begun in name.casefold()}
        return [each for each in found.items() if each[0].isprintable()][:_MOST_COLUMNS]


def _keywords_after(sql: SqlExpression) -> tuple[str, ...]:
    """Empty unless nothing else can follow."""
    before, last = (sql.at(len(sql.tokens) - back).word for back in (2, 1))
    if last == "IS" or (before, last) == ("IS", "NOT"):
        return ("NULL", "NOT NULL", "TRUE", "FALSE") if last == "IS" else ("NULL", "TRUE", "FALSE")
    return SQL_TYPES if last in ("AS", "::") else ()


def _sql_word(text: ArgText) -> tuple[ArgText, str]:
    """The name or the value at the mark, with its quotes, and which quote that is."""
    mark = text.index(MARK)
    tokens, after = parse_sql(text.part(0, mark)).tokens, text[mark + 1 :]
    rest = len(after) - len(re.sub(r"^\w*", "", after))
    for index, token in enumerate(tokens):
        if (quote := token.word) in ("'", '"', "`"):
            # In `'O''B` the first half looks like a whole text.
            is_continued = index and tokens[index - 1].end == token.start and text[token.start - 1] == quote
            closing = re.match(f"(?:[^{quote}\n]|{quote * 2})*+{quote}", after) if after.count(quote) % 2 else None
            return text.part(
                tokens[index - bool(is_continued)].start, mark + 1 + (closing.end() if closing else rest)
            ), quote
    return text.part(len(re.sub(r"\w*\Z", "", text[:mark], count=1)), mark + 1 + rest), ""
