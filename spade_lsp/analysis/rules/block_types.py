"""That each block names a type which exists and can be used."""

from collections.abc import Iterator
from functools import partial

from spade_lsp.analysis.diagnostics import Diagnostic, Fix, Related, Rule
from spade_lsp.analysis.model import Analysis, Block, Word
from spade_lsp.analysis.reading import word_at
from spade_lsp.analysis.rewriting import change_to
from spade_lsp.analysis.rules.manifests import INVALID_MANIFEST, MISSING_PORT
from spade_lsp.analysis.unknown_types import explain_unknown_type
from spade_lsp.analysis.wording import code
from spade_lsp.catalog.block_type import BlockType
from spade_lsp.catalog.catalog import Catalog

UNKNOWN_BLOCK = Rule(
    "unknown-block",
    "error",
    "No manifest declares this type of block, or the block has no `name`. The message says where manifests were looked "
    "for, and whether the block needs one of Spade's collections installed, as `data.fia` does. Fix: the nearest type, "
    "or [create the block](editors.md#a-new-block).",
)
MAP_WITHOUT_EXPANSION = Rule(
    "map-without-expansion", "error", "The block's manifest says `kind: map`, but has no output of type `expansion`."
)
REDUCE_WITHOUT_COLLECTION = Rule(
    "reduce-without-collection",
    "error",
    "The block's manifest says `kind: reduce`, but has no input of type `collection`.",
)
VERSION_NOT_INSTALLED = Rule(
    "version-not-installed", "warning", "The pinned `version` was not found, so another is used. Fix: pin that one."
)


def check(block: Block, catalog: Catalog) -> Iterator[Diagnostic]:
    if block.name is None:
        if "name" not in block.fields or block.fields["name"].value.is_null:
            yield UNKNOWN_BLOCK.at(block.head, "this block has no `name`, which says what type of block it is")
    elif not block.name.text:
        yield UNKNOWN_BLOCK.at(block.name.node, "`name` is still blank; it says what type of block this is")
    elif block.type is None:
        message, meant = explain_unknown_type(block.name.text, catalog)
        yield UNKNOWN_BLOCK.at(block.name.node, message, change_to(block.name.node, meant))
    else:
        yield from _check_type(block, block.name, block.type)


def declared(block: Block, *path: str) -> list[Related]:
    """Points at a part of the block's manifest."""
    if block.type is None:
        return []
    return [Related(block.type.locate(*path), f"{code(path[-1])} of {code(block.type_name)}", block.type.source)]


def _check_type(block: Block, name: Word, block_type: BlockType) -> Iterator[Diagnostic]:
    manifest = block_type.manifest
    if manifest is None:
        related = [Related(problem.span, problem.message, block_type.source) for problem in block_type.problems[:10]]
        message = f"the manifest of {code(name.text)} cannot be used: {block_type.problems[0].message}"
        yield INVALID_MANIFEST.at(name.node, f"{message} (in {block_type.source.path})", related=related)
        return
    if manifest.lacks_its_port:
        rule = MAP_WITHOUT_EXPANSION if manifest.kind == "map" else REDUCE_WITHOUT_COLLECTION
        message = f"{code(name.text)} is a {manifest.kind}, but its manifest has no {MISSING_PORT[manifest.kind]}"
        yield rule.at(name.node, message, related=declared(block, "kind"))
    pinned = word_at(block.fields, "version")
    if pinned and pinned.text and not block_type.has_version(pinned.text):
        used = block_type.release or manifest.version
        message = f"version {code(pinned.text)} of {code(name.text)} is not installed, so {code(used)} is used"
        yield VERSION_NOT_INSTALLED.at(pinned.node, message, partial(_repin, pinned, used))


def _repin(pinned: Word, used: str, analysis: Analysis) -> Iterator[Fix]:
    yield Fix(f"Pin version {code(used)}", [analysis.editor.replace(pinned.node, used)])
