"""The placeholders in a block's args, and the names that they may use."""

from collections.abc import Iterable, Iterator

from spade_blocks.args.columns import parse_columns
from spade_blocks.args.placeholders import PlaceholderValues, find_placeholders, uses_item
from spade_blocks.args.substitution import substitute_arg
from spade_blocks.args.text import ArgText
from spade_blocks.findings import BlockError
from spade_lsp.analysis.arg_values import arg_value, scalar_text
from spade_lsp.analysis.model import Analysis, Block, PlaceholderUse
from spade_lsp.syntax.nodes import Node, Pair, ScalarNode, Span, children, fields_of
from spade_lsp.syntax.source import Edit

_VALUES_OF_BUNDLED_MAPS = {"base.map_list": ["value"], "base.map_range": ["value"], "base.map_files": []}


def placeholders_in(args: dict[str, Pair]) -> list[PlaceholderUse]:
    return [
        PlaceholderUse(name, node, each)
        for name, pair in args.items()
        for node in _scalars(pair.value)
        if "${" in node.text
        for each in find_placeholders(node.text)
        if not each.is_escaped
    ]


def span_of(use: PlaceholderUse, block: Block, analysis: Analysis) -> Span:
    return scalar_text(block, use.node, analysis.document.source).span(use.placeholder.start, use.placeholder.end)


def respell(uses: Iterable[tuple[Block, PlaceholderUse]], name: str, analysis: Analysis) -> list[Edit]:
    """Gives them another name. One that an alias shares is edited once."""
    edits = (
        edit
        for block, (_, node, old) in uses
        for edit in scalar_text(block, node, analysis.document.source).edits(
            [Edit(old.start, old.end, str(old._replace(name=name)))]
        )
    )
    return list(dict.fromkeys(edits))


def uses_of_param(name: str, analysis: Analysis) -> list[tuple[Block, PlaceholderUse]]:
    uses = ((block, use) for block in analysis.blocks for use in block.placeholders)
    return [(block, use) for block, use in uses if use.placeholder[:2] == ("params", name)]


def item_names(map_block: Block, analysis: Analysis) -> list[str] | None:
    """Of the values of a map's items, besides `key`. None if only a run can tell."""
    if map_block.type is None or map_block.type.provenance != "bundled":
        return None
    if map_block.type_name != "table.split" or "by" not in map_block.args or map_block.manifest is None:
        return _VALUES_OF_BUNDLED_MAPS.get(map_block.type_name)
    declaration = map_block.manifest.parameters["by"].declaration
    try:
        by = substitute_arg("by", arg_value(map_block, "by"), declaration, PlaceholderValues(analysis.params))
    except BlockError:
        return None
    if not by or uses_item(by):
        return None
    return [str(name).strip() for name in (by if isinstance(by, list) else parse_columns(ArgText.of("by", by)))]


def _scalars(node: Node) -> Iterator[ScalarNode]:
    node = node.resolved
    if isinstance(node, ScalarNode):
        yield node
    else:
        for child in [pair.value for pair in fields_of(node).values()] or children(node):
            yield from _scalars(child)
