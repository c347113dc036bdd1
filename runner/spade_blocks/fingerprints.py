"""Text that changes whenever what a bundled block reads from outside its working folder does."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, get_args

from spade_blocks.args.declarations import ReadSyntax, WriteSyntax
from spade_blocks.args.paths import parse_path
from spade_blocks.args.text import ArgText
from spade_blocks.findings import BlockError
from spade_blocks.registry import BLOCKS, BundledBlock
from spade_blocks.storage import resolve
from spade_blocks.storage.resource import ResourceInfo
from spade_blocks.storage.retries import retrying_briefly
from spade_blocks.wording import without_credentials


class SourceVersion(NamedTuple):
    uri: str
    """Without credentials. Empty where a block names a source, and none can be found."""
    version: str | None
    """None if a change could go unnoticed."""
    size: int | None = None


def source_versions(name: str, args: Mapping[str, object], base: Path) -> list[SourceVersion] | None:
    """Empty for a block that reads only its inputs. None for one that writes outside its working folder."""
    block = BLOCKS[name]
    syntaxes = {arg.syntax for name, arg in block.args.items() if args.get(name) or not arg.optional}
    if not syntaxes.isdisjoint(get_args(WriteSyntax)):
        return None
    if syntaxes.isdisjoint(get_args(ReadSyntax)):
        return []
    # The block meets the same fault when it runs, and reports it. With no files it runs to repeat its warning.
    with suppress(BlockError), retrying_briefly():
        if files := _sources(block, args, base.absolute()):
            return list(map(_version, files))
    return [SourceVersion("", None)]


def url_version(url: str) -> SourceVersion:
    """For a URL in the args of a user's block."""
    with suppress(BlockError), retrying_briefly():
        return _version(resolve(parse_path(ArgText.written("url", url)), Path()).stat_file())
    return SourceVersion(without_credentials(url), None)


def _sources(block: BundledBlock, args: Mapping[str, object], base: Path) -> list[ResourceInfo]:
    if block.source_lister:
        lister = block.load(block.source_lister)
        return list(lister(base, **block.parse_args(args, lister)))
    return [resolve(uri, base).stat_file()] if (uri := block.source_uri(args)) else []


def _version(file: ResourceInfo) -> SourceVersion:
    state = json.dumps([file.version, file.content_type]).encode()
    return SourceVersion(file.resource.uri, file.version and hashlib.sha256(state).hexdigest()[:32], file.size)
