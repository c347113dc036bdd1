"""Text that changes whenever what a bundled block reads from outside its working folder does."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import get_args

from spade_blocks.args.declarations import ReadSyntax, WriteSyntax
from spade_blocks.args.paths import parse_path
from spade_blocks.args.text import ArgText
from spade_blocks.findings import BlockError
from spade_blocks.registry import BLOCKS, BundledBlock
from spade_blocks.storage import resolve
from spade_blocks.storage.resource import ResourceInfo


def source_fingerprint(name: str, args: Mapping[str, object], base: Path) -> str | None:
    """Empty for a block that reads only its inputs. None if it must always run, as one that writes outside must."""
    block = BLOCKS[name]
    syntaxes = {arg.syntax for name, arg in block.args.items() if args.get(name) or not arg.optional}
    if not syntaxes.isdisjoint(get_args(WriteSyntax)):
        return None
    if syntaxes.isdisjoint(get_args(ReadSyntax)):
        return ""
    try:
        return _digest(_sources(block, args, base.absolute()))
    except BlockError:
        return None  # The block meets the same fault when it runs, and reports it.


def url_fingerprint(url: str) -> str | None:
    """For a URL in the args of a user's block. None if its server cannot say whether it has changed."""
    try:
        return _digest([resolve(parse_path(ArgText.written("url", url)), Path()).stat_file()])
    except BlockError:
        return None


def _sources(block: BundledBlock, args: Mapping[str, object], base: Path) -> list[ResourceInfo]:
    if block.source_lister:
        lister = block.load(block.source_lister)
        return list(lister(base, **block.parse_args(args, lister)))
    return [resolve(uri, base).stat_file()] if (uri := block.source_uri(args)) else []


def _digest(files: list[ResourceInfo]) -> str | None:
    # With no files the block runs again, and so repeats its warning.
    if not files or any(file.version is None for file in files):
        return None
    state = [(file.resource.uri, file.version, file.content_type) for file in files]
    return hashlib.sha256(json.dumps(state).encode()).hexdigest()
