"""Stacks Parquet files by copying their row groups, which takes a fraction of the time of decoding and encoding."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from spade_blocks.tables.parquet.footer import (
    MAGIC,
    Struct,
    count_in,
    file_ending,
    is_written_by_polars,
    read_footer,
    set_count,
    structs_in,
)

# Small row groups compress badly and are slow to read, and small tables are quickly encoded again.
_FEWEST_ROWS_IN_A_GROUP = 5000

# The ids of fields, from the format's parquet.thrift.
_FILE_ROWS, _FILE_GROUPS = 3, 4
_GROUP_CHUNKS, _GROUP_ROWS, _GROUP_OFFSET, _GROUP_ORDINAL = 1, 3, 5, 7
_CHUNK_OFFSET, _CHUNK_METADATA, _CHUNK_PAGE_INDEXES = 2, 3, (4, 5, 6, 7)
_METADATA_OFFSETS = (9, 10, 11, 14)


class _Part(NamedTuple):
    path: Path
    footer: Struct
    data_size: int


def concatenate(sources: Sequence[Path], target: Path) -> bool:
    """Writes nothing and gives False, unless Polars wrote all the files, with the very same columns and metadata."""
    try:
        if not (parts := _like_parts(sources)) or not (footer := _stacked_footer(parts)):
            return False
    except (LookupError, OSError, TypeError, AttributeError):
        return False  # One is damaged, and reading it as a table will say how.
    with target.open("wb") as stacked:
        end = stacked.write(MAGIC)
        for part in parts:
            with part.path.open("rb") as stream:
                stream.seek(len(MAGIC))
                shutil.copyfileobj(stream, stacked, 2**20)
            end = stacked.seek(end + part.data_size)  # What follows overwrites the part's own footer.
        stacked.write(file_ending(footer))
        stacked.truncate()
    return True


def _like_parts(sources: Sequence[Path]) -> list[_Part] | None:
    parts: list[_Part] = []
    for source in sources:
        if not is_written_by_polars(source):
            return None
        footer, data_end = read_footer(source)
        parts.append(_Part(source, footer, data_end - len(MAGIC)))
        if _description(footer) != _description(parts[0].footer):
            return None
    return parts


def _description(footer: Struct) -> Struct:
    """Its schema, writer and metadata."""
    return {field: value for field, value in footer.items() if field not in (_FILE_ROWS, _FILE_GROUPS)}


def _stacked_footer(parts: Sequence[_Part]) -> Struct | None:
    groups = [group for part in parts for group in structs_in(part.footer, _FILE_GROUPS)]
    rows = sum(count_in(group, _GROUP_ROWS) for group in groups)
    if rows < _FEWEST_ROWS_IN_A_GROUP * max(len(groups), 1):
        return None
    footer, shift = parts[0].footer, 0
    for part in parts:
        for group in structs_in(part.footer, _FILE_GROUPS):
            _move_group(group, shift)
        shift += part.data_size
    set_count(footer, _FILE_ROWS, rows)
    structs_in(footer, _FILE_GROUPS)[:] = groups
    return footer


def _move_group(group: Struct, shift: int) -> None:
    _move(group, [_GROUP_OFFSET], shift)
    group.pop(_GROUP_ORDINAL, None)
    for chunk in structs_in(group, _GROUP_CHUNKS):
        _move(chunk, [_CHUNK_OFFSET], shift)
        _move(chunk[_CHUNK_METADATA][1], _METADATA_OFFSETS, shift)
        # They are optional, and hold offsets of their own.
        for field in _CHUNK_PAGE_INDEXES:
            chunk.pop(field, None)


def _move(struct: Struct, offsets: Sequence[int], shift: int) -> None:
    """An offset of 0 means none."""
    for field in offsets:
        if field in struct and (offset := count_in(struct, field)):
            set_count(struct, field, offset + shift)
