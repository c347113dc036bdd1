"""Orders the blocks, and works out which maps enclose each."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from spade_lsp.analysis.model import MAX_NESTING, Block, Context, Reference

_MOST_CYCLES = 20


class Step(NamedTuple):
    block: Block
    reference: Reference


class Meeting(NamedTuple):
    """Two references of a block that come from maps of which neither encloses the other."""

    block: Block
    first: Reference
    second: Reference


@dataclass
class Nesting:
    order: list[Block] = field(default_factory=list)
    cycles: list[list[Step]] = field(default_factory=list)
    meetings: list[Meeting] = field(default_factory=list)
    too_deep: list[tuple[Block, Context]] = field(default_factory=list)
    unclosed: list[Block] = field(default_factory=list)


def nest(blocks: list[Block]) -> Nesting:
    """Sets each block's `context`, `offer` and `closes`."""
    nesting = Nesting()
    _sort(blocks, nesting)
    # A fault hides the context of all that follows it. Maps that may be closed there are not called unclosed.
    settled: set[Block] = set()
    adrift: set[Block] = set()
    for block in nesting.order:
        if not _place(block, nesting):
            sources = [reference.source for reference in block.references]
            settled.update(opener for source in sources if source for opener in source.offer or ())
            if block.has_unread_references or any(source is None or source in adrift for source in sources):
                adrift.add(block)
        elif block.closes:
            settled.add(block.closes)
    if not any(block.kind == "reduce" or block.manifest is None for block in adrift):
        nesting.unclosed = [block for block in blocks if block.kind == "map" and block.offer and block not in settled]
    return nesting


def _sort(blocks: list[Block], nesting: Nesting) -> None:
    """Depth first and without recursion, since a chain may be 20,000 long."""
    done: set[Block] = set()
    for root in blocks:
        root.context = root.offer = root.closes = None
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
    path: list[Step] = []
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
            path.append(Step(block, reference))
            pending.append((source, iter(source.references)))
        elif len(nesting.cycles) < _MOST_CYCLES:
            nesting.cycles.append([*path[depths[source] :], Step(block, reference)])


def _place(block: Block, nesting: Nesting) -> bool:
    if block.manifest is None or block.has_unread_references:
        return False
    longest: Context = ()
    deepest = None
    for reference in block.references:
        offer = reference.source.offer if reference.source else None
        if offer is None:
            return False
        if deepest and offer[: len(longest)] != longest[: len(offer)]:
            nesting.meetings.append(Meeting(block, deepest, reference))
            return False
        if len(offer) > len(longest):
            longest, deepest = offer, reference
    if block.kind == "reduce" and longest:
        longest, block.closes = longest[:-1], longest[-1]
    if len(longest) > MAX_NESTING:
        nesting.too_deep.append((block, longest))
        return False
    block.context = longest
    block.offer = (*longest, block) if block.kind == "map" else longest
    return True
