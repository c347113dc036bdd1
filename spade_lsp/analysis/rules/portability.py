"""Where files are read and written, and what works in our runner alone."""

import re
from collections.abc import Iterator

from spade_lsp.analysis.diagnostics import Diagnostic, Related, Rule
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.analysis.reading import word_at
from spade_lsp.analysis.wording import code

SAME_DESTINATION = Rule(
    "same-destination",
    "warning",
    "`data.write` inside a map writes every item to one place. Gather the items, and save them with "
    "`data.write_collection`.",
)
NOT_PORTABLE = Rule(
    "not-portable",
    "hint",
    "This works in our runner and not in Spade's: a relative `uri`, or a map wired straight to a reduce.",
)

_ANCHORED = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|[/\\]|\$\{")


def check_arguments(block: Block) -> Iterator[Diagnostic]:
    uri = word_at(block.args, "uri")
    if uri and uri.text and block.type_name.startswith("data.") and not _ANCHORED.match(uri.text):
        yield NOT_PORTABLE.at(uri.node, "a relative path works here, but Spade's runner needs an absolute one or a URL")


def check_contexts(analysis: Analysis) -> Iterator[Diagnostic]:
    for block in analysis.blocks:
        if block.context and block.type_name == "data.write":
            uri, opener = word_at(block.args, "uri"), block.context[-1]
            if uri and "${" not in uri.text:
                message = f"every item of {code(opener.label)} is written to this one place; gather them first"
                yield SAME_DESTINATION.at(uri.node, message, related=[Related(opener.head, "the map")])
        if block.closes:
            for wire in block.wiring.wires.values():
                if wire.reference.source is block.closes:
                    message = "Spade's runner gives a reduce the map's `expansion.yaml` here, and not its items"
                    yield NOT_PORTABLE.at(wire.reference.target.node, message)
