"""base.join and base.reduce_join."""

from itertools import chain, count
from typing import cast

import polars as pl
from polars._typing import JoinStrategy

from spade_runner.blocks.call import Call
from spade_runner.blocks.errors import BlockError, quoted
from spade_runner.blocks.tables.files import Table, read_table, read_tables, write_table
from spade_runner.blocks.tables.spellings import code_width, warn_of_lookalikes


def join(call: Call) -> None:
    keys, how = _arguments(call)
    left, right = _with_matching_keys([read_table(call, "left"), read_table(call, "right")], keys)
    write_table(call, _join(left, right, keys, how, keep_right_keys=how == "full"))


def reduce_join(call: Call) -> None:
    keys, how = _arguments(call)
    tables = read_tables(call)
    result, *others = _with_matching_keys(tables, keys) if tables else [pl.LazyFrame()]
    for other in others:
        # Step by step, since planning one query over hundreds of tables takes longer than running it.
        result = _join(result, other, keys, how, keep_right_keys=False).collect().lazy()
    write_table(call, result)


def _arguments(call: Call) -> tuple[list[str], JoinStrategy]:
    how = call.args.choice("how", ["inner", "left", "right", "outer", "full"])
    return list(dict.fromkeys(call.args.names("on"))), cast(JoinStrategy, "full" if how == "outer" else how)


def _join(
    left: pl.LazyFrame, right: pl.LazyFrame, keys: list[str], how: JoinStrategy, *, keep_right_keys: bool
) -> pl.LazyFrame:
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
        left_on=keys,
        right_on=right_keys,
        how=how,
        coalesce=not keep_right_keys,
        maintain_order="left_right",
    )
    return joined.with_columns(map(pl.coalesce, keys, right_keys)) if keep_right_keys else joined


def _free_name(name: str, taken: set[str]) -> str:
    candidates = (f"{name}_right{number}" for number in chain([""], count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def _with_matching_keys(tables: list[Table], keys: list[str]) -> list[pl.LazyFrame]:
    if faults := [fault for table in tables if (fault := table.lacks(keys))]:
        raise BlockError(f"cannot join: {'; '.join(faults)}")
    conversions = [_key_conversion(tables, key) for key in keys]
    frames = [table.frame.with_columns(conversions) for table in tables]
    for key in keys:
        warn_of_lookalikes(pl.concat(frame.select(key) for frame in frames), f"the key {quoted(key)}")
    return frames


def _key_conversion(tables: list[Table], key: str) -> pl.Expr:
    """The key in a type that all the tables share."""
    column = pl.col(key)
    if len({table.schema[key] for table in tables}) == 1:
        return column
    filled = [table for table in tables if not table.is_void(key)] or tables[:1]
    first = filled[0]
    if not (other := next((table for table in filled if table.schema[key] != first.schema[key]), None)):
        return column.cast(first.schema[key])
    if all(table.holds_text(key) for table in filled):
        return column.cast(pl.String)
    texts = [table for table in filled if not table.schema[key].is_integer()]
    if not texts:
        return column.cast(pl.Int64)
    codes = (table.frame.select(key) for table in texts)
    if all(table.holds_codes(key) for table in texts) and (width := code_width(pl.concat(codes))) is not None:
        return column.cast(pl.String).str.zfill(width)
    raise BlockError(
        f"cannot join: the key {quoted(key)} is {first.schema[key]} in {first.label} but {other.schema[key]} in "
        f"{other.label}; give it one type in base.mutate, for example with CAST({quoted(key)} AS BIGINT)"
    )
