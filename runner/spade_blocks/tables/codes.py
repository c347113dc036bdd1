"""Codes and keys: values that a person takes for the same, and a join or a group does not."""

from collections.abc import Iterable, Iterator

import polars as pl

from spade_blocks.args.text import location_of
from spade_blocks.findings import Finding
from spade_blocks.tables.model import column_named
from spade_blocks.wording import quoted


def lookalike_warnings(frames: Iterable[pl.LazyFrame], name: str, role: str = "column") -> Iterator[Finding]:
    """For values of a column, over all the frames, that differ only in case, outer spaces or leading zeros."""
    column = pl.concat(frame.select(column_named(name)) for frame in frames)
    if column.collect_schema().dtypes() != [pl.String] or _is_uniform(column):
        return
    plain = pl.first().str.strip_chars().str.to_lowercase().str.replace("^0+([0-9])", "$1").alias("plain")
    spellings = column.select(pl.first().alias("written")).unique().with_columns(plain)
    alike = spellings.filter(pl.col("plain").is_duplicated()).sort("plain", "written").head(2).collect()
    if not alike.is_empty():
        message = (
            f"{role} {quoted(name)} has both {' and '.join(map(quoted, alike['written']))}; "
            "if such values are one, spell them alike with TRIM, UPPER or CAST in base.mutate"
        )
        yield Finding("lookalike-values", message, location_of(name), name)


def code_width(codes: pl.LazyFrame) -> int | None:
    """How many digits an integer must be padded to, to be spelled like these codes. None if no one width does."""
    length = pl.first().str.len_bytes()
    shortest, longest_zero_led = (
        codes.select(shortest=length.min(), zero_led=length.filter(pl.first().str.contains("^0.")).max())
        .collect()
        .row(0)
    )
    if longest_zero_led is None:
        return 0
    return int(shortest) if shortest == longest_zero_led else None


def _is_uniform(column: pl.LazyFrame) -> bool:
    """Rules lookalikes out for most ids and codes, at far less cost than finding the distinct values."""
    value, length = pl.first(), pl.first().str.len_bytes()
    is_trimmed = (value == value.str.strip_chars()).all()
    has_one_case = (value == value.str.to_lowercase()).all() | (value == value.str.to_uppercase()).all()
    is_padded_alike = ~value.str.starts_with("0").any() | (length.min() == length.max())
    return bool(column.select(is_trimmed & has_one_case & is_padded_alike).collect().item())
