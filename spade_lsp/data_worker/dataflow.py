"""Which invocations a step has, and what each is given."""

from dataclasses import replace
from pathlib import PurePath

from spade_lsp.data_worker.scope import Scope
from spade_lsp.data_worker.values import Coverage, Expansion, FileSet, Item, Position, narrowest
from spade_lsp.snapshot.request import Step

_UNKNOWN_EXPANSION = Expansion([Item(0, None)], "partial")


def positions_of(step: Step, scope: Scope) -> tuple[list[Position], Coverage]:
    """Empty if a fault in the wiring leaves its context unknown."""
    positions: list[Position] = [] if step.context is None else [()]
    coverages: list[Coverage] = []
    for map_block in step.context or ():
        expansions = {outer: _expansion(map_block, outer, scope) for outer in positions}
        coverages += [expansion.coverage for expansion in expansions.values()]
        positions = [(*outer, item) for outer, expansion in expansions.items() for item in expansion.items]
    return positions, narrowest(coverages)


def inputs_of(step: Step, position: Position, scope: Scope) -> dict[str, FileSet | None]:
    """None for what is unknown."""
    return {port: wire and _input(step, *wire, position, scope) for port, wire in step.inputs.items()}


def _input(step: Step, block: str, output: str, position: Position, scope: Scope) -> FileSet | None:
    source = scope.steps.get(block)
    if source is None or source.context is None:
        return None
    if step.closes is None or len(source.context) + source.is_map <= len(position):
        return _output(source, output, position, scope)
    expansion = _expansion(step.closes, position, scope)
    gathered = [_output(source, output, (*position, item), scope) for item in expansion.items]
    if not all(each and len(each.files) == 1 for each in gathered):
        return None
    width = max(3, len(str(len(gathered))))
    files = [
        replace(each.files[0], name=f"{item.number + 1:0{width}}{PurePath(each.files[0].name).suffix}")
        for item, each in zip(expansion.items, filter(None, gathered), strict=True)
    ]
    return FileSet(files, expansion.coverage, tuple(item.key or "" for item in expansion.items))


def _output(source: Step, output: str, position: Position, scope: Scope) -> FileSet | None:
    result, depth = scope.results.get(source.block), len(source.context or ())
    if result is None or (preview := result.previews.get(position[:depth])) is None:
        return None
    of_item = preview.item_outputs.get(position[depth], {}) if len(position) > depth else {}
    return of_item.get(output) or preview.outputs.get(output)


def _expansion(map_block: str, position: Position, scope: Scope) -> Expansion:
    result = scope.results.get(map_block)
    preview = result and result.previews.get(position)
    return (preview and preview.expansion) or _UNKNOWN_EXPANSION
