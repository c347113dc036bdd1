"""Puts values in the place of placeholders, quoted as each arg's syntax needs, so that a value stays one value."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, get_args

from spade_blocks.args.declarations import ArgDeclaration, PathSyntax
from spade_blocks.args.json_values import string_contents
from spade_blocks.args.path_values import path_part
from spade_blocks.args.placeholders import (
    Placeholder,
    PlaceholderValues,
    as_text,
    find_placeholders,
    masked,
    plain_value,
)
from spade_blocks.args.scalars import parse_boolean
from spade_blocks.args.sql import sql_name, sql_text
from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgFix, BlockError, errors_at
from spade_blocks.wording import quoted

_JSON_STRING = re.compile(r'(?:"(?P<key>[^"\\]*)"\s*:\s*)?"(?P<inside>(?:[^"\\]|\\.)*)"', re.DOTALL)
_SQL_PIECE = re.compile(
    r"""(?P<comment> --[^\n]* | /\*.*?\*/ )
      | (?P<quoted>  '(?:[^']|'')*'? | "(?:[^"]|"")*"? | `[^`]*`? )
      | \w+""",
    re.VERBOSE | re.DOTALL,
)
_PLAIN = ArgDeclaration()


def substitute_args(
    args: Mapping[str, Any], declarations: Mapping[str, ArgDeclaration], values: PlaceholderValues
) -> dict[str, Any]:
    """Changed text is an `ArgText`, whose locations are those in the arg as it was written."""
    return {name: substitute_arg(name, value, declarations.get(name), values) for name, value in args.items()}


def substitute_arg(name: str, value: object, declaration: ArgDeclaration | None, values: PlaceholderValues) -> object:
    if not isinstance(value, str):
        return _in_nested(name, value, declaration or _PLAIN, values)
    if "${" not in value:
        return value
    text = ArgText.written(name, value)
    whole = _sole_placeholder(text, values)
    # An item never chooses the folder that is written to.
    if whole and not (whole.scope == "item" and declaration and declaration.syntax in ("write-file", "write-folder")):
        return _as_declared(text, values.of(whole, text.trimmed()), declaration)
    changed = ArgText.fixed(name, text, _changes(text, declaration or _PLAIN, values))
    is_final = all(map(values.fills, find_placeholders(text))) and changed != text
    return _as_declared(text, changed, declaration) if is_final else changed


def _in_nested(name: str, value: object, declaration: ArgDeclaration, values: PlaceholderValues) -> object:
    """For a list or a mapping that is written in YAML, and not as JSON in a string."""
    if isinstance(value, list):
        return [_in_nested(name, each, _PLAIN._replace(fields=declaration.fields), values) for each in value]
    if isinstance(value, dict):
        return {key: _in_nested(name, each, declaration.fields.get(key, _PLAIN), values) for key, each in value.items()}
    if not isinstance(value, str) or "${" not in value:
        return value
    text = ArgText.written(name, value)
    try:
        if declaration.syntax is None and (whole := _sole_placeholder(text, values)):
            return values.of(whole, text)
        return str(ArgText.fixed(name, text, _changes(text, declaration, values)))
    except BlockError as error:
        # Its span is within that one entry.
        raise BlockError(error.finding.code, error.finding.message, ArgText.derived(name, value).location) from None


def _sole_placeholder(text: str, values: PlaceholderValues) -> Placeholder | None:
    match find_placeholders(text):
        case [only] if values.fills(only) and not only.is_escaped and text[only.start : only.end] == text.strip():
            return only
    return None


def _as_declared(written: ArgText, value: object, declaration: ArgDeclaration | None) -> object:
    """The value of a whole arg. It keeps its type unless the manifest declares another."""
    arg, place = written.location.arg, written.location
    if declaration is None or value is None:
        return value
    if declaration.type == "boolean":
        return parse_boolean(value, place)
    if declaration.type == "number":
        if type(number := plain_value(value.strip()) if isinstance(value, str) else value) in (int, float):
            return number
        raise BlockError("invalid-arg", f"`{arg}` takes a number, not {quoted(value)}", place)
    if isinstance(value, ArgText):
        return value
    is_list_of_columns = declaration.syntax == "columns" and isinstance(value, list)
    if isinstance(value, list | dict) and declaration.syntax in ("sql", *get_args(PathSyntax)):
        raise BlockError("invalid-arg", f"`{arg}` takes one value, not {quoted(value)}", place)
    with errors_at(place):
        text = _column_list(value) if is_list_of_columns else as_text(value)
    return ArgText.fixed(arg, written, [written.fix("", text)])


def _changes(text: ArgText, declaration: ArgDeclaration, values: PlaceholderValues) -> list[ArgFix]:
    found = [each for each in find_placeholders(text) if values.fills(each)]
    escapes = [text.part(each.start, each.start + 1).fix("", "") for each in found if each.is_escaped]
    live = [each for each in found if not each.is_escaped]
    if declaration.syntax in ("json-list", "json-records"):
        return list(_in_json(text, declaration.fields, values))
    if declaration.syntax == "sql":
        return [*escapes, *_in_sql(text, live, values)]
    changes: list[ArgFix] = []
    for each in live:
        written = text.part(each.start, each.end)
        value = values.of(each, written)
        with errors_at(written.location):
            if declaration.syntax in get_args(PathSyntax):
                before = str(ArgText.fixed("", text[: each.start], changes))
                is_written = declaration.syntax in ("write-file", "write-folder")
                replacement = path_part(each, value, before, text[each.end :], is_written)
            else:
                replacement = _column_list(value) if declaration.syntax == "columns" else as_text(value)
        changes.append(written.fix("", replacement))
    return [*escapes, *changes]


def _column_list(value: object) -> str:
    names = list(map(as_text, value if isinstance(value, list) else [value]))
    if several := next((name for name in names if "," in name), None):
        message = f"{quoted(several)} has a comma, and so would be taken for several columns; give several as a list"
        raise BlockError("invalid-arg", message)
    return ", ".join(names)


def _in_json(text: ArgText, fields: Mapping[str, ArgDeclaration], values: PlaceholderValues) -> Iterator[ArgFix]:
    strings = list(_JSON_STRING.finditer(masked(text)))
    for string in strings:
        if inside := string_contents(text.part(*string.span("inside"))):
            yield from _changes(inside, fields.get(string["key"], _PLAIN), values)
    for each in find_placeholders(text):
        if values.fills(each) and not any(string.start() < each.start < string.end() for string in strings):
            written = text.part(each.start, each.end)
            yield written.fix("", json.dumps(values.of(each, written), ensure_ascii=False))


def _in_sql(text: ArgText, placeholders: list[Placeholder], values: PlaceholderValues) -> Iterator[ArgFix]:
    for piece in _SQL_PIECE.finditer(masked(text)):
        inside = [each for each in placeholders if piece.start() <= each.start < piece.end()]
        if not inside or piece["comment"]:
            continue
        whole, quote = text.part(*piece.span()), piece[0][0] if piece["quoted"] else ""
        parts = [text.part(each.start, each.end) for each in inside]
        given = [values.of(each, part) for each, part in zip(inside, parts, strict=True)]
        if parts == [whole]:
            yield whole.fix("", _sql_literal(given[0], whole))
        elif given == [None] and whole == f"'{parts[0]}'":
            yield whole.fix("", "NULL")
        elif quote:
            for part, value in zip(parts, given, strict=True):
                yield part.fix("", _sql_escaped(as_text(value), quote, part))
        else:
            # As in `pop_${item.year}`.
            changes = (ArgFix("", part.location, as_text(value)) for part, value in zip(parts, given, strict=True))
            yield whole.fix("", sql_name(ArgText.fixed("", whole, changes)))


def _sql_literal(value: object, written: ArgText) -> str:
    if isinstance(value, str):
        return sql_text(value)
    if isinstance(value, list) and value and not any(isinstance(each, list | dict) for each in value):
        return ", ".join(_sql_literal(each, written) for each in value)
    if isinstance(value, list | dict):
        message = f"`{written}` is {quoted(value)}, but SQL takes one value, or a list of at least one for IN"
        raise BlockError("invalid-arg", message, written.location)
    # After a minus, a second one would begin a comment.
    return f"({value})" if as_text(value).startswith("-") else as_text(value).upper()


def _sql_escaped(text: str, quote: str, written: ArgText) -> str:
    if quote == "`" and quote in text:
        message = f"{quoted(text)} cannot stand between backticks; put `{written}` in double quotes"
        raise BlockError("invalid-arg", message, written.location)
    return text.replace(quote, quote * 2)
