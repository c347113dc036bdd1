"""A pipeline's graph, for those who draw it."""

from collections.abc import Iterator
from typing import NamedTuple

from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.analysis.wording import visible
from spade_lsp.syntax.source import Source


class Edge(NamedTuple):
    source: Block
    target: Block
    output: str | None
    input: str | None
    """None, like `output`, for a reference that wires nothing."""
    is_broadcast: bool


def edges_into(block: Block) -> Iterator[Edge]:
    for reference in block.references:
        if source := reference.source:
            edge = Edge(source, block, None, None, block.is_broadcast(reference))
            yield from [edge._replace(output=wire.output, input=wire.input) for wire in block.wiring.of(reference)] or [
                edge
            ]


def members(analysis: Analysis) -> dict[Block | None, list[Block]]:
    """The blocks directly inside each map, in running order. None stands for the top level."""
    inside: dict[Block | None, list[Block]] = {None: []}
    for block in analysis.order:
        inside.setdefault(block.context[-1] if block.context else None, []).append(block)
    return inside


def outline(analysis: Analysis) -> tuple[str, dict[Block, int]]:
    """The graph as text, with what a map encloses indented under it; and the line of each block."""
    lines: list[str] = []
    places: dict[Block, int] = {}
    inside = members(analysis)

    def add(block: Block, margin: str) -> None:
        places[block] = len(lines)
        role = f"  (gathers {visible(block.closes.label)})" if block.closes else "  (map)" * (block.kind == "map")
        lines.append(f"{margin}{visible(block.label or '(no id)')}  {visible(block.type_name)}{role}")
        lines.extend(f"{margin}    {_describe(edge)}" for edge in edges_into(block))
        for member in inside.get(block, ()):
            add(member, margin + "│ ")

    for block in inside[None]:
        add(block, "")
    return "\n".join(lines) + "\n", places


def first_line(block: Block, source: Source) -> int:
    """Of its entry, or of the comments that lead it. One that is indented more than the dash ends the block before."""
    start = source.line_start(block.entry.start)
    if not source.text[start : block.entry.start].strip():  # The dash has a line to itself.
        start = source.line_start(max(source.text.rfind("-", 0, start), 0))
    first, depth = start, _indent(source, start)
    while start > 0:
        start = source.line_start(start - 1 - source.text.endswith("\r\n", 0, start))
        line = source.text[start : source.line_end(start)].strip()
        if line and not (line.startswith("#") and _indent(source, start) <= depth):
            break
        first = start if line else first
    return source.line_of(first)


def _indent(source: Source, line_start: int) -> int:
    line = source.text[line_start : source.line_end(line_start)]
    return len(line) - len(line.lstrip())


def _describe(edge: Edge) -> str:
    source = visible(edge.source.label)
    if edge.input is None or edge.output is None:
        return f"after {source}"
    return f"{visible(edge.input)} ← {source}.{visible(edge.output)}{'  (broadcast)' * edge.is_broadcast}"
