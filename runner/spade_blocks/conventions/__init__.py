"""What the runner and the bundled blocks must agree on about the files of a working folder."""

ITEMS_PER_EXPANSION = 1_000_000
WRITTEN_TABLES = ".spade/v1/written"
"""From the pipeline's folder. For each `uri` of table.write, the SHA-256 of what it last saved there."""
