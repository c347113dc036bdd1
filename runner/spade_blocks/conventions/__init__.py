"""What the runner and the bundled blocks must agree on about the files of a working folder."""

ITEMS_PER_EXPANSION = 1_000_000
