"""Sizes past which a run is refused, or the cache is cut. docs/running.md lists them."""

from spade_blocks import conventions

ITEMS_PER_EXPANSION = conventions.ITEMS_PER_EXPANSION
EXPANSION_BYTES = 256 * 2**20
EXPANSION_DEPTH = 32
INVOCATIONS_PER_RUN = 2_000_000
OUTPUT_DEPTH = 100
CACHE_BYTES = 2 * 10**9
