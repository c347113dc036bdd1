"""table.read."""

import sys
from decimal import Decimal

from spade_blocks.args.json_values import JsonNode
from spade_blocks.args.parsing import JsonRecord
from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgLocation, BlockError
from spade_blocks.tables.inference.dates import is_date_format
from spade_blocks.tables.model import TableFile, TableResult
from spade_blocks.tables.options import DeclaredType, ReadOptions
from spade_blocks.tables.reading import read_table
from spade_blocks.wording import quoted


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
    check_read(skip, encoding, missing, types)
    options = ReadOptions(
        tidies=True,
        sheet=sheet,
        member=member,
        skip=None if skip is None else int(skip),
        encoding=encoding and encoding.trimmed(),
        delimiter=delimiter,
        decimal=decimal,
        has_header=has_header,
        missing=None if missing is None else list(map(_missing_value, missing)),
        types=[DeclaredType(**record.values) for record in types or ()],
    )
    return read_table(file, options)


def check_read(
    skip: Decimal | None, encoding: ArgText | None, missing: list[JsonNode] | None, types: list[JsonRecord] | None
) -> None:
    if skip is not None and not (0 <= skip <= sys.maxsize and skip == skip.to_integral_value()):
        raise BlockError("invalid-arg", f"`skip` must be a count of lines, such as 3, not {skip}", ArgLocation("skip"))
    if encoding:
        _check_encoding(encoding.trimmed())
    for node in missing or ():
        _missing_value(node)
    declared = [DeclaredType(**record.values) for record in types or ()]
    for index, each in enumerate(declared):
        if any(each.column == earlier.column for earlier in declared[:index]):
            message = f"`types` names the column {quoted(each.column)} twice"
            raise BlockError("duplicate-column", message, each.column.location)
        if each.format:
            _check_format(each.format, each.type)


def _check_encoding(encoding: ArgText) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        message = f"{quoted(encoding)} is not a known encoding; usual ones are utf-8, windows-1252 and shift_jis"
        raise BlockError("invalid-arg", message, encoding.location) from error


def _missing_value(node: JsonNode) -> str:
    """A number stays as it was written, as it would be in the file."""
    if isinstance(node.value, list | dict):
        message = f"`missing` must hold only texts and numbers, not {quoted(node.value)}"
        raise BlockError("invalid-json", message, node.location)
    return node.value.strip() if isinstance(node.value, str) else str(node.source)


def _check_format(written: ArgText, type_name: str) -> None:
    if type_name not in ("date", "datetime"):
        message = f'"format" is only for the types date and datetime, not for {type_name}'
        raise BlockError("invalid-json", message, written.location)
    if not is_date_format(written):
        message = f"{quoted(written)} is not a format of dates; write one such as %d/%m/%Y or %Y-%m-%d %H:%M"
        raise BlockError("invalid-json", message, written.location)
