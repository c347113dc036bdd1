"""The shape of a pipeline: which keys it has, and what kind of value each holds."""

from collections.abc import Iterator
from functools import partial

from spade_blocks.wording import nearest
from spade_lsp.analysis import ids, schema
from spade_lsp.analysis.bare_references import join_to_previous
from spade_lsp.analysis.diagnostics import Diagnostic, Fix, Fixer, Rule
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.analysis.reading import listed_inputs
from spade_lsp.analysis.rewriting import change_to
from spade_lsp.analysis.wording import code, file_stem, listing, suggestion
from spade_lsp.syntax.document import Document
from spade_lsp.syntax.nodes import (
    AliasNode,
    Data,
    MappingNode,
    Node,
    Pair,
    ScalarNode,
    SequenceNode,
    Span,
    fields_of,
    scalar_at,
    value_at,
    walk,
)
from spade_lsp.syntax.source import Edit

INVALID_STRUCTURE = Rule(
    "invalid-structure",
    "error",
    "A value has the wrong shape: `inputs` is not a list, `args` is not a mapping, a reference has no `block`, or the "
    "file is empty. Fix: wrap it in a list, or join a lone `as` to the id before it.",
    has_safe_fixes=True,
)
UNKNOWN_KEY = Rule(
    "unknown-key",
    "warning",
    "Spade ignores a key that it does not know, so a misspelt one loses its value. A key that only holds an anchor is "
    "fine. Fix: the nearest key.",
)
MISSING_FIELD = Rule(
    "missing-field",
    "warning",
    "The pipeline has no `name`, `version` or `blocks`, or a block has no `id`. Fix: insert it.",
)

_SHAPES: dict[str, tuple[type[Node], str]] = {
    "text": (ScalarNode, "a single value"),
    "list": (SequenceNode, "a list"),
    "mapping": (MappingNode, "a mapping"),
}
# What other pipeline languages call the same thing.
_SYNONYMS = {
    "steps": "blocks",
    "jobs": "blocks",
    "tasks": "blocks",
    "params": "args",
    "parameters": "args",
    "arguments": "args",
    "with": "args",
    "type": "name",
    "uses": "name",
    "needs": "inputs",
    "from": "block",
    "input": "as",
}


def check_pipeline(document: Document) -> Iterator[Diagnostic]:
    root = document.root
    if not isinstance(root, MappingNode):
        if not document.faults:
            found = "this file is empty" if root is None or root.is_null else f"this is {_describe(root)}"
            message = f"a pipeline is a mapping with `name`, `version` and `blocks`, but {found}"
            yield INVALID_STRUCTURE.at(_opening(root) if root else Span(0, 0), message)
        return
    fields = root.fields()
    yield from _check_fields(root, schema.PIPELINE)
    if root.is_truncated:
        return
    if "blocks" in fields and fields["blocks"].value.is_null:
        yield INVALID_STRUCTURE.at(fields["blocks"].key, "`blocks` must be a list, but has no value")
    for name in ("name", "version", "blocks"):
        if name not in fields and not misspelt_key_fixer(name, fields, schema.PIPELINE):
            place = root.pairs[0].key if root.pairs else root
            yield MISSING_FIELD.at(place, f"the pipeline has no `{name}`", partial(_insert_field, root, name))


def check_stray_entry(entry: Node) -> Iterator[Diagnostic]:
    if not entry.is_null and not isinstance(entry.resolved, AliasNode):
        yield INVALID_STRUCTURE.at(
            _opening(entry), f"a block is a mapping with `id`, `name`, `inputs` and `args`, not {_describe(entry)}"
        )


def check_block(block: Block) -> Iterator[Diagnostic]:
    yield from _check_fields(block.mapping, schema.BLOCK)
    lacks_id = "id" not in block.fields or block.fields["id"].value.is_null
    if lacks_id and not misspelt_key_fixer("id", block.fields, schema.BLOCK):
        message = "this block has no `id`, so nothing can refer to it"
        yield MISSING_FIELD.at(block.head, message, partial(_insert_id, block))
    for item in listed_inputs(block.fields):
        yield from _check_reference(block, item, is_listed=item is not block.fields["inputs"].value)
    for name, (_, value) in fields_of(value_at(block.fields, "secrets")).items():
        yield from _check_shape(name, value, "text")
    for name in ("args", "secrets"):
        if isinstance(mapping := value_at(block.fields, name), MappingNode):
            yield from _check_keys_are_text(mapping)


def unknown_keys(fields: dict[str, Pair], known: schema.Keys) -> Iterator[Diagnostic]:
    for name, (key, value) in fields.items():
        if name not in known and not any(node.prefix_length for node in walk(value)):
            meant = _meant(name, known, fields)
            advice = suggestion(meant) or f"; the keys here are {listing(known)}"
            yield UNKNOWN_KEY.at(key, f"Spade ignores the key {code(name)}{advice}", change_to(key, meant))


def misspelt_key_fixer(wanted: str, fields: dict[str, Pair], known: schema.Keys) -> Fixer | None:
    """If the key is there but misspelt, the fix is to mend it, and not to add another beside it."""
    typos = (key for name, (key, _) in fields.items() if name not in known and wanted in _meant(name, known, fields))
    return next((change_to(key, [wanted]) for key in typos), None)


def _meant(name: str, known: schema.Keys, present: dict[str, Pair]) -> list[str]:
    absent = [key for key in known if key not in present]
    return [_SYNONYMS[name]] if _SYNONYMS.get(name) in absent else nearest(name, absent)


def _check_fields(mapping: MappingNode, known: schema.Keys) -> Iterator[Diagnostic]:
    fields = mapping.fields()
    if mapping.is_truncated and mapping.pairs and mapping.pairs[-1].value.is_null:
        fields = {name: pair for name, pair in fields.items() if pair is not mapping.pairs[-1]}
    yield from _check_keys_are_text(mapping)
    yield from unknown_keys(fields, known)
    for name, pair in fields.items():
        if name in known:
            yield from _check_shape(name, pair.value, known[name].shape, partial(_reshape, name, pair))


def _check_keys_are_text(mapping: MappingNode) -> Iterator[Diagnostic]:
    for key, _ in mapping.pairs:
        if isinstance(key.resolved, MappingNode | SequenceNode):
            yield INVALID_STRUCTURE.at(key, f"a key must be text, not {_describe(key)}")


def _check_shape(name: str, value: Node, shape: str, fixer: Fixer | None = None) -> Iterator[Diagnostic]:
    kind, wanted = _SHAPES[shape]
    if not isinstance(value.resolved, (kind, AliasNode)) and not value.is_null:
        yield INVALID_STRUCTURE.at(_opening(value), f"{code(name)} must be {wanted}, not {_describe(value)}", fixer)


def _check_reference(block: Block, item: Node, is_listed: bool) -> Iterator[Diagnostic]:
    value = item.resolved
    if isinstance(value, SequenceNode):
        yield INVALID_STRUCTURE.at(_opening(item), "a reference is an id, or a mapping with `block`; not a list")
    elif isinstance(value, MappingNode) and is_listed:
        fields = value.fields()
        yield from _check_fields(value, schema.REFERENCE)
        if "block" not in fields or fields["block"].value.is_null:
            message = "this reference has no `block`, the id to take an output from"
            yield INVALID_STRUCTURE.at(_opening(item), message, partial(join_to_previous, block, item))


def _opening(node: Node) -> Span:
    """A block collection may fill the screen, so its first key or dash stands for it."""
    if isinstance(node, MappingNode) and not node.flow and node.pairs:
        return node.pairs[0].key
    if isinstance(node, SequenceNode) and not node.flow:
        return Span(node.local_start, node.local_start + 1, node.origin)
    return node


def _describe(node: Node) -> str:
    return next(words for kind, words in _SHAPES.values() if isinstance(node.resolved, kind))


def _reshape(name: str, pair: Pair, analysis: Analysis) -> Iterator[Fix]:
    value = pair.value
    if name == "args" and isinstance(value, SequenceNode) and not value.items and not value.prefix_length:
        yield Fix("Change to an empty mapping", [Edit(value.start, value.end, "{}")], safe=True)
    is_reference = isinstance(value.resolved, ScalarNode) or scalar_at(fields_of(value), "block") is not None
    if (name == "inputs" and is_reference) or (name == "blocks" and scalar_at(fields_of(value), "name")):
        is_certain = not isinstance(value.resolved, ScalarNode) or ids.is_valid(value.resolved.text)
        yield Fix("Wrap it in a list", analysis.editor.wrap_in_list(value), safe=is_certain)


def _insert_field(root: MappingNode, name: str, analysis: Analysis) -> Iterator[Fix]:
    stem = file_stem(analysis.document.source.path)
    values: dict[str, Data] = {"name": stem or "pipeline", "version": "1.0", "blocks": []}
    if name == "blocks":
        edits = analysis.editor.set_fields(root, {name: values[name]})
    else:
        edits = [analysis.editor.insert_fields(root, {name: values[name]}, after="name")]
    yield Fix(f"Add `{name}`", edits)


def _insert_id(block: Block, analysis: Analysis) -> Iterator[Fix]:
    fresh = {"id": ids.code_for_type(block.type_name, analysis.taken_ids)}
    editor, mapping = analysis.editor, block.mapping
    edits = editor.set_fields(mapping, fresh) if "id" in block.fields else [editor.insert_fields(mapping, fresh)]
    yield Fix(f"Add the id {code(fresh['id'])}", edits)
