"""Completes block types, ranked by what fits the block before, with their inputs and args filled in."""

from collections.abc import Iterator

from spade_lsp.analysis import ids
from spade_lsp.analysis.model import Block
from spade_lsp.catalog.block_type import BlockType
from spade_lsp.catalog.manifest import Input, Manifest, Output
from spade_lsp.ide.completion.items import Completion, Template, value_item
from spade_lsp.ide.completion.slots import Slot
from spade_lsp.ide.completion.sources import Candidate, candidates_among, choose_sources
from spade_lsp.ide.describing import describe_type
from spade_lsp.syntax.nodes import Data

_SOURCES_TRIED = 20
_GIVE_A_FILE = ("data.read", "base.map_files")


def new_blocks(slot: Slot) -> Iterator[Completion]:
    candidates = candidates_among(_above(slot), slot.analysis)
    for block_type, manifest in () if slot.token.quote else _ranked(slot):
        template = Template(slot)
        item = value_item(slot, block_type.name, "type", manifest.kind, describe_type(block_type))
        yield template.item(item, template.lines(_fields(slot, manifest, template, candidates, set())))


def names(slot: Slot) -> Iterator[Completion]:
    source, token = slot.analysis.document.source, slot.token
    ends_line = not source.text[token.end : source.line_end(token.end)].strip()
    candidates = candidates_among(_above(slot), slot.analysis)
    for block_type, manifest in _ranked(slot):
        template = Template(slot)
        item = value_item(slot, block_type.name, "type", manifest.kind, describe_type(block_type))
        rest = _fields(slot, manifest, template, candidates, slot.written_keys)
        if rest and ends_line and slot.parent and not (slot.in_flow or token.quote):
            lines = [slot.analysis.editor.render(block_type.name), *template.lines(rest)]
            item = template.item(item, lines, slot.patched.source.column(slot.parent.start))
        yield item


def _ranked(slot: Slot) -> list[tuple[BlockType, Manifest]]:
    previous = _previous(slot)
    usable = [(each, each.manifest) for each in slot.analysis.catalog.visible.values() if each.manifest]
    if len(usable) > 100:
        usable = slot.narrow((pair[0].name, pair) for pair in usable)
    return sorted(usable, key=lambda pair: _rank(pair[1], previous))


def _previous(slot: Slot) -> Block | None:
    """What the block already refers to, or else the one above it."""
    listed = [each.source for each in slot.block.references if each.source] if slot.block else []
    return next(iter(listed or _above(slot)), None)


def _above(slot: Slot) -> list[Block]:
    return [source for source in slot.sources[:_SOURCES_TRIED] if source.entry.start < slot.token.start]


def _rank(manifest: Manifest, previous: Block | None) -> tuple[int, bool, int]:
    if previous is None or previous.manifest is None:
        needs_input = any(not port.optional for port in manifest.wired_inputs.values())
        return needs_input, manifest.id not in ("data.read", "table.read"), 0
    if manifest.id == "data.read" and previous.type_name == "data.read":
        return 1, False, 0  # Before table.read, which would take the previous file and not a second one.
    pairs = [(out, port) for out in previous.manifest.outputs.values() for port in manifest.wired_inputs.values()]
    closes_nothing = manifest.kind == "reduce" and not previous.downstream_context
    return min((_distance(*pair) for pair in pairs), default=4), closes_nothing, len(manifest.wired_inputs)


def _distance(output: Output, port: Input) -> int:
    if not output.feeds(port):
        return 5
    if output.clashes_with(port):
        return 3
    return 0 if output.format and output.format == port.format else 1 if output.family == port.family else 2


def _fields(
    slot: Slot, manifest: Manifest, template: Template, candidates: list[Candidate], written: set[str]
) -> dict[str, Data]:
    required = {name for name, port in manifest.inputs.items() if not port.optional}
    if manifest.id == "table.read":
        previous = _previous(slot)
        required.add("file" if previous and previous.type_name in _GIVE_A_FILE else "uri")
    fields: dict[str, Data] = {
        "id": template.placeholder(ids.code_for_type(manifest.id, slot.analysis.taken_ids)),
        "name": manifest.id,
        "inputs": _inputs(manifest, [name for name in manifest.wired_inputs if name in required], template, candidates),
        "args": {name: template.arg(port) for name, port in manifest.parameters.items() if name in required},
    }
    return {key: value for key, value in fields.items() if key not in written}


def _inputs(manifest: Manifest, names: list[str], template: Template, candidates: list[Candidate]) -> list[Data]:
    chosen = choose_sources(manifest, names, candidates)
    references: list[Data] = []
    for name in names:
        source, output = chosen[name][:2] if name in chosen else (None, "")
        label = template.placeholder(source.label if source else "@")
        has_several_outputs = source and source.manifest and len(source.manifest.outputs) > 1
        if len(manifest.wired_inputs) == 1 and not has_several_outputs:
            references.append(label)
        else:
            references.append({"block": label, "output": template.placeholder(output), "as": name})
    return references
