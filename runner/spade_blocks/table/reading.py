"""table.read."""

from decimal import Decimal

from spade_blocks.args.json_values import JsonNode
from spade_blocks.args.parsing import JsonRecord
from spade_blocks.args.text import ArgText
from spade_blocks.tables.model import TableFile, TableResult
from spade_blocks.tables.options import DeclaredType, ReadOptions
from spade_blocks.tables.reading import read_table


def read(
    file: TableFile,
    sheet: ArgText | None,
    member: ArgText | None,
    skip: Decimal | None,
    encoding: ArgText | None,
    delimiter: str | None,
    decimal: str | None,
    has_header: bool | None,
    missing: list[JsonNode] | None,
    types: list[JsonRecord] | None,
) -> TableResult:
    """`file` is the wired one, or the one at `uri`, which may be a folder."""
    options = ReadOptions(
        tidies=True,
        sheet=sheet,
        member=member,
        skip=None if skip is None else int(skip),
        encoding=encoding,
        delimiter=delimiter,
        decimal=decimal,
        has_header=has_header,
        missing=None if missing is None else [str(node.value) for node in missing],
        types=[DeclaredType(**record.values) for record in types or ()],
    )
    return read_table(file, options)
