"""table.write."""

import re
from pathlib import PurePath

from spade_blocks.args.paths import LocalPath, PathArg
from spade_blocks.data.destinations import check_file_destination
from spade_blocks.findings import BlockError, errors_at
from spade_blocks.tables.model import Table, TableResult
from spade_blocks.tables.writing import WRITTEN_EXTENSIONS, check_writable
from spade_blocks.wording import listed, nearest, quoted


def write(table: Table, uri: PathArg) -> TableResult:
    """The table to save, once it is known to fit its format."""
    check_destination(uri)
    with errors_at(uri.text.location):
        check_writable(table, extension_of(uri))
    return TableResult(table.frame)


def check_destination(uri: PathArg) -> None:
    check_file_destination(uri)
    if (extension := extension_of(uri)).lower() in WRITTEN_EXTENSIONS:
        return
    start = uri.text.rfind(extension)
    written = uri.text.part(start, start + len(extension))
    meant = nearest(extension, WRITTEN_EXTENSIONS) or [".csv", ".parquet", ".xlsx"]
    fixes = tuple(written.fix(f"End it in `{each}`", each) for each in meant if start >= 0)
    found = f"as {quoted(extension)}" if extension else "to a name without an extension"
    message = f"cannot write a table {found}; end the name in one of {listed(WRITTEN_EXTENSIONS)}"
    raise BlockError("invalid-arg", message, uri.text.location, fixes=fixes)


def extension_of(uri: PathArg) -> str:
    path = uri.path if isinstance(uri, LocalPath) else uri.rest
    return PurePath(re.split(r"[/\\]", path)[-1]).suffix
