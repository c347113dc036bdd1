"""base.join and base.reduce_join."""

from itertools import chain, count
from typing import Literal

import polars as pl

from spade_blocks.args.text import ArgText
from spade_blocks.findings import BlockError, Finding
from spade_blocks.tables.codes import code_width, lookalike_warnings
from spade_blocks.tables.common_types import cast_to, first_conflict, lossless_type, remedy_for
from spade_blocks.tables.compaction import compacted
from spade_blocks.tables.model import (
    Derivation,
    NewColumn,
    Table,
    TableResult,
    column_named,
    columns_named,
    tables_with_columns,
)
from spade_blocks.wording import quoted

JoinType = Literal["inner", "left", "right", "outer", "full"]


def join(left: Table, right: Table, on: list[ArgText], how: JoinType) -> TableResult:
    left.require_any_column()
    right.require_any_column()
    keys = list(dict.fromkeys(on))
    (first, second), warnings = _with_matching_keys([left, right], keys)
    frame, renamed = _join(first, second, keys, how, keep_right_keys=how in ("outer", "full"))
    derivation = _derivation([left, right], [first, second], keys, how, [renamed])
    return TableResult(compacted(frame), warnings, derivation=derivation)


def reduce_join(tables: list[Table], on: list[ArgText], how: JoinType) -> TableResult:
    if not (tables := tables_with_columns(tables)):
        return TableResult(pl.LazyFrame())
    keys = list(dict.fromkeys(on))
    frames, warnings = _with_matching_keys(tables, keys)
    result, renamings = frames[0], []
    for other in frames[1:]:
        joined, renamed = _join(result, other, keys, how, keep_right_keys=False)
        # Step by step, since planning one query over hundreds of tables takes longer than running it.
        result = joined.collect().lazy()
        renamings.append(renamed)
    return TableResult(result, warnings, derivation=_derivation(tables, frames, keys, how, renamings))


def _derivation(
    tables: list[Table], frames: list[pl.LazyFrame], keys: list[ArgText], how: JoinType, renamings: list[dict[str, str]]
) -> Derivation:
    clashes = {
        new: NewColumn("clash", reads=[old], table=None if old in keys else table)
        for table, renamed in zip(tables[1:], renamings, strict=True)
        for old, new in renamed.items()
    }
    looked_up = {"inner": [], "left": tables[1:], "right": tables[:-1]}.get(how, tables)
    return Derivation(clashes, needs_whole=looked_up, join_keys=keys, joined=frames)


def _join(
    left: pl.LazyFrame, right: pl.LazyFrame, keys: list[ArgText], how: JoinType, *, keep_right_keys: bool
) -> tuple[pl.LazyFrame, dict[str, str]]:
    """The result, and the new names of the right table's columns."""
    left_names, right_names = set(left.collect_schema()), right.collect_schema().names()
    taken = left_names | set(right_names)
    renamed = {
        name: _free_name(name, taken)
        for name in right_names
        if name in left_names and (keep_right_keys or name not in keys)
    }
    right_keys = [renamed.get(key, key) for key in keys]
    joined = left.join(
        right.rename(renamed),
        left_on=columns_named(keys),
        right_on=columns_named(right_keys),
        how="full" if how == "outer" else how,
        coalesce=not keep_right_keys,
        maintain_order="left_right",
    )
    if keep_right_keys:
        joined = joined.with_columns(map(pl.coalesce, columns_named(keys), columns_named(right_keys)))
    return joined, renamed


def _free_name(name: str, taken: set[str]) -> str:
    candidates = (f"{name}_right{number}" for number in chain([""], count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def _with_matching_keys(tables: list[Table], keys: list[ArgText]) -> tuple[list[pl.LazyFrame], list[Finding]]:
    if faults := [fault for table in tables if (fault := table.unknown_columns(keys))]:
        message = f"cannot join: {'; '.join(fault.message for fault in faults)}"
        raise BlockError("unknown-column", message, faults[0].location, faults[0].column)
    conversions = zip(*(_key_conversions(tables, key) for key in keys), strict=True)
    frames = [table.frame.with_columns(each) for table, each in zip(tables, conversions, strict=True)]
    return frames, [warning for key in keys for warning in lookalike_warnings(frames, key, "the key")]


def _key_conversions(tables: list[Table], key: ArgText) -> list[pl.Expr]:
    """The key of each table, in a type that all share."""
    column = column_named(key)
    if len({table.schema[key] for table in tables}) == 1:
        return [column] * len(tables)
    filled = [table for table in tables if not table.is_all_null(key)] or tables[:1]
    if dtype := lossless_type(filled, key):
        return [cast_to(dtype, table, key) for table in tables]
    texts = [table for table in filled if not table.schema[key].is_integer()]
    if not texts:
        return [column.cast(pl.Int64)] * len(tables)
    codes = (table.frame.select(column) for table in texts)
    if all(table.holds_codes(key) for table in texts) and (width := code_width(pl.concat(codes))) is not None:
        return [column.cast(pl.String).str.zfill(width)] * len(tables)
    first = filled[0]
    other = first_conflict(filled, key)
    usual = f"give it one type in base.mutate, for example with CAST({quoted(key)} AS BIGINT)"
    raise BlockError(
        "column-type",
        f"cannot join: the key {quoted(key)} is {first.schema[key]} in {first.label} but {other.schema[key]} in "
        f"{other.label}; {remedy_for(first.schema[key], other.schema[key], key) or usual}",
        key.location,
        key,
    )
