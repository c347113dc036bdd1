"""Reads the parts of a folder as one table, with a column for each key in names such as `year=2024`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from spade_blocks.args.text import ArgText
from spade_blocks.findings import BlockError, Finding
from spade_blocks.tables.common_types import supertype
from spade_blocks.tables.declared_types import apply_declared_types, require_declared_columns
from spade_blocks.tables.folders.parts import Part, find_parts
from spade_blocks.tables.kinds import EmptyFile, kind_by_name
from spade_blocks.tables.model import Table, TableFile, TableResult, column_named
from spade_blocks.tables.options import DeclaredType, ReadOptions
from spade_blocks.tables.text_columns import infer_types
from spade_blocks.wording import counted, listed, quoted

FileReader = Callable[[TableFile, ReadOptions], TableResult]


class _ReadPart(NamedTuple):
    part: Part
    file: TableFile
    table: Table
    warnings: Sequence[Finding]


def read_folder(folder: TableFile, options: ReadOptions, read: FileReader) -> TableResult:
    listed_parts, warnings = find_parts(folder.path, folder.label)
    if not (parts := list(_read_parts(listed_parts, folder, options, read))):
        raise BlockError("unreadable-table", f"every file in the folder {folder.label} is empty")
    tables = [each.table for each in parts]
    names = list(dict.fromkeys(name for table in tables for name in table.schema))
    warnings += _differing_columns(tables, names, folder.label)
    partitions = _partitions([each.part for each in parts], names, options, folder.label)
    require_declared_columns([*names, *partitions.columns], options, folder.label)
    types = {name: _common_type([table for table in tables if name in table.schema], name) for name in names}
    # Codes look like integers in a part where none begins with a zero. Such a column is typed again, as a whole.
    clashing = [name for name, dtype in types.items() if dtype is None]
    parts = [_with_text_columns(each, clashing, options, read) for each in parts]
    frame = pl.concat(_conformed(each, types, partitions.slice(index, 1)) for index, each in enumerate(parts))
    result = Table(infer_types(frame, clashing, options), folder.label)
    return TableResult(result.frame, [*warnings, *_warnings_of(parts), *_clash_warnings(result, clashing)])


def _read_parts(
    parts: Sequence[Part], folder: TableFile, options: ReadOptions, read: FileReader
) -> Iterator[_ReadPart]:
    sizes = [part.path.stat().st_size for part in parts]
    total = sum(sizes)
    for part, size in zip(parts, sizes, strict=True):
        limit = folder.limit and folder.limit.share(size, total, len(parts))
        try:
            each = _read_part(
                part, TableFile(part.path, f"{folder.label}/{part.name}", folder.scratch, limit), options, read
            )
        except EmptyFile:
            # Spark writes an empty file for a task without rows, unless the format has a footer.
            if kind_by_name(part.name) not in ("text", "json", None):
                raise
        else:
            if each.table.schema:
                yield each


def _read_part(part: Part, file: TableFile, options: ReadOptions, read: FileReader) -> _ReadPart:
    """With those of `types` that are about columns of this part."""
    try:
        result = read(file, options)
    except BlockError as error:
        others = [each for each in options.types if each.column != error.finding.column]
        if error.finding.code != "unknown-column" or len(others) == len(options.types):
            raise
        return _read_part(part, file, replace(options, types=others), read)
    return _ReadPart(part, file, Table(result.frame, file.label), result.warnings)


def _differing_columns(tables: Sequence[Table], names: Sequence[str], label: str) -> list[Finding]:
    if stranger := next((table for table in tables if table.schema.keys().isdisjoint(tables[0].schema)), None):
        message = (
            f"{tables[0].label} and {stranger.label} have no column in common, so {label} is not one table; name one "
            "file or, if they have no header, set `has_header: false`"
        )
        raise BlockError("unreadable-table", message)
    if not (lacking := next((table for table in tables if len(table.schema) < len(names)), None)):
        return []
    absent = listed((name for name in names if name not in lacking.schema), 5)
    message = f"the files of {label} differ in their columns: {lacking.label} has no {absent}, so its rows have nulls"
    return [Finding("differing-columns", message)]


def _partitions(parts: Sequence[Part], names: Sequence[str], options: ReadOptions, label: str) -> pl.DataFrame:
    """A row for each part. It leaves out the keys that the files hold themselves."""
    values = [part.partition for part in parts]
    keys = dict.fromkeys(key for each in values for key in each if key not in names)
    frame = pl.LazyFrame({key: [each.get(key) for each in values] for key in keys}, dict.fromkeys(keys, pl.String))
    options = replace(options, types=[each for each in options.types if each.column in keys], decimal=".")
    texts = apply_declared_types(frame, replace(options, types=()), label)
    return apply_declared_types(infer_types(texts, keys, options), options, label).collect()


def _common_type(tables: Sequence[Table], name: str) -> pl.DataType | None:
    if len({table.schema[name] for table in tables}) > 1:
        tables = [table for table in tables if not table.is_all_null(name)] or tables[:1]
    dtypes = list({table.schema[name]: None for table in tables})
    if len(dtypes) == 1:
        return dtypes[0]
    are_numbers = all(dtype.is_numeric() for dtype in dtypes)
    is_nested = any(dtype.is_nested() for dtype in dtypes)
    if not (are_numbers or is_nested or all(dtype in (pl.Date, pl.Datetime) for dtype in dtypes)):
        return None
    # Polars would put a number into a struct or a list, to stack it on one.
    common = None if is_nested and len({dtype.base_type() for dtype in dtypes}) > 1 else supertype(dtypes)
    if common is None:
        other = next(table for table in tables if table.schema[name] != dtypes[0])
        message = f"column {quoted(name)} is {dtypes[0]} in {tables[0].label} but {dtypes[1]} in {other.label}"
        raise BlockError("column-type", f"{message}; read them one by one, with base.map_files", column=name)
    return common if is_nested or all(_holds(common, table, name) for table in tables) else None


def _holds(dtype: pl.DataType, table: Table, name: str) -> bool:
    """A float does not hold a long id, nor do microseconds hold nanoseconds."""
    column, own = column_named(name), table.schema[name]
    if own == dtype or not ((own.is_integer() and dtype.is_float()) or own == pl.Datetime):
        return True
    is_kept = column.cast(dtype, strict=False).cast(own, strict=False).eq_missing(column)
    return bool(table.frame.select(is_kept.all()).collect().item())


def _with_text_columns(part: _ReadPart, names: Sequence[str], options: ReadOptions, read: FileReader) -> _ReadPart:
    """Reading again keeps the spelling of a value such as 1.10."""
    texts = [DeclaredType(ArgText.written("types", name), "text") for name in names if name in part.table.schema]
    if not texts:
        return part
    others = [each for each in options.types if each.column in part.table.schema and each.column not in names]
    return _read_part(part.part, part.file, replace(options, types=[*others, *texts]), read)


def _conformed(part: _ReadPart, types: Mapping[str, pl.DataType | None], partition: pl.DataFrame) -> pl.LazyFrame:
    frame, schema = part.table.frame, part.table.schema
    if list(schema.items()) != list(types.items()):
        frame = frame.with_columns(
            (column_named(name) if name in schema else pl.lit(part.part.partition.get(name)))
            .cast(pl.String if dtype is None else dtype)
            .alias(name)
            for name, dtype in types.items()
        ).select(map(column_named, types))
    return frame.with_columns(pl.lit(column).first() for column in partition)


def _warnings_of(parts: Sequence[_ReadPart]) -> Iterator[Finding]:
    """One for all the parts that have the like."""
    alike: dict[object, list[Finding]] = defaultdict(list)
    for part in parts:
        for warning in part.warnings:
            wording = re.sub(r'"[^"]*"|\d+', "", warning.message.replace(part.file.label, ""))
            alike[warning.code, warning.column, wording].append(warning)
    for first, *others in alike.values():
        # An arg holds for every part, and the `skip` that suits one may cut the names off another.
        if not first.location and (len(others) + 1 < len(parts) or any(each.fixes != first.fixes for each in others)):
            first = replace(first, fixes=())
        yield (
            replace(first, message=f"{first.message} (the same in {counted(len(others), 'more file')})")
            if others
            else first
        )


def _clash_warnings(table: Table, clashing: Sequence[str]) -> Iterator[Finding]:
    for name in clashing:
        if table.schema[name] == pl.String and not table.holds_codes(name):
            message = f"column {quoted(name)} differs in type between the files of {table.label}, so it is text"
            yield Finding("numbers-as-text", f"{message}; set `types` or `missing` to change that", column=name)
