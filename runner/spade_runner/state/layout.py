"""Names inside the store. A change that would misread what a release stored needs a new FORMAT.

The bundled blocks keep one folder there themselves, `spade_blocks.conventions.WRITTEN_TABLES`.
"""

ROOT = ".spade"
FORMAT = 1

CACHE = "cache"
"""A link for each cache key, to the working folder that holds its result."""
RUNS = "runs"
"""`<pipeline>/<run>/<invocation>/`: working folders. They never move, so paths that blocks write down stay true."""
PREVIEWS = "previews"
"""The preview of each table, by its content and by the code that read it."""
LATEST = "latest"
"""For each offline key, the files that the block last gave."""
BLOCK_CACHES = "block-caches"
"""Each collection's XDG_CACHE_HOME."""
DEBUG_LOG = "debug.log"
"""In a run's folder, if it was asked for or the run met a bug."""
RECORD = ".result.json"
"""In a working folder whose result can be reused."""
