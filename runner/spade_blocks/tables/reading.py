"""Reads a table of any format. Blocks and previews share this, so they agree on every type."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from spade_blocks.findings import ArgLocation, BlockError, Finding
from spade_blocks.tables.archives import decompress, extract_table
from spade_blocks.tables.declared_types import apply_declared_types
from spade_blocks.tables.delimited.reader import read_delimited
from spade_blocks.tables.folders.reader import read_folder
from spade_blocks.tables.kinds import COMPRESSIONS, EmptyFile, FileFormat, describe_other, file_kind, kind_by_name
from spade_blocks.tables.model import TableFile, TableResult
from spade_blocks.tables.options import ReadOptions
from spade_blocks.tables.parquet.reader import read_parquet
from spade_blocks.tables.records.reader import read_json
from spade_blocks.tables.workbook.reader import read_workbook

_MOST_LAYERS = 4
_PROSE_EXTENSIONS = (".md", ".rst", ".yaml", ".yml", ".toml", ".ini", ".py", ".r", ".sql")
_FORMATS = {
    "text": "delimited text",
    "json": "JSON",
    "parquet": "Parquet",
    "workbook": "a workbook",
    "zip": "a zip archive",
}
_FORMATS_OF_ARGS = {
    "sheet": ("workbook",),
    "member": ("json",),
    "skip": ("text", "workbook"),
    "encoding": ("text", "json"),
    "delimiter": ("text",),
}


def read_table(file: TableFile, options: ReadOptions, *, checked: bool = True) -> TableResult:
    """`checked` is as for `read_delimited`. It raises `TooLarge` only for a file with a limit."""
    warnings, is_member = list[Finding](), False
    for _ in range(_MOST_LAYERS):
        kind = file_kind(file.path)
        if kind == "folder":
            return read_folder(file, options, partial(read_table, checked=checked))
        if kind in COMPRESSIONS:
            file = decompress(file, kind)
        elif kind == "zip":
            file, of_member = extract_table(file, options)
            warnings, options, is_member = warnings + of_member, replace(options, member=None), True
        else:
            result = _read_unpacked(file, kind, options, checked)
            of_file = map(_without_member_fixes, result.warnings) if is_member else result.warnings
            return replace(result, warnings=[*warnings, *_unused_args(file, kind, options), *of_file])
    raise BlockError("unreadable-table", f"{file.label} is packed over and over; unpack it in a block of your own")


def _read_unpacked(file: TableFile, kind: FileFormat, options: ReadOptions, checked: bool) -> TableResult:
    if not file.path.stat().st_size:
        raise EmptyFile("unreadable-table", f"{file.label} is empty")
    match kind:
        case "parquet":
            result = read_parquet(file)
            return replace(result, frame=apply_declared_types(result.frame, options, file.label))
        case "workbook":
            return read_workbook(file, options, checked=checked)
        case "json" if not options.delimiter or kind_by_name(file.path.name) == "json":
            return read_json(file, options, checked=checked)
        case "other":
            raise BlockError("unreadable-table", f"{file.label} is {describe_other(file.path)}, not a table")
    if file.limit:
        file = file._replace(path=file.limit.text_to_read(file.path, file.scratch))
    named = kind_by_name(file.path.name)
    if named == "text" or options.delimiter or (named is None and options.tidies):
        return read_delimited(file, options, checked=checked)
    return _read_if_plainly_a_table(file, named, options, checked)


def _read_if_plainly_a_table(
    file: TableFile, named: FileFormat | None, options: ReadOptions, checked: bool
) -> TableResult:
    """Any text can be read as one column, a README or a server's error too."""
    try:
        result = read_delimited(file, options, checked=checked)
    except BlockError as error:
        if error.finding.location:
            raise
    else:
        is_prose = file.path.suffix.lower() in _PROSE_EXTENSIONS
        if not is_prose and len(result.frame.collect_schema()) > 1 and result.frame.head(1).collect().height:
            return result
    if named:
        message = f"{file.label} is not {_FORMATS[named]}, nor any other table; it may be damaged, or an error message"
    else:
        message = f"{file.label} does not look like a table; if it is one, read it with table.read"
    raise BlockError("unreadable-table", message)


def _without_member_fixes(warning: Finding) -> Finding:
    """`member` names the file in its archive, so it cannot also name a list in that file."""
    return replace(warning, fixes=tuple(fix for fix in warning.fixes if fix.location.arg != "member"))


def _unused_args(file: TableFile, kind: FileFormat, options: ReadOptions) -> Iterator[Finding]:
    for arg, kinds in _FORMATS_OF_ARGS.items() if options.tidies else ():
        if getattr(options, arg) and kind not in kinds:
            message = f"`{arg}` has no effect, since {file.label} is {_FORMATS[kind]}"
            yield Finding("unused-arg", message, ArgLocation(arg))
