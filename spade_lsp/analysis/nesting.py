"""Orders the blocks, and works out which maps enclose each."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from spade_lsp.analysis.model import MAX_NESTING, Block, Context, Reference

_MOST_CYCLES = 20


class CycleStep(NamedTuple):
    block: Block
    reference: Reference


class ContextConflict(NamedTuple):
    """Two references of a block that come from maps of which neither encloses the other."""

    block: Block
    first: Reference
    second: Reference


@dataclass
class Nesting:
    order: list[Block] = field(default_factory=list)
    cycles: list[list[CycleStep]] = field(default_factory=list)
    conflicts: list[ContextConflict] = field(default_factory=list)
    too_deep: list[tuple[Block, Context]] = field(default_factory=list)
    unclosed: list[Block] = field(default_factory=list)


def nest(blocks: list[Block]) -> Nesting:
    """Sets each block's `context`, `downstream_context` and `closes`."""
    nesting = Nesting()
    _sort(blocks, nesting)
    # A fault hides the context of all that follows it. Maps that may be closed there are not called unclosed.
    maybe_closed: set[Block] = set()
    unresolved: set[Block] = set()
    for block in nesting.order:
        if not _assign_context(block, nesting):
            sources = [reference.source for reference in block.references]
            maybe_closed.update(
                map_block for source in sources if source for map_block in source.downstream_context or ()
            )
            if block.has_unread_references or any(source is None or source in unresolved for source in sources):
                unresolved.add(block)
        elif block.closes:
            maybe_closed.add(block.closes)
    if not any(block.kind == "reduce" or block.manifest is None for block in unresolved):
        nesting.unclosed = [
            block for block in blocks if block.kind == "map" and block.downstream_context and block not in maybe_closed
        ]
    return nesting


def _sort(blocks: list[Block], nesting: Nesting) -> None:
    """Depth first and without recursion, since a chain may be 20,000 long."""
    done: set[Block] = set()
    for root in blocks:
        root.context = root.downstream_context = root.closes = None
        if root in done:
            continue
        for reference in root.references:
            if reference.source not in done:
                _descend(root, done, nesting)
                break
        else:
            done.add(root)
            nesting.order.append(root)


def _descend(root: Block, done: set[Block], nesting: Nesting) -> None:
    pending: list[tuple[Block, Iterator[Reference]]] = [(root, iter(root.references))]
    path: list[CycleStep] = []
    depths = {root: 0}
    while pending:
        block, references = pending[-1]
        reference = next(references, None)
        if reference is None:
            pending.pop()
            del path[-1:], depths[block]
            done.add(block)
            nesting.order.append(block)
        elif (source := reference.source) is None or source in done:
            continue
        elif source not in depths:
            depths[source] = len(pending)
            path.append(CycleStep(block, reference))
            pending.append((source, iter(source.references)))
        elif len(nesting.cycles) < _MOST_CYCLES:
            nesting.cycles.append([*path[depths[source] :], CycleStep(block, reference)])


def _assign_context(block: Block, nesting: Nesting) -> bool:
    if block.manifest is None or block.has_unread_references:
        return False
    longest: Context = ()
    deepest = None
    for reference in block.references:
        downstream_context = reference.source.downstream_context if reference.source else None
        if downstream_context is None:
            return False
        if deepest and downstream_context[: len(longest)] != longest[: len(downstream_context)]:
            nesting.conflicts.append(ContextConflict(block, deepest, reference))
            return False
        if len(downstream_context) > len(longest):
            longest, deepest = downstream_context, reference
    if block.kind == "reduce" and longest:
        longest, block.closes = longest[:-1], longest[-1]
    if len(longest) > MAX_NESTING:
        nesting.too_deep.append((block, longest))
        return False
    block.context = longest
    block.downstream_context = (*longest, block) if block.kind == "map" else longest
    return True
