"""The bundled collections, `base` and `data`. Each block is imported on first use, since Polars is slow to load."""

LIBRARIES = ("polars",)
"""Those whose upgrade can change a block's result."""
PREVIEWED_EXTENSIONS = (".csv", ".tsv", ".parquet", ".pq")
