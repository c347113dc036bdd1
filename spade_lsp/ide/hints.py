"""Inlay hints: the wiring and nesting that a pipeline's text leaves implicit."""

from collections.abc import Iterator
from typing import NamedTuple

from spade_lsp.analysis.model import Analysis, Block, Reference
from spade_lsp.analysis.wiring import outputs_of
from spade_lsp.analysis.wording import visible


class InlayLabel(NamedTuple):
    offset: int
    label: str


def hints(analysis: Analysis, start: int, end: int) -> Iterator[InlayLabel]:
    for block in analysis.blocks_between(start, end):
        labelled = [(block.head, _context(block))]
        labelled += [(reference.target.node, _wire_label(block, reference)) for reference in block.references]
        for span, label in labelled:
            # A reference that comes by alias stands elsewhere, where its hint would be wrong for other blocks.
            if label and start <= span.end <= end and block.entry.touches(span.start):
                yield InlayLabel(span.end, label)


def _context(block: Block) -> str:
    parts = []
    if block.closes:
        parts.append(f"gathers {visible(block.closes.label)}")
    if block.context:
        parts.append(f"per item of {' / '.join(visible(map_block.label) for map_block in block.context)}")
    return ", ".join(parts)


def _wire_label(block: Block, reference: Reference) -> str:
    names_output = reference.is_bare and len(outputs_of(reference) or ()) > 1
    parts = [
        f"{visible(wire.output) + ' ' if names_output else ''}→ {visible(wire.input)}"
        for wire in block.wiring.of(reference)
        if wire.reason != "named"
    ]
    return ", ".join([*parts, "broadcast"] if block.is_broadcast(reference) else parts)
