"""Cycles, and maps that overlap, nest too deep or are never closed."""

from collections.abc import Iterator
from functools import partial

from spade_lsp.analysis import ids
from spade_lsp.analysis.diagnostics import Diagnostic, Fix, Related, Rule
from spade_lsp.analysis.model import MAX_NESTING, Analysis, Block, Context
from spade_lsp.analysis.nesting import ContextConflict, CycleStep, Nesting
from spade_lsp.analysis.rewriting import starting_value
from spade_lsp.analysis.rules.identity import ids_in_unread_text
from spade_lsp.analysis.wiring import fitting
from spade_lsp.analysis.wording import code
from spade_lsp.catalog.manifest import Manifest, Output
from spade_lsp.syntax.nodes import Data, MappingNode

CYCLE = Rule("cycle", "error", "Blocks wait for one another. The message spells out the path.")
SIBLING_CONTEXTS = Rule(
    "sibling-contexts",
    "error",
    "A block takes items from two maps of which neither is inside the other. Close one with a reduce first.",
)
NESTING_TOO_DEEP = Rule("nesting-too-deep", "error", f"A block is inside more than {MAX_NESTING} maps.")
UNCLOSED_MAP = Rule(
    "unclosed-map",
    "error",
    "No reduce gathers the items of this map, and no `table.write` saves them. Fix: append a reduce that fits.",
)

_LONGEST_PATH = 12
_MOST_REDUCES = 4


def check(analysis: Analysis, nesting: Nesting) -> Iterator[Diagnostic]:
    yield from map(_cycle, nesting.cycles)
    yield from map(_siblings, nesting.conflicts)
    for block, context in nesting.too_deep:
        message = f"this block is inside {len(context)} maps, and Spade allows {MAX_NESTING}: {_path(context)}"
        yield NESTING_TOO_DEEP.at(block.head, message, related=[Related(context[-1].head, "the map too many")])
    if nesting.unclosed and not ids_in_unread_text(analysis):
        for block in (each for each in nesting.unclosed if not _is_saved(each, analysis)):
            message = f"no reduce gathers the items of the map {code(block.label or block.type_name)}"
            yield UNCLOSED_MAP.at(block.head, message, partial(_append_reduce, block))


def _is_saved(map_block: Block, analysis: Analysis) -> bool:
    """Spade demands a reduce, but has no table.write either."""
    return any(block.type_name == "table.write" and map_block in (block.context or ()) for block in analysis.blocks)


def _path(blocks: Context) -> str:
    names = [code(block.label) for block in (*blocks[: _LONGEST_PATH - 1], *blocks[_LONGEST_PATH - 1 :][-1:])]
    if len(blocks) > _LONGEST_PATH:
        names.insert(-1, f"{len(blocks) - _LONGEST_PATH:,} more")
    return " → ".join(names)


def _cycle(steps: list[CycleStep]) -> Diagnostic:
    # Files are mostly written in running order, so the reference that points down the file is the likely mistake.
    first = min(range(len(steps)), key=lambda index: steps[index].block.entry.start)
    reported, *others = steps[first:] + steps[:first]
    path = _path((reported.block, *(step.block for step in others), reported.block))
    related = [
        Related(reference.target.node, f"{code(block.label)} waits for {code(reference.target.text)}")
        for block, reference in others[:_LONGEST_PATH]
    ]
    return CYCLE.at(reported.reference.target.node, f"each of these waits for the next: {path}", related=related)


def _siblings(conflict: ContextConflict) -> Diagnostic:
    contexts = [reference.source.downstream_context or () for reference in conflict[1:] if reference.source]
    first, second = next(maps for maps in zip(*contexts, strict=False) if maps[0] is not maps[1])
    message = (
        f"items of the maps {code(first.label)} and {code(second.label)} meet here, and neither map is inside the "
        "other; close one with a reduce first"
    )
    related = [Related(map_block.head, f"the map {code(map_block.label)}") for map_block in (first, second)]
    return SIBLING_CONTEXTS.at(conflict.second.target.node, message, related=related)


def _append_reduce(map_block: Block, analysis: Analysis) -> Iterator[Fix]:
    root = analysis.document.root
    inside = [
        block
        for block in reversed(analysis.order)
        if block.id and block.downstream_context == map_block.downstream_context
    ]
    reduces = [each.manifest for each in analysis.catalog.visible.values() if each.manifest]
    reduces = [manifest for manifest in reduces if manifest.kind == "reduce" and not manifest.lacks_its_port]
    for source in inside if isinstance(root, MappingNode) else ():
        outputs = source.manifest.outputs if source.manifest else {}
        options = [
            (manifest, output, name)
            for manifest in reduces
            for output, port in outputs.items()
            for name in fitting(manifest, port)
            if manifest.inputs[name].type == "collection"
        ]
        options.sort(key=lambda option: _unsuitability(option[0], outputs[option[1]], option[2]))
        for manifest, output, name in options[:_MOST_REDUCES]:
            entry: Data = {
                "id": ids.code_for_type(manifest.id, analysis.taken_ids),
                "name": manifest.id,
                "inputs": [{"block": source.label, "output": output, "as": name}],
                "args": {arg: starting_value(port) for arg, port in manifest.parameters.items() if not port.optional},
            }
            edits = analysis.editor.extend(root, "blocks", [entry]) if isinstance(root, MappingNode) else []
            yield Fix(f"Append {code(manifest.id)} after {code(source.label)}", edits)
        if options:
            return


def _unsuitability(reduce: Manifest, output: Output, name: str) -> tuple[bool, int, bool, int]:
    port = reduce.inputs[name]
    to_fill = sum(each.default is None for each in reduce.parameters.values())
    return output.clashes_with(port), len(reduce.wired_inputs), output.family != port.family, to_fill
