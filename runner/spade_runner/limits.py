"""Sizes past which a run is refused. docs/running.md lists them."""

ITEMS_PER_EXPANSION = 1_000_000
EXPANSION_BYTES = 256 * 2**20
EXPANSION_DEPTH = 32
INVOCATIONS_PER_RUN = 2_000_000
