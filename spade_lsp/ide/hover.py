"""Hover text, in Markdown."""

from typing import NamedTuple

from spade_blocks.wording import quoted
from spade_lsp.analysis.model import Analysis, Block, Reference, Wire
from spade_lsp.analysis.wording import joined
from spade_lsp.ide.describing import (
    describe_block,
    describe_port,
    describe_type,
    describe_unknown_type,
    literal,
    paragraphs,
    plain,
)
from spade_lsp.ide.subjects import (
    IdSubject,
    ItemSubject,
    KeySubject,
    ParamSubject,
    PortSubject,
    TypeSubject,
    subject_at,
)
from spade_lsp.syntax.nodes import Span


class Hover(NamedTuple):
    span: Span
    markdown: str
    block: Block | None = None
    """The block that it is about, whose results belong beside it."""


def hover(analysis: Analysis, offset: int) -> Hover | None:
    match subject_at(analysis, offset):
        case IdSubject(node, block, _, None):
            return Hover(node, paragraphs(_describe(block, analysis), _sources(block), _users(analysis, block)), block)
        case IdSubject(node, block, _, Reference(source=Block() as source) as reference):
            return Hover(node, paragraphs(_effect(block, reference), _describe(source, analysis)), source)
        case TypeSubject(node, block) if block.type:
            return Hover(node, describe_type(block.type), block)
        case TypeSubject(node, block) if block.type_name:
            return Hover(node, describe_unknown_type(block, analysis.catalog), block)
        case PortSubject(node, owner, side, name) if owner.manifest:
            port = (owner.manifest.inputs if side == "inputs" else owner.manifest.outputs).get(name)
            wire = owner.wiring.wires.get(name) if side == "inputs" else None
            origin = f"Takes {_origin(wire)}." if wire else ""
            return Hover(node, paragraphs(describe_port(name, port), origin)) if port else None
        case ParamSubject(node, name) if analysis.params and name in analysis.params:
            override = f"Override it for one run with {literal(f'--param {name}=VALUE')}, or from the editor."
            return Hover(node, paragraphs(f"**{plain(name)}** = {literal(quoted(analysis.params[name]))}", override))
        case ItemSubject(node, map_block, name):
            what = "The key" if name == "key" else f"The value {literal(name)}"
            return Hover(
                node, paragraphs(f"{what} of each item of {literal(map_block.label)}.", describe_block(map_block))
            )
        case KeySubject(node, key):
            return Hover(node, paragraphs(f"**{plain(node.text)}**", plain(key.documentation)))
    return None


def _describe(block: Block, analysis: Analysis) -> str:
    is_unknown = block.type_name and not block.type
    return paragraphs(describe_block(block), describe_unknown_type(block, analysis.catalog) if is_unknown else "")


def _origin(wire: Wire) -> str:
    return f"{literal(wire.output)} of {literal(wire.reference.target.text)}"


def _why(wire: Wire) -> str:
    if wire.reason == "first-fit":
        return f"the first free input by name; {joined(list(map(literal, wire.alternatives)))} would fit too"
    return "named by `as`" if wire.reason == "named" else "the only free input that fits"


def _effect(block: Block, reference: Reference) -> str:
    lines = [f"{_origin(wire)} goes to {literal(wire.input)}: {_why(wire)}." for wire in block.wiring.of(reference)]
    if block.context and block.is_broadcast(reference):
        lines.append(f"It is broadcast: every item of {literal(block.context[-1].label)} gets the same one.")
    if not block.wiring.of(reference) and block.context and block.joins_map_by(reference):
        lines.append(f"It wires nothing, and makes this block run for each item of {literal(block.context[-1].label)}.")
    is_uncertain = block.manifest is None or block.wiring.uncertain_inputs
    return " ".join(lines) or ("" if is_uncertain else "This reference wires nothing.")


def _sources(block: Block) -> str:
    lines = []
    for name in block.manifest.wired_inputs if block.manifest else ():
        wire = block.wiring.wires.get(name)
        broadcast = ", broadcast" if wire and block.is_broadcast(wire.reference) else ""
        lines.append(f"- {literal(name)} ← " + (f"{_origin(wire)} ({_why(wire)}{broadcast})" if wire else "nothing"))
    return "\n".join(["**Inputs**", *lines]) if lines else ""


def _users(analysis: Analysis, block: Block) -> str:
    users = dict.fromkeys(literal(user.label) for user, _ in analysis.mentions.get(block.key, ()))
    return f"Used by {joined(list(users))}." if users else "No block uses it, so its outputs are results of the run."
