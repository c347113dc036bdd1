"""Where an arg names columns, as its manifest declares."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from spade_blocks.args.columns import parse_columns
from spade_blocks.args.declarations import ArgDeclaration, ArgSyntax
from spade_blocks.args.json_values import parse_json_list
from spade_blocks.args.sql import SqlExpression, parse_sql, sql_name
from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgFix, BlockError


class ColumnMention(NamedTuple):
    name: str
    source: ArgText
    """With the quotes of SQL, if it has any."""
    syntax: Literal["column", "columns", "sql", "new-column"]
    record: int = 0
    """Which entry of a JSON list it is in."""
    sql: SqlExpression | None = None
    """The expression that it is in."""

    def changed_to(self, name: str) -> ArgFix:
        return self.source.fix(f"Change to `{name}`", sql_name(name) if self.syntax == "sql" else name)


def column_mentions(arg: str, value: object, declaration: ArgDeclaration) -> list[ColumnMention]:
    """None at all in JSON that does not parse."""
    if isinstance(value, str) and declaration.syntax != "json-records":
        return list(_in_text(value if isinstance(value, ArgText) else ArgText.written(arg, value), declaration.syntax))
    if declaration.syntax == "columns" and isinstance(value, list):
        return [ColumnMention(name := str(item).strip(), ArgText.derived(arg, name), "column") for item in value]
    if declaration.syntax != "json-records" or not isinstance(value, str | list):
        return []
    try:
        records = [node.fields() for node in parse_json_list(ArgText.of(arg, value)) if isinstance(node.value, dict)]
    except BlockError:
        return []
    return [
        mention._replace(record=number)
        for number, record in enumerate(records)
        for key, (text, _) in record.items()
        if key in declaration.fields and isinstance(text, ArgText)
        for mention in _in_text(text, declaration.fields[key].syntax)
    ]


def _in_text(text: ArgText, syntax: ArgSyntax | None) -> Iterator[ColumnMention]:
    if syntax == "sql":
        sql = parse_sql(text)
        yield from (ColumnMention(name, sql.source(index), syntax, sql=sql) for index, name in sql.columns.items())
    elif syntax == "columns":
        yield from (ColumnMention(str(name), name, syntax) for name in parse_columns(text))
    elif (syntax == "column" or syntax == "new-column") and text.strip():
        yield ColumnMention(str(text), text, syntax)
