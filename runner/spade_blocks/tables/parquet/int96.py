"""INT96, in which Spark, Hive and Impala store times. It holds any year to the nanosecond, and no type of ours does."""

from collections.abc import Callable, Collection, Iterator

import polars as pl

from spade_blocks.findings import Finding
from spade_blocks.tables.model import TableResult, column_named
from spade_blocks.tables.times import fits_unit
from spade_blocks.wording import quoted

Scan = Callable[[Collection[str]], pl.LazyFrame]
"""Takes the columns to read in microseconds."""


def read_int96(scan: Scan, names: Collection[str], label: str) -> TableResult:
    """Each of these columns is read in nanoseconds, unless it has a year that they cannot hold, such as 9999."""
    if not names:
        return TableResult(scan(()))
    fine, coarse = scan(()), scan(names)
    far, warnings = [], []
    for name in names:
        pairs = list(
            zip(_times(fine.select(column_named(name))), _times(coarse.select(column_named(name))), strict=True)
        )
        pairs = [(ns, us) for ns, us in pairs if ns.collect_schema() != us.collect_schema()]
        if all(us.select(_is_near().all()).collect().item() for _, us in pairs):
            continue
        far.append(name)
        if any(_has_nanoseconds(ns, us) for ns, us in pairs):
            message = (
                f"column {quoted(name)} of {label} is read to the microsecond, and loses its nanoseconds, "
                "since it has years outside 1677 to 2262"
            )
            warnings.append(Finding("changed-values", message, column=name))
    return TableResult(scan(far), warnings)


def _is_near() -> pl.Expr:
    return fits_unit(pl.first(), "us", "ns")


def _has_nanoseconds(in_nanoseconds: pl.LazyFrame, in_microseconds: pl.LazyFrame) -> bool:
    is_finer = ~fits_unit(pl.first(), "ns", "us")
    tests = [in_nanoseconds.select(finer=is_finer), in_microseconds.select(near=_is_near())]
    return bool(pl.concat(tests, how="horizontal").select(pl.all_horizontal(pl.all()).any()).collect().item())


def _times(column: pl.LazyFrame) -> Iterator[pl.LazyFrame]:
    """The column if it holds times, or else each that is nested in it."""
    match dtype := column.collect_schema().dtypes()[0]:
        case pl.Datetime():
            yield column
        case pl.List():
            yield from _times(column.select(pl.first().explode()))
        case pl.Map():
            yield from _times(column.select(pl.first().map.entries()))
        case pl.Struct():
            for index in range(len(dtype.fields)):
                yield from _times(column.select(pl.first().struct[index]))
