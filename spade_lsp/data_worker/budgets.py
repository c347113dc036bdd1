"""How much the worker reads and keeps. docs/data.md states these for users."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Budgets:
    source_bytes: int = 20 * 10**6
    """What one block brings in is read whole up to this size, which its files share."""
    sample_bytes: int = 10**6
    """How much of a larger CSV file is read, once it is unpacked."""
    sample_rows: int = 10_000
    """How much of any other large table is kept."""
    table_cells: int = 8 * 10**6
    items: int = 200
    """Of one map."""
    parts: int = 500
    """Of a folder that is read as one table."""
    pipeline_bytes: int = 250 * 10**6
    """Once a pipeline's tables take this much, those that follow are samples."""
    cache_bytes: int = 300 * 10**6
    cache_entries: int = 10_000
