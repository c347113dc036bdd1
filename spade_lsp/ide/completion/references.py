"""Completes ids, outputs, `as`, and whole references."""

from collections.abc import Iterator
from itertools import islice

from spade_lsp.analysis import ids
from spade_lsp.analysis.model import Block
from spade_lsp.analysis.reading import word_at
from spade_lsp.analysis.wiring import fitting
from spade_lsp.analysis.wording import visible
from spade_lsp.catalog.manifest import Input, Output
from spade_lsp.ide.completion.items import Completion, Template, value_item
from spade_lsp.ide.completion.slots import Slot
from spade_lsp.ide.describing import describe_block, describe_port, port_traits
from spade_lsp.syntax.nodes import Data, fields_of

_MOST_EXPLICIT = 12


def own_ids(slot: Slot) -> Iterator[Completion]:
    """Ids that are referred to and not defined yet, and a fresh one.

    Only those that begin with what is typed, since an editor's loose match would put one in place of a new id.
    """
    slot.is_narrowed, begun = True, "@" + slot.token.typed.removeprefix("@")
    return (item for item in _new_ids(slot) if item.label.startswith((begun, slot.token.typed)))


def _new_ids(slot: Slot) -> Iterator[Completion]:
    analysis = slot.analysis
    undefined = [uses[0][1].target.text for key, uses in analysis.mentions.items() if key not in analysis.by_key]
    for name in filter(ids.is_valid, undefined):
        yield value_item(slot, name, "id", "referred to", "Other blocks refer to this id, and none has it yet.")
    if slot.block and slot.block.type:
        fresh = ids.code_for_type(slot.block.type_name, analysis.taken_ids)
        yield value_item(slot, fresh, "id", "new id", "Named after the type of the block.")


def list_items(slot: Slot) -> Iterator[Completion]:
    sources, free = _ranked_sources(slot), _free_inputs(slot)
    explicit = (
        _explicit(slot, source, output_name, name)
        for source in sources
        for output_name, output in _outputs(source).items()
        for name, port in free.items()
        if output.feeds(port) and not output.clashes_with(port)
    )
    bare = (_id_item(slot, source) for source in sources)
    yield from islice(bare, 50)
    if not slot.token.quote:
        yield from islice(explicit, _MOST_EXPLICIT)
    yield from bare


def whole_lists(slot: Slot) -> Iterator[Completion]:
    """For an id that is begun right after `inputs:`, where a list belongs."""
    token = slot.token
    for source in _ranked_sources(slot) if token.quote or token.typed else ():
        text = slot.analysis.editor.render([source.label])
        item = _id_item(slot, source)
        yield item._replace(start=token.start, end=token.end, text=text, filter_text=token.quote + source.label)


def fields(slot: Slot, key: str) -> Iterator[Completion]:
    written = fields_of(slot.parent)
    target, output, named = (word_at(written, each) for each in ("block", "output", "as"))
    source = slot.analysis.find(target.text) if target else None
    outputs, free = _outputs(source), _free_inputs(slot)
    if key == "block":
        yield from (_id_item(slot, each) for each in _ranked_sources(slot))
    elif key == "output":
        wanted = [free[named.text]] if named and named.text in free else list(free.values())
        for name in sorted(outputs, key=lambda name: not any(map(outputs[name].feeds, wanted))):
            yield _port_item(slot, name, outputs[name])
    elif key == "as" and slot.block and slot.block.manifest:
        brought = [outputs[output.text]] if output and output.text in outputs else list(outputs.values())
        fits = {name for each in brought for name in fitting(slot.block.manifest, each)} if brought else free
        yield from (_port_item(slot, name, port) for name, port in free.items() if name in fits)


def _outputs(source: Block | None) -> dict[str, Output]:
    return source.manifest.outputs if source and source.manifest else {}


def _free_inputs(slot: Slot) -> dict[str, Input]:
    """Only `as` reserves an input. A reference without it moves to another."""
    block = slot.block
    if block is None or block.manifest is None:
        return {}
    named = {reference.input.text for reference in block.references if reference.input}
    free = sorted(block.manifest.wired_inputs.items(), key=lambda port: port[0] in block.wiring.wires)
    return {name: port for name, port in free if name not in named}


def _ranked_sources(slot: Slot) -> list[Block]:
    free = _free_inputs(slot).values()
    listed = {reference.key for reference in slot.block.references} if slot.block else set()
    sources = slot.narrow((source.label, source) for source in slot.sources)
    by_type = {source.type: source for source in sources}
    fit = {
        each
        for each, source in by_type.items()
        if any(out.feeds(port) for out in _outputs(source).values() for port in free)
    }
    own = slot.block.key if slot.block else ""
    used = {key for key, uses in slot.analysis.mentions.items() if len(uses) > 1 or uses[0][0].key != own}
    return sorted(sources, key=lambda source: (source.key in listed, source.type not in fit, source.key in used))


def _id_item(slot: Slot, source: Block) -> Completion:
    return value_item(slot, source.label, "id", visible(source.type_name), describe_block(source))


def _port_item(slot: Slot, name: str, port: Input | Output) -> Completion:
    return value_item(slot, name, "port", port_traits(port), describe_port(name, port))


def _explicit(slot: Slot, source: Block, output: str, name: str) -> Completion:
    template = Template(slot)
    reference: dict[str, Data] = {"block": source.label, "output": output, "as": name}
    label = f"{visible(source.label)}.{visible(output)} as {visible(name)}"
    documentation = describe_port(output, _outputs(source)[output])
    item = Completion(label, "snippet", slot.token.start, slot.token.end, "", "explicit reference", documentation)
    return template.item(item, template.lines(reference))
