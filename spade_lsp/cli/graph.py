"""`spade-lsp graph`."""

import argparse
import json
import re
import sys
from collections.abc import Iterator

from spade_lsp.analysis.model import Block
from spade_lsp.analysis.wording import visible
from spade_lsp.cli.arguments import UsageError
from spade_lsp.cli.excerpts import print_excerpts
from spade_lsp.cli.loading import LoadedFile, library_of
from spade_lsp.cli.streams import print_json
from spade_lsp.ide.graph import Edge, edges_into, members


def graph(arguments: argparse.Namespace) -> int:
    """A pipeline with errors is drawn as far as it is known."""
    library = library_of(arguments)
    status = 0
    for name in arguments.files:
        file = LoadedFile(name, library)
        if file.kind == "manifest":
            raise UsageError(f"{name} is a block's manifest, not a pipeline")
        if file.analysis.has_errors:
            print_excerpts(file, sys.stderr, hints=False)
            status = 1
        if arguments.format == "json":
            print_json(_as_json(file))
        else:
            print({"mermaid": _as_mermaid, "dot": _as_dot}[arguments.format](file))
    return status


def _as_json(file: LoadedFile) -> str:
    blocks = [
        {
            "id": block.label,
            "name": block.type_name,
            "context": [map_block.label for map_block in block.context or ()],
            "wiring": {
                edge.input: {"block": edge.source.label, "output": edge.output}
                for edge in edges_into(block)
                if edge.input
            },
        }
        for block in file.analysis.blocks
    ]
    return json.dumps({"file": file.name, "blocks": blocks})


def _as_mermaid(file: LoadedFile) -> str:
    names = _node_names(file)

    def text(raw: str) -> str:
        return re.sub(r"[^\w @.→-]", lambda found: f"#{ord(found[0])};", visible(raw))

    lines = ["flowchart TD"]
    for depth, step, block in _nested(file):
        label = f"{text(block.label)}<br>{text(block.type_name)}"
        opening = f'subgraph in_{names[block]} ["for each item of {text(block.label)}"]'
        lines.append("  " * depth + {"node": f'{names[block]}["{label}"]', "open": opening, "close": "end"}[step])
    for edge in _edges(file):
        label = f'|"{text(_ports(edge))}"|' if edge.input else ""
        lines.append(f"  {names[edge.source]} {'-.->' if edge.is_broadcast else '-->'}{label} {names[edge.target]}")
    return "\n".join(lines)


def _as_dot(file: LoadedFile) -> str:
    names = _node_names(file)

    def text(raw: str) -> str:
        return re.sub(r'["\\]', r"\\\g<0>", visible(raw)).replace("&", "&amp;")

    lines = ["digraph {", "  node [shape=box, style=rounded];"]
    for depth, step, block in _nested(file):
        node = f'{names[block]} [label="{text(block.label)}\\n{text(block.type_name)}"];'
        opening = f'subgraph cluster_{names[block]} {{ label="for each item of {text(block.label)}";'
        lines.append("  " * depth + {"node": node, "open": opening, "close": "}"}[step])
    for edge in _edges(file):
        style = ", style=dashed" * edge.is_broadcast
        lines.append(f'  {names[edge.source]} -> {names[edge.target]} [label="{text(_ports(edge))}"{style}];')
    return "\n".join([*lines, "}"])


def _node_names(file: LoadedFile) -> dict[Block, str]:
    return {block: f"b{index}" for index, block in enumerate(file.analysis.blocks)}


def _nested(file: LoadedFile) -> Iterator[tuple[int, str, Block]]:
    inside = members(file.analysis)

    def steps(map_block: Block | None, depth: int) -> Iterator[tuple[int, str, Block]]:
        for block in inside[map_block]:
            yield depth, "node", block
            if block in inside:
                yield depth, "open", block
                yield from steps(block, depth + 1)
                yield depth, "close", block

    return steps(None, 1)


def _edges(file: LoadedFile) -> list[Edge]:
    return [edge for block in file.analysis.blocks for edge in edges_into(block)]


def _ports(edge: Edge) -> str:
    return f"{edge.output} → {edge.input}" if edge.input else ""
