"""Sums up a column as a histogram, or as its commonest values."""

from typing import Any

import polars as pl

from spade_blocks.wording import counted
from spade_lsp.data_worker.viewer.cells import cell_texts, is_plain
from spade_lsp.snapshot.contents import Bar, Distribution

_BINS = 20
_COMMONEST = 5
_MOST_COUNTED = 200_000
"""Distinct values. Counting each of more would take memory that grows with the table."""

_VALUE = pl.col("value")


def distribution_of(column: pl.LazyFrame) -> Distribution:
    values = column.select(value=pl.nth(0))
    dtype = values.collect_schema()["value"]
    rows, missing = values.select(pl.len(), _VALUE.null_count()).collect().row(0)
    if rows == missing or not is_plain(dtype):
        return Distribution("values", [], rows, missing, "no values" if rows == missing else "")
    present = values.drop_nulls()
    if dtype.is_numeric() or dtype.is_temporal():
        finite = present.filter(_VALUE.is_finite()) if dtype.is_float() else present
        if histogram := _histogram(finite, dtype):
            bars, extent = histogram
            left_out = rows - missing - sum(bar.count for bar in bars)
            others = f", and {left_out:,} NaN or infinite" * bool(left_out)
            return Distribution("histogram", bars, rows, missing, extent + others)
    bars, summary = _commonest(present, rows - missing)
    return Distribution("values", bars, rows, missing, summary)


def _histogram(values: pl.LazyFrame, dtype: pl.DataType) -> tuple[list[Bar], str] | None:
    """None if there is no range to divide."""
    is_whole = dtype.is_temporal() or (dtype.is_integer() and dtype not in (pl.Int128, pl.UInt128))
    number = _VALUE.to_physical().cast(pl.Int128) if is_whole else _VALUE.cast(pl.Float64)
    least, greatest = values.select(least=number.min(), greatest=number.max()).collect().row(0)
    if least == greatest:
        return None
    if isinstance(least, int):
        # Each bin gets as many whole numbers, or an even spread would look jagged.
        width = -(-(greatest - least + 1) // _BINS)
        starts = list(range(least, greatest + 1, width))
        ends = [min(start + width - 1, greatest) for start in starts]
        place = (number - least) // width
    else:
        width = (greatest / _BINS - least / _BINS) or greatest - least
        starts = [least * (1 - index / _BINS) + greatest * (index / _BINS) for index in range(_BINS)]
        ends = [*starts[1:], greatest]
        place = (number / width - least / width).floor().clip(0, _BINS - 1)
    counts = dict(values.group_by(place.cast(pl.Int64, strict=False)).len().collect().rows())
    edges = _labels([*starts, *ends], dtype)
    firsts, lasts = edges[: len(starts)], edges[len(starts) :]
    labels = [first if first == last else f"{first} to {last}" for first, last in zip(firsts, lasts, strict=True)]
    return [Bar(label, counts.get(index, 0)) for index, label in enumerate(labels)], f"{firsts[0]} to {lasts[-1]}"


def _labels(edges: list[Any], dtype: pl.DataType) -> list[str]:
    if dtype.is_temporal():
        return cell_texts(pl.Series(edges, dtype=pl.Int64).cast(dtype)).to_list()
    if isinstance(edges[0], int):
        return list(map(str, edges))
    by_digits = ([f"{edge:.{digits}g}" for edge in edges] for digits in range(6, 18))
    return next(labels for labels in by_digits if len(set(labels)) == len(set(edges)))


def _commonest(values: pl.LazyFrame, rows: int) -> tuple[list[Bar], str]:
    if rows > _MOST_COUNTED:
        estimate = values.select(_VALUE.hash().approx_n_unique()).collect().item()
        if estimate > _MOST_COUNTED:
            return [], f"about {float(f'{min(estimate, rows):.2g}'):,.0f} distinct values"
    counts = values.group_by("value").len().collect()
    top = counts.sort("len", "value", descending=[True, False]).head(_COMMONEST)
    if counts.height == rows > _COMMONEST:
        return [], f"{rows:,} values, all distinct"
    return list(map(Bar, cell_texts(top["value"]), top["len"])), counted(counts.height, "distinct value")
