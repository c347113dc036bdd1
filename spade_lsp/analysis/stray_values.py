"""Values that were written for an arg and did not reach it. A default must not be put in their place unasked."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from spade_blocks.wording import nearest
from spade_lsp.analysis import schema
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.analysis.reading import listed_inputs
from spade_lsp.syntax.nodes import AliasNode, Node, ScalarNode, fields_of, walk

# Text and comments count as much as keys do, since a slip of one character turns a key into either.
_NAME_OF_A_VALUE = re.compile(r"""(?<![\w-])([\w-]{1,80}+)["']?[ \t]*+[:=]""")
_LINE_LIKE_A_PAIR = re.compile(r"""[\r\n][ \t-]*+["']?[\w-]++(?:["']?[ \t]*+:|=)""")
_OWN_KEYS = {*schema.PIPELINE, *schema.BLOCK, *schema.REFERENCE}


def may_be_written_elsewhere(block: Block, missing: Collection[str], analysis: Analysis) -> bool:
    """Whether the file holds something that may have been meant for one of these args."""
    text, start, end = analysis.document.source.text, block.entry.start, block.entry.end
    if _has_unknown_names(block) or block in _blocks_with_faults(analysis):
        return True
    nodes = list(_with_aliased(block.entry))
    if any(isinstance(node, ScalarNode) and _LINE_LIKE_A_PAIR.search(text, node.start, node.end) for node in nodes):
        return True
    # A merge is shallow, so the block's own `args` hide all of those that it merges.
    aliased = [node.resolved for node in nodes if isinstance(node, AliasNode)]
    parts = [text[start:end], *(text[node.start : node.end] for node in aliased)]
    names = {name for part in parts for name in _NAME_OF_A_VALUE.findall(part)}
    expected, outside = frozenset(block.args.keys() | _OWN_KEYS.difference(missing)), _names_outside_blocks(analysis)
    return any(nearest(name, names - expected) or _has_one_like(name, outside, expected) for name in missing)


@lru_cache(100)
def _has_one_like(name: str, names: frozenset[str], expected: frozenset[str]) -> bool:
    """Cached, since blocks of one type ask the same of all the file's comments."""
    return bool(nearest(name, names - expected))


def _has_unknown_names(block: Block) -> bool:
    references = (fields_of(item).keys() for item in listed_inputs(block.fields))
    return not (
        block.fields.keys() <= schema.BLOCK.keys()
        and block.args.keys() <= (block.manifest.parameters if block.manifest else {}).keys()
        and all(keys <= schema.REFERENCE.keys() for keys in references)
    )


def _with_aliased(entry: Node) -> Iterator[Node]:
    for node in walk(entry):
        yield node
        if node.resolved is not node:
            yield from _with_aliased(node.resolved)


# Fix-all asks about each block of one analysis in turn.
@lru_cache(1)
def _blocks_with_faults(analysis: Analysis) -> set[Block]:
    spans = (fault.span for fault in analysis.document.faults)
    return {block for span in spans for block in analysis.blocks_between(span.start, span.end)}


@lru_cache(1)
def _names_outside_blocks(analysis: Analysis) -> frozenset[str]:
    """An entry without a `name` is no block: it is more likely the rest of the one above, behind a stray dash."""
    text, names, reached = analysis.document.source.text, set(), 0
    for block in analysis.blocks:
        if block.name:
            names.update(_NAME_OF_A_VALUE.findall(text, reached, block.entry.start))
            reached = block.entry.end
    return frozenset(names.union(_NAME_OF_A_VALUE.findall(text, reached)))
