"""Chooses the blocks and the items that one run covers."""

from collections.abc import Sequence

from spade_blocks.wording import counted, nearest
from spade_lsp.analysis.diagnostics import CheckedAnalysis, Diagnostic
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.analysis.rules.syntax import LIMIT_EXCEEDED
from spade_lsp.analysis.wording import code, suggestion


class BadSelection(Exception):
    """An option names a block or an item that the pipeline cannot give."""

    def __init__(self, option: str, message: str) -> None:
        super().__init__(message)
        self.option = option


def find_block(analysis: Analysis, label: str, option: str) -> Block:
    if block := analysis.find(label) or analysis.find(f"@{label}"):
        return block
    labels = [block.label for block in analysis.blocks]
    raise BadSelection(option, f"no block has the id {code(label)}{suggestion(nearest(label, labels))}")


def select(analysis: Analysis, until: str | None, items: Sequence[str]) -> tuple[list[Block], dict[Block, str]]:
    """The blocks in order, and the key for each map that runs only one item. `items` has one for each level."""
    last = find_block(analysis, until, "--until") if until else None
    blocks = needed_for(last, analysis) if last else list(analysis.order)
    if not items:
        return blocks, {}
    maps = (
        list(last.context or ()) if last else [each for each in blocks if each.manifest and each.manifest.kind == "map"]
    )
    keys = {each: items[len(each.context or ())] for each in maps if len(each.context or ()) < len(items)}
    # A reduce needs all the items, so it is left out, with all that follows it.
    left_out: set[Block] = set()
    for block in blocks:
        if block.closes in keys or any(reference.source in left_out for reference in block.references):
            left_out.add(block)
    keys = {each: key for each, key in keys.items() if each not in left_out}
    levels = max((len(each.context or ()) + 1 for each in keys), default=0)
    if last in left_out:
        raise BadSelection("--item", f"{until} needs a reduce of all the items, so it cannot run for one")
    if levels < len(items):
        subject = f"{until} lies in" if until else "the pipeline has"
        maps_there = f"{counted(levels, 'level')} of maps, and takes one key for each" if levels else "no map"
        raise BadSelection("--item", f"{subject} {maps_there}")
    return [block for block in blocks if block not in left_out], keys


def blocking_errors(analysis: CheckedAnalysis, until: str | None) -> list[Diagnostic]:
    """All errors, but for those inside blocks that a run up to `until` does not need."""
    errors = [each for each in analysis.diagnostics if each.severity == "error"]
    last = analysis.find(until) or analysis.find(f"@{until}") if until else None
    # A fault in a file that is read in one piece hides all that follows it.
    if last is None or analysis.document.unread == analysis.document.segments[:1] != []:
        return errors
    needed = needed_for(last, analysis)
    if any(block.context is None for block in needed):  # The error that leaves its nesting unknown may lie elsewhere.
        return errors
    keys = {block.key for block in needed}
    spared = [_extent(block, analysis) for block in analysis.blocks if block.key not in keys]

    def is_spared(error: Diagnostic) -> bool:
        return error.code != LIMIT_EXCEEDED.code and any(error.span.start in each for each in spared)

    return [each for each in errors if not is_spared(each)]


def _extent(block: Block, analysis: Analysis) -> range:
    """An entry that a syntax fault has cut short goes on to the end of its segment."""
    start = block.entry.start
    ends = (each.offset + len(each.text) for each in analysis.document.unread if each.offset <= start)
    return range(start, max(block.entry.end + 1, *(end for end in ends if end > start), 0))


def needed_for(last: Block, analysis: Analysis) -> list[Block]:
    needed, pending = {last}, [last]
    while pending:
        sources = {reference.source for reference in pending.pop().references if reference.source}
        pending += sources - needed
        needed |= sources
    return [block for block in analysis.order if block in needed]
