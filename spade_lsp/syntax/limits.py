"""Bounds that keep any input quick to refuse. Each is far above real use, and is listed in docs/pipelines.md."""

MAX_SIZE = 8_000_000
MAX_DEPTH = 100
MAX_NODES = 500_000
MAX_ENTRIES = 50_000
MAX_ALIAS_EXPANSION = 200_000

TOO_LARGE = f"the file is larger than {MAX_SIZE // 1_000_000} MB"
