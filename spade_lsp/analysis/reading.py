"""Reads an entry of `blocks` as far as it makes sense. The rules say what does not."""

from spade_lsp.analysis import ids
from spade_lsp.analysis.model import Block, Reference, Word
from spade_lsp.analysis.placeholders import placeholders_in
from spade_lsp.catalog.catalog import Catalog
from spade_lsp.syntax.nodes import MappingNode, Node, Pair, ScalarNode, SequenceNode, fields_of, value_at


def read_block(entry: Node, catalog: Catalog, bindings: dict[str, str]) -> Block | None:
    mapping = entry.resolved
    if not isinstance(mapping, MappingNode):
        return None
    fields = mapping.fields()
    identifier, name, version = (word_at(fields, key) for key in ("id", "name", "version"))
    block_type = catalog.find(name.text, version.text if version else None) if name else None
    manifest = block_type.manifest if block_type else None
    references = [_read_reference(item, bindings) for item in listed_inputs(fields)]
    args = fields_of(value_at(fields, "args"))
    block = Block(
        entry=entry,
        mapping=mapping,
        fields=fields,
        id=identifier,
        key=ids.key_of(identifier.text, bindings) if identifier else ids.NIL,
        name=name,
        type=block_type,
        manifest=manifest,
        kind=manifest.kind if manifest else "standard",
        args=args,
        references=[reference for reference in references if reference],
        has_unread_references=mapping.is_truncated or None in references,
        aliased_codes=[],
        placeholders=placeholders_in(args),
    )
    literal = literal_ids(entry)
    block.aliased_codes = [word for word in block.words if word.node not in literal and ids.is_short_code(word.text)]
    return block


def word_at(fields: dict[str, Pair], name: str) -> Word | None:
    pair = fields.get(name)
    return _word(pair.value) if pair else None


def listed_inputs(fields: dict[str, Pair]) -> list[Node]:
    """A lone value is taken for a list of one, so that forgetting the list is one fault."""
    pair = fields.get("inputs")
    if pair is None:
        return []
    listed = pair.value.resolved
    return [item for item in (listed.items if isinstance(listed, SequenceNode) else [pair.value]) if not item.is_null]


def literal_ids(entry: Node) -> set[Node]:
    """The places in an entry where Spade replaces a short code with its UUID. It follows no alias and no merge."""
    found = _written(entry, "id")
    for inputs in _written(entry, "inputs"):
        for item in inputs.items if isinstance(inputs, SequenceNode) else [inputs]:
            found += _written(item, "block") or [item]
    return {node for node in found if isinstance(node, ScalarNode)}


def _written(node: Node, name: str) -> list[Node]:
    pairs = node.pairs if isinstance(node, MappingNode) else []
    return [value for key, value in pairs if isinstance(key, ScalarNode) and key.text == name]


def _word(node: Node) -> Word | None:
    scalar = node.resolved
    return Word(scalar.text, node) if isinstance(scalar, ScalarNode) and not scalar.is_null else None


def _read_reference(item: Node, bindings: dict[str, str]) -> Reference | None:
    if bare := _word(item):
        return Reference(item, bare, ids.key_of(bare.text, bindings), is_bare=True)
    fields = fields_of(item)
    target, output, named = (word_at(fields, key) for key in ("block", "output", "as"))
    if target is None:
        return None
    key = ids.key_of(target.text, bindings)
    return Reference(item, target, key, False, output, named if named and named.text else None)
