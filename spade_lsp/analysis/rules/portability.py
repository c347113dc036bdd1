"""Where files are read and written, and what works in our runner alone."""

from collections.abc import Iterator

from spade_lsp.analysis.diagnostics import Diagnostic, Related, Rule
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.analysis.path_args import relative_paths, written_files
from spade_lsp.analysis.wording import code

SAME_DESTINATION = Rule(
    "same-destination",
    "warning",
    "A block that writes a file, such as `data.write`, is inside a map, so every item goes to one place. Gather the "
    "items, and save them with `data.write_collection`.",
)
NOT_PORTABLE = Rule(
    "not-portable",
    "hint",
    "This works in our runner and not in Spade's: a relative path, or a map wired straight to a reduce.",
)


def check_arguments(block: Block) -> Iterator[Diagnostic]:
    for path in relative_paths(block).values():
        yield NOT_PORTABLE.at(
            path.node, "a relative path works here, but Spade's runner needs an absolute one or a URL"
        )


def check_contexts(analysis: Analysis) -> Iterator[Diagnostic]:
    for block in analysis.blocks:
        if block.context and block.manifest and block.manifest.path_args:
            yield from _check_destinations(block, block.context[-1])
        if block.closes:
            for wire in block.wiring.wires.values():
                if wire.reference.source is block.closes:
                    message = "Spade's runner gives a reduce the map's `expansion.yaml` here, and not its items"
                    yield NOT_PORTABLE.at(wire.reference.target.node, message)


def _check_destinations(block: Block, map_block: Block) -> Iterator[Diagnostic]:
    for path in written_files(block):
        if "${" not in path.text:
            message = f"every item of {code(map_block.label)} is written to this one place; gather them first"
            yield SAME_DESTINATION.at(path.node, message, related=[Related(map_block.head, "the map")])
