"""Edits to a pipeline that both fixes and refactorings make."""

from collections.abc import Iterable, Iterator

from spade_lsp.analysis.diagnostics import Fix, Fixer
from spade_lsp.analysis.model import Analysis, Block, Reference
from spade_lsp.analysis.wording import code
from spade_lsp.catalog.manifest import Input
from spade_lsp.syntax.nodes import Data, MappingNode, Node, ScalarNode, SequenceNode, value_at
from spade_lsp.syntax.scalars import typed_value
from spade_lsp.syntax.source import Edit

Pin = tuple[Reference, str, str]
"""A reference, the output that it takes, and the input that it goes to."""


def change_to(node: Node, names: Iterable[str]) -> Fixer:
    def fixes(analysis: Analysis) -> Iterator[Fix]:
        for name in names:
            yield Fix(f"Change to {code(name)}", [analysis.editor.replace(node, name)])

    return fixes


def occurrences(analysis: Analysis, key: str) -> list[ScalarNode]:
    """Where an id is spelled out, its definition first. An alias follows its anchor, so the anchor stands for both."""
    block = analysis.by_key.get(key)
    words = [*([block.id] if block and block.id else []), *(each.target for _, each in analysis.mentions.get(key, ()))]
    return [node for node in dict.fromkeys(word.node.resolved for word in words) if isinstance(node, ScalarNode)]


def rename(analysis: Analysis, key: str, name: str) -> list[Edit]:
    return [analysis.editor.replace(node, name) for node in occurrences(analysis, key)]


def pin(analysis: Analysis, block: Block, pins: Iterable[Pin]) -> list[Edit]:
    """Spells out output and input. Empty if any of the references cannot be edited where it stands."""
    editor, listed = analysis.editor, _own_inputs(analysis, block)
    if listed is None:
        return []
    edits: list[Edit] = []
    added: list[Data] = []
    seen: set[Reference] = set()
    for reference, output, name in pins:
        if reference in seen:
            added.append({"block": reference.target.text, "output": output, "as": name})
        elif reference.is_bare:
            edits += editor.wrap_in_mapping(listed, reference.item, "block", {"output": output, "as": name})
        elif isinstance(reference.item, MappingNode):
            edits += editor.set_fields(reference.item, {"as": name})
        else:
            return []
        seen.add(reference)
    return [*edits, editor.append_items(listed, added)] if added else edits


def unpinned(block: Block) -> list[Pin]:
    """The wires that no `as` names."""
    return [(wire.reference, wire.output, wire.input) for wire in block.wiring.wires.values() if wire.reason != "named"]


def remove_reference(analysis: Analysis, block: Block, reference: Reference) -> list[Edit]:
    listed = _own_inputs(analysis, block)
    return analysis.editor.remove_item(listed, reference.item) if listed else []


def add_reference(analysis: Analysis, block: Block, reference: Data) -> list[Edit]:
    return [] if _shares_wiring(analysis, block) else analysis.editor.extend(block.mapping, "inputs", [reference])


def _own_inputs(analysis: Analysis, block: Block) -> SequenceNode | None:
    listed = value_at(block.fields, "inputs")
    return listed if isinstance(listed, SequenceNode) and not _shares_wiring(analysis, block) else None


def _shares_wiring(analysis: Analysis, block: Block) -> bool:
    """Whether an alias gives one of its references to a block that would take an edit differently."""
    listed, guard = value_at(block.fields, "inputs"), analysis.editor.guard
    return any(
        (theirs.item is ours.item if ours.is_bare else theirs.item.resolved is ours.item.resolved)
        and (other.manifest is not block.manifest or value_at(other.fields, "inputs") is not listed)
        for ours in block.references
        if guard.is_shared(ours.item.start)
        for other, theirs in analysis.mentions[ours.key]
    )


def starting_value(port: Input) -> Data:
    """The default of a scalar input, or else a placeholder of its type."""
    text = port.default if port.default is not None else next(iter(port.choices), None)
    return typed_choice(text or {"number": "0", "boolean": "false"}.get(port.type, ""), port)


def typed_choice(text: str, port: Input) -> Data:
    """A default or a choice, which manifests keep as written."""
    return text if port.type == "string" else typed_value(text)
