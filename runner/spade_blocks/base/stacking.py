"""base.reduce_stack."""

from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest

import polars as pl

from spade_blocks.findings import ArgLocation, BlockError, Finding
from spade_blocks.tables.codes import code_width, lookalike_warnings
from spade_blocks.tables.common_types import (
    cast_to,
    differ_only_in_storage,
    first_conflict,
    lossless_type,
    remedy_for,
    supertype,
)
from spade_blocks.tables.model import Table, TableResult, column_named, tables_with_columns
from spade_blocks.wording import listed, quoted

_LARGEST_EXACT_FLOAT = 2**53
_FEWEST_SHARED = 3


def reduce_stack(tables: list[Table], strict: bool) -> TableResult:
    if not (tables := tables_with_columns(tables)):
        return TableResult(pl.LazyFrame())
    if strict:
        for table in tables[1:]:
            _require_same_columns(tables[0], table)
    names = list(dict.fromkeys(name for table in tables for name in table.schema))
    warnings = list(_letter_case_warnings(tables, names)) or list(_renaming_warnings(tables))
    schema = pl.Schema({name: _common_type([t for t in tables if name in t.schema], name) for name in names})
    for name, dtype in schema.items():
        integers = [t for t in tables if name in t.schema and t.schema[name].is_integer()]
        if integers and dtype == pl.String:
            tables = _with_integers_as_codes(tables, name)
            warnings += lookalike_warnings((t.frame for t in tables if name in t.schema), name)
        elif integers and dtype.is_float():
            warnings += _rounding_warnings(integers, name)
    return TableResult(pl.concat(_conformed(table, schema) for table in tables), warnings)


def _letter_case_warnings(tables: list[Table], names: list[str]) -> Iterator[Finding]:
    spellings = Counter(name.casefold() for name in names)
    alike = [name for name in names if spellings[name.casefold()] > 1 and any(name not in t.schema for t in tables)]
    if alike:
        message = f"{listed(alike)} were stacked as separate columns; if they are one, name them alike in every table"
        yield Finding("lookalike-columns", message, column=alike[0])


def _renaming_warnings(tables: list[Table]) -> Iterator[Finding]:
    """Tables may differ on purpose. It is a slip if one has a new name in place of one that most of them have."""
    counts = Counter(name for table in tables for name in table.schema)
    usual = {name for name, count in counts.items() if 2 * count > len(tables)}
    for table in tables if len(usual) > _FEWEST_SHARED else ():
        missing, own = usual - set(table.schema), set(table.schema) - usual
        if len(missing) != 1 or len(own) != 1:
            continue
        [expected], [found] = missing, own
        if not any(expected in each.schema and found in each.schema for each in tables):
            message = (
                f"{table.label} has {quoted(found)} where the others have {quoted(expected)}, "
                "so its rows lack that column; if they are one, name them alike in every table"
            )
            yield Finding("lookalike-columns", message, column=expected)
            return


def _require_same_columns(first: Table, table: Table) -> None:
    for position, columns in enumerate(zip_longest(table.schema.items(), first.schema.items()), 1):
        if not _are_alike(*columns):
            found, expected = (f"{quoted(column[0])} ({column[1]})" if column else "absent" for column in columns)
            raise BlockError(
                "column-type",
                f"column {position} is {found} in {table.label} but {expected} in {first.label}; "
                "set `strict: false` to stack tables that differ",
                ArgLocation("strict"),
            )


def _are_alike(column: tuple[str, pl.DataType] | None, other: tuple[str, pl.DataType] | None) -> bool:
    return bool(column and other and column[0] == other[0] and differ_only_in_storage(column[1], other[1]))


def _common_type(tables: list[Table], name: str) -> pl.DataType:
    if len({table.schema[name] for table in tables}) == 1:
        return tables[0].schema[name]
    first, *others = [table for table in tables if not table.is_all_null(name)] or tables[:1]
    if dtype := lossless_type([first, *others], name):
        return dtype
    dtypes = dict.fromkeys(table.schema[name] for table in (first, *others))
    if all(each.is_numeric() for each in dtypes) and (dtype := supertype(dtypes)):
        return dtype
    # County codes are text in Alabama's file, where they begin with a zero, and integers in Maine's.
    if all(table.schema[name].is_integer() or table.holds_codes(name) for table in (first, *others)):
        return pl.String()
    other = first_conflict([first, *others], name)
    usual = "mend the odd values, or give it one type with CAST or TRY_CAST in base.mutate"
    raise BlockError(
        "column-type",
        f"cannot stack: column {quoted(name)} is {first.schema[name]} in {first.label} but {other.schema[name]} in "
        f"{other.label}; {remedy_for(first.schema[name], other.schema[name], name) or usual}",
        column=name,
    )


def _with_integers_as_codes(tables: list[Table], name: str) -> list[Table]:
    codes = [table.frame.select(column_named(name)) for table in tables if table.schema.get(name) == pl.String]
    as_code = column_named(name).cast(pl.String).str.zfill((codes and code_width(pl.concat(codes))) or 0)
    return [Table(t.frame.with_columns(as_code), t.label) if name in t.schema else t for t in tables]


def _rounding_warnings(tables: list[Table], name: str) -> Iterator[Finding]:
    is_too_long = (column_named(name).cast(pl.Int128).abs() > _LARGEST_EXACT_FLOAT).any()
    if pl.concat(table.frame.select(is_too_long) for table in tables).collect().to_series().any():
        message = f"column {quoted(name)} has fractions in some tables, so its integers of over 15 digits were rounded"
        yield Finding("rounded-integers", message, column=name)


def _conformed(table: Table, schema: pl.Schema) -> pl.LazyFrame:
    if table.schema == schema:
        return table.frame
    columns = (cast_to(dtype, table, name) for name, dtype in schema.items())
    return table.frame.with_columns(columns).select(pl.selectors.by_name(schema.names()))
