"""The bundled collections, `base`, `data` and `table`. A block is imported on first use, since Polars loads slowly."""

LIBRARIES = ("polars", "python_calamine", "pyarrow", "xlsxwriter")
"""Those whose upgrade can change a block's result."""
PREVIEWED_EXTENSIONS = (
    *(
        text + packing
        for text in (".csv", ".tsv", ".jsonl", ".ndjson")
        for packing in ("", ".gz", ".bz2", ".xz", ".zst")
    ),
    *(".parquet", ".pq", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
)
"""Not `.json` or `.zip`, which are mostly something else."""
