"""Completes the keys of a pipeline or a manifest, their fixed values, and an empty file."""

from collections.abc import Iterator

from spade_lsp.analysis.wording import file_stem
from spade_lsp.ide.completion.items import Completion, Template, key_item, value_item
from spade_lsp.ide.completion.slots import Slot
from spade_lsp.ide.describing import plain
from spade_lsp.ide.subjects import keys_at
from spade_lsp.syntax.nodes import Data
from spade_lsp.syntax.scalars import typed_value

_FORMATS = ("CSV", "Parquet", "GeoTIFF", "GeoJSON", "Shapefile", "JSON")


def in_pipeline(slot: Slot) -> Iterator[Completion]:
    if _is_empty_file(slot):
        template = Template(slot)
        read: Data = {
            "id": template.placeholder("@source"),
            "name": "table.read",
            "inputs": [],
            "args": {"uri": template.placeholder("")},
        }
        name = file_stem(slot.analysis.document.source.path) or "pipeline"
        fields: dict[str, Data] = {"name": template.placeholder(name), "version": "1.0", "blocks": [read]}
        yield _skeleton(slot, "pipeline", "A pipeline that reads one table.", template, fields)
    # At the start of a reference, ids are what is wanted, until a letter says otherwise.
    starts_reference = len(slot.path) == 4 and not slot.written_keys and not slot.token.typed[:1].isalpha()
    if slot.is_key and not starts_reference:
        yield from _keys(slot)


def in_manifest(slot: Slot) -> Iterator[Completion]:
    declared = slot.analysis.declares
    if _is_empty_file(slot) and declared:
        template = Template(slot)
        fields: dict[str, Data] = {
            "id": template.placeholder(declared.name),
            "version": "0.1.0",
            "description": template.placeholder(""),
            "inputs": {template.placeholder("source"): _port(template)},
            "outputs": {template.placeholder("result"): _port(template)},
        }
        yield _skeleton(slot, "manifest", "A block with one input and one output.", template, fields)
    if slot.is_key:
        yield from _keys(slot)
    elif slot.path and (key := keys_at(slot.path[:-1], is_manifest=True).get(str(slot.path[-1]))):
        for value in _FORMATS if slot.path[-1] == "format" else key.values:
            yield value_item(slot, typed_value(value), "value", documentation=plain(key.documentation))


def _port(template: Template) -> Data:
    """Without a `format`, nothing would warn that a script which reads CSV gets Parquet."""
    return {"type": template.placeholder("file"), "format": template.placeholder("CSV")}


def _keys(slot: Slot) -> Iterator[Completion]:
    written = slot.written_keys
    for name, key in keys_at(slot.path, is_manifest=slot.analysis.declares is not None).items():
        if name not in written:
            yield key_item(slot, name, "", plain(key.documentation), key.shape)


def _is_empty_file(slot: Slot) -> bool:
    return slot.is_key and not (slot.path or slot.written_keys or slot.token.quote or slot.has_colon or slot.in_flow)


def _skeleton(slot: Slot, label: str, documentation: str, template: Template, fields: dict[str, Data]) -> Completion:
    item = Completion(label, "snippet", slot.token.start, slot.token.end, "", "skeleton", documentation)
    return template.item(item, template.lines(fields))
