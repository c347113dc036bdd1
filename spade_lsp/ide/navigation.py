"""Definitions, references, symbols and folds."""

from collections.abc import Iterator
from typing import NamedTuple

from spade_lsp.analysis.model import Analysis
from spade_lsp.analysis.params import written_params
from spade_lsp.analysis.placeholders import span_of, uses_of_param
from spade_lsp.analysis.wording import visible
from spade_lsp.catalog.manifest import BlockKind
from spade_lsp.ide.subjects import IdSubject, ItemSubject, ParamSubject, PortSubject, TypeSubject, node_at, subject_at
from spade_lsp.syntax.nodes import AliasNode, CollectionNode, MappingNode, SequenceNode, Span, fields_of, walk
from spade_lsp.syntax.source import Source


class Location(NamedTuple):
    source: Source
    span: Span


class Mention(NamedTuple):
    span: Span
    is_definition: bool


class Symbol(NamedTuple):
    name: str
    detail: str
    kind: BlockKind | None
    """None for a port of a manifest."""
    span: Span
    head: Span


def definition(analysis: Analysis, offset: int) -> Location | None:
    source, root = analysis.document.source, analysis.document.root
    if root and isinstance(node := node_at(root, offset)[1], AliasNode) and node.target:
        return Location(source, Span(node.target.start - node.target.prefix_length, node.target.start))
    match subject_at(analysis, offset):
        case IdSubject() as subject if block := analysis.by_key.get(subject.key):
            return Location(source, block.head)
        case TypeSubject(_, block) if block.type:
            return Location(block.type.source, block.type.locate("id"))
        case PortSubject(_, owner, side, name) if owner.type:
            return Location(owner.type.source, owner.type.locate(side, name))
        case ParamSubject(_, name) if pair := written_params(analysis.document).get(name):
            return Location(source, pair.key)
        case ItemSubject(_, map_block, _):
            return Location(source, map_block.head)
    return None


def mentions(analysis: Analysis, offset: int) -> list[Mention]:
    """Of an id or a parameter, its definition and references. Of a type, the blocks of that type."""
    match subject_at(analysis, offset):
        case IdSubject() as subject:
            own = [Mention(block.id.node, True) for block in analysis.blocks if block.id and block.key == subject.key]
            references = analysis.mentions.get(subject.key, ())
            return list(dict.fromkeys([*own, *(Mention(each.target.node, False) for _, each in references)]))
        case TypeSubject(_, block):
            same = (other.name for other in analysis.blocks if other.type_name == block.type_name)
            return [Mention(name.node, False) for name in same if name]
        case ParamSubject(_, param) if pair := written_params(analysis.document).get(param):
            uses = (Mention(span_of(use, block, analysis), False) for block, use in uses_of_param(param, analysis))
            return [Mention(pair.key, True), *uses]
    return []


def symbols(analysis: Analysis) -> Iterator[Symbol]:
    for block in analysis.blocks:
        name = visible(block.label).strip() or "(no id)"
        yield Symbol(name, visible(block.type_name), block.kind, block.entry, block.head)
    for side in ("inputs", "outputs") if analysis.declares else ():
        ports = fields_of(analysis.document.root).get(side)
        for name, (key, value) in fields_of(ports.value if ports else None).items():
            yield Symbol(
                visible(name).strip() or "(no name)", side, None, Span(key.start, max(key.end, value.end)), key
            )


def folds(analysis: Analysis) -> list[tuple[int, int]]:
    """First and last lines. Of those that start on one line, the longest."""
    line_of, root = analysis.document.source.line_of, analysis.document.root
    last_lines: dict[int, int] = {}
    for node in walk(root) if root else ():
        if isinstance(node, MappingNode):
            extents = [(key.start, value.end) for key, value in node.pairs]
        else:
            items = node.items if isinstance(node, SequenceNode) else ()
            extents = [(item.start, item.end) for item in items if isinstance(item, CollectionNode)]
        for start, end in extents:
            if (first := line_of(start)) < (last := line_of(end)):
                last_lines.setdefault(first, last)
    return sorted(last_lines.items())
