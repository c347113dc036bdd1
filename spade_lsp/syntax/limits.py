"""Limits past which a file is refused, so that none takes long. docs/pipelines.md lists them."""

MAX_SIZE = 8_000_000
MAX_DEPTH = 100
MAX_NODES = 500_000
MAX_ENTRIES = 50_000
MAX_ALIAS_EXPANSION = 200_000

TOO_LARGE = f"the file is larger than {MAX_SIZE // 1_000_000} MB"
