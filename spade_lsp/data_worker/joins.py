"""Counts how the keys of a join match, without doing the join."""

from typing import NamedTuple

import polars as pl

from spade_blocks.findings import ArgLocation, Finding
from spade_blocks.tables.model import Derivation
from spade_blocks.wording import counted, listed, quoted
from spade_lsp.snapshot.facts import JoinFacts


class KeyMatches(NamedTuple):
    facts: JoinFacts | None
    """For a join of two tables."""
    warnings: list[Finding]
    rows: float
    """At most, in the result."""


def count_matches(derivation: Derivation) -> KeyMatches:
    keys, frames = derivation.join_keys, derivation.joined
    names = [f"key {number}" for number in range(len(keys))]
    sides = pl.concat(
        frame.select(*(pl.col(key).alias(name) for key, name in zip(keys, names, strict=True)), side=pl.lit(number))
        for number, frame in enumerate(frames)
    ).collect()
    side, count = pl.col("side"), pl.col("len")
    by_key = (
        sides.drop_nulls()
        .group_by(*names, "side")
        .len()
        .group_by(names)
        .agg(
            tables=pl.len(),
            repeating=(count > 1).sum(),
            rows=count.cast(pl.Float64).product(),
            left=count.filter(side == 0).sum(),
            right=count.filter(side == 1).sum(),
        )
    )
    matched = by_key.filter(pl.col("tables") > 1)
    heights = [int((sides["side"] == number).sum()) for number in range(len(frames))]
    facts = None
    if len(frames) == 2:
        unmatched = (height - int(matched[name].sum()) for height, name in zip(heights, ("left", "right"), strict=True))
        facts = JoinFacts(next(unmatched), next(unmatched), int(matched.filter(pl.col("right") > 1)["left"].sum()))
    location, column = _spanning([key.location for key in keys]), keys[0] if len(keys) == 1 else None
    warnings = []
    if matched.is_empty() and len(frames) > 1 and all(heights):
        first, second = (_example(sides.filter(side == number).select(names)) for number in (0, 1))
        message = (
            f"no value of {listed(keys)} is in both tables: one has {first}, and the other {second}; "
            "if only their spelling differs, mend it with TRIM, UPPER or CAST in base.mutate"
        )
        warnings.append(Finding("no-matching-keys", message, location, column))
    if not (repeated := matched.filter(pl.col("repeating") > 1)).is_empty():
        worst = repeated.sort("rows", *names, descending=[True, *[False] * len(names)]).head(1)
        message = (
            f"both sides repeat values of {listed(keys)}, so rows multiply: {_example(worst.select(names))} alone "
            f"gives {counted(int(worst['rows'].item()), 'row')}; add a key, or summarise one side with base.group_by"
        )
        warnings.append(Finding("repeated-keys", message, location, column))
    return KeyMatches(facts, warnings, float(matched["rows"].sum()))


def _example(keys: pl.DataFrame) -> str:
    rows = keys.drop_nulls().head(1).rows()
    return "only nulls" if not rows else quoted(rows[0][0] if keys.width == 1 else list(rows[0]))


def _spanning(locations: list[ArgLocation]) -> ArgLocation:
    first, last = locations[0].span, locations[-1].span
    return ArgLocation(locations[0].arg, (first[0], last[1]) if first and last else None)
