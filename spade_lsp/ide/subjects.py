"""What the cursor is on."""

from collections.abc import Iterator
from typing import NamedTuple

from spade_lsp.analysis import schema
from spade_lsp.analysis.model import Analysis, Block, Reference, Word
from spade_lsp.analysis.placeholders import span_of
from spade_lsp.syntax.nodes import MappingNode, Node, ScalarNode, SequenceNode, Span

NodePath = tuple[str | int, ...]
"""The keys and list positions that lead to a node."""


class IdSubject(NamedTuple):
    node: Node
    block: Block
    word: Word
    reference: Reference | None
    """None for the block's own id."""

    @property
    def key(self) -> str:
        return self.reference.key if self.reference else self.block.key


class TypeSubject(NamedTuple):
    node: Node
    block: Block


class PortSubject(NamedTuple):
    """An output, what `as` names, or an arg."""

    node: Node
    owner: Block
    side: str
    name: str


class KeySubject(NamedTuple):
    node: ScalarNode
    key: schema.Key


class ParamSubject(NamedTuple):
    """A key of `params`, or a placeholder that names it."""

    node: Span
    name: str


class ItemSubject(NamedTuple):
    node: Span
    map_block: Block
    name: str


Subject = IdSubject | TypeSubject | PortSubject | KeySubject | ParamSubject | ItemSubject


def subject_at(analysis: Analysis, offset: int) -> Subject | None:
    for block in analysis.blocks_between(offset, offset):
        subjects = [*_placeholders(block, analysis), *_subjects(block)]
        if subject := next((each for each in subjects if each.node.touches(offset)), None):
            return subject
    if analysis.document.root:
        path, node, is_key = node_at(analysis.document.root, offset)
        keys = keys_at(path, is_manifest=analysis.declares is not None)
        if is_key and isinstance(node, ScalarNode) and node.text in keys:
            return KeySubject(node, keys[node.text])
        if is_key and isinstance(node, ScalarNode) and path == ("params",) and not analysis.declares:
            return ParamSubject(node, node.text)
    return None


def node_at(node: Node, offset: int) -> tuple[NodePath, Node, bool]:
    """The innermost node at the offset, the path to it, and whether it is a key. A key's path is its mapping's."""
    if isinstance(node, SequenceNode):
        for index, item in enumerate(node.items):
            if item.touches(offset):
                path, inner, is_key = node_at(item, offset)
                return (index, *path), inner, is_key
    elif isinstance(node, MappingNode):
        for key, value in node.pairs:
            if key.touches(offset):
                return (), key, True
            if value.touches(offset) and isinstance(key, ScalarNode):
                path, inner, is_key = node_at(value, offset)
                return (key.text, *path), inner, is_key
    return (), node, False


def keys_at(path: NodePath, is_manifest: bool) -> schema.Keys:
    match path:
        case ():
            return schema.MANIFEST if is_manifest else schema.PIPELINE
        case ("inputs" | "outputs" as side, str()) if is_manifest:
            return schema.INPUT if side == "inputs" else schema.OUTPUT
        case ("blocks", int()) if not is_manifest:
            return schema.BLOCK
        case ("blocks", int(), "inputs", int()) if not is_manifest:
            return schema.REFERENCE
    return {}


def _placeholders(block: Block, analysis: Analysis) -> Iterator[Subject]:
    for use in block.placeholders:
        scope, name, *_ = use.placeholder
        if scope == "params" and name in (analysis.params or ()):
            yield ParamSubject(span_of(use, block, analysis), name)
        elif scope == "item" and block.context:
            yield ItemSubject(span_of(use, block, analysis), block.context[-1], name)


def _subjects(block: Block) -> list[Subject]:
    found: list[Subject] = []
    if block.id:
        found.append(IdSubject(block.id.node, block, block.id, None))
    if block.name:
        found.append(TypeSubject(block.name.node, block))
    for reference in block.references:
        found.append(IdSubject(reference.target.node, block, reference.target, reference))
        if reference.output and reference.source:
            found.append(PortSubject(reference.output.node, reference.source, "outputs", reference.output.text))
        if reference.input:
            found.append(PortSubject(reference.input.node, block, "inputs", reference.input.text))
    for name, pair in block.args.items():
        found += [PortSubject(node, block, "inputs", name) for node in pair]
    return found
