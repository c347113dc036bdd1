"""Keys that change with a block's args, code and local sources, and with all that is upstream of it.

Unlike a cache key, one can be worked out without the network and without running anything. So an editor can tell
whether an earlier result still stands for a block.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from spade_blocks.args.paths import is_remote_url
from spade_blocks.args.placeholders import uses_item
from spade_runner import bundled
from spade_runner.errors import RunError
from spade_runner.preparation.commands import BlockCollection, find_collection, find_command
from spade_runner.preparation.sources import Sources, bundled_sources, named_paths, named_sources
from spade_runner.system import files


def offline_key(
    name: str,
    manifest: Path,
    code: str,
    args: dict[str, Any],
    sources: str | None,
    inputs: Mapping[str, tuple[str, str]],
    depends_on: Iterable[str],
    known: Mapping[str, str | None],
) -> str | None:
    """`inputs` and `depends_on` name blocks as `known` does. None if a change could go unnoticed."""
    upstream = [known.get(block) for block in depends_on]
    if sources is None or None in upstream:
        return None
    wires = sorted((port, known[block], output) for port, (block, output) in inputs.items())
    return files.digest_of(name, files.file_digest(str(manifest)), code, sorted(args.items()), sources, wires, upstream)


def local_sources(name: str, args: dict[str, Any], base: Path, is_bundled: bool) -> str | None:
    if is_bundled:
        return sources_digest(Sources([]) if names_url(args) else bundled_sources(name, args, base))
    paths = named_paths(args)
    # Which files an item names shows only in a run.
    return None if uses_item(paths) else sources_digest(named_sources(paths, [], base))


def sources_digest(sources: Sources) -> str | None:
    return None if sources.why_uncached else sources.fingerprint.digest


def names_url(args: dict[str, Any]) -> bool:
    texts = (value for value in args.values() if isinstance(value, str))
    return any(map(is_remote_url, texts))


def own_collection(name: str, manifest: Path, entrypoint: str | None) -> BlockCollection | None:
    """The collection whose code a block runs, or would if it had any. None where the bundled block runs."""
    folder = manifest.parent.parent.resolve()
    try:
        collection = find_collection(folder)
        find_command(collection, entrypoint or manifest.stem)
    except RunError:
        return None if bundled.has_block(name) else BlockCollection(folder, "manifests")
    return collection
