"""Where files are read and written, and what works in our runner alone."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from itertools import starmap

from spade_blocks.args.placeholders import masked, uses_item
from spade_lsp.analysis.arg_values import arg_text
from spade_lsp.analysis.diagnostics import Diagnostic, Fix, Related, Rule
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.analysis.path_args import relative_paths, written_files
from spade_lsp.analysis.placeholders import span_of
from spade_lsp.analysis.windows_paths import mangled_args, mangled_paths
from spade_lsp.analysis.wording import code
from spade_lsp.syntax.nodes import ScalarNode, fields_of
from spade_lsp.syntax.quoting import as_written, single_quoted, with_backslashes
from spade_lsp.syntax.source import Edit

SAME_DESTINATION = Rule(
    "same-destination",
    "warning",
    "A block that writes a file, such as `data.write`, is inside a map, so every item goes to one place. Fix: put "
    "`${item.key}` into the file's name. Or two blocks write one file, which is an error if one is `table.write`.",
)
WINDOWS_PATH = Rule(
    "windows-path",
    "warning",
    "Inside double quotes a backslash starts an escape, so `\\t` in a path is a tab and `\\n` a line break. Fix: "
    "single quotes, or forward slashes.",
)
NOT_PORTABLE = Rule(
    "not-portable",
    "hint",
    "This works in our runner and not in Spade's: a relative path, a map wired straight to a reduce, a block of the "
    "`table` collection, `params`, or a placeholder.",
)

_ESCAPES = {r"\t": "a tab", r"\n": "a line break", r"\r": "a line break"}
_EXTENSION = re.compile(r"(\.[^/\\.]*)?\Z")


def check_block(block: Block) -> Iterator[Diagnostic]:
    if block.name and block.type and block.type.provenance == "bundled" and block.type_name.startswith("table."):
        yield NOT_PORTABLE.at(block.name.node, f"{code(block.type_name)} works here, but Spade has no such block")
    mangled = dict(mangled_args(block))
    yield from starmap(_windows_path, mangled.items())
    for path in relative_paths(block).values():
        if path.node.resolved not in mangled:
            message = "a relative path works here, but Spade's runner needs an absolute one or a URL"
            yield NOT_PORTABLE.at(path.node, message)


def check_pipeline(analysis: Analysis) -> Iterator[Diagnostic]:
    if params := fields_of(analysis.document.root).get("params"):
        yield NOT_PORTABLE.at(params.key, "parameters work here, but Spade's runner ignores them")
        yield from starmap(_windows_path, mangled_paths(params.value))
    writers: dict[tuple[str, Block | None], Block] = {}
    for block in analysis.blocks:
        if block.placeholders:
            yield from _check_placeholders(block, analysis)
        if block.manifest and block.manifest.path_args:
            yield from _check_other_writers(block, writers)
            if block.context:
                yield from _check_destinations(block, block.context[-1])
        if block.closes:
            for wire in block.wiring.wires.values():
                if wire.reference.source is block.closes:
                    message = "Spade's runner gives a reduce the map's `expansion.yaml` here, and not its items"
                    yield NOT_PORTABLE.at(wire.reference.target.node, message)


def _windows_path(node: ScalarNode, escape: str) -> Diagnostic:
    def fixes(analysis: Analysis) -> Iterator[Fix]:
        meant = with_backslashes(as_written(node))
        if meant.isprintable():
            yield Fix("Put it in single quotes", [Edit(node.start, node.end, single_quoted(meant))])
            yield Fix("Use forward slashes", [analysis.editor.replace(node, meant.replace("\\", "/"))])

    read_as = _ESCAPES.get(escape, "a special character")
    message = f"inside double quotes, {code(escape)} is {read_as}; put the path in single quotes, or use `/`"
    return WINDOWS_PATH.at(node, message, fixes)


def _check_placeholders(block: Block, analysis: Analysis) -> Iterator[Diagnostic]:
    """One hint for each scope is enough."""
    first = {use.placeholder.scope: use for use in reversed(block.placeholders)}
    if "params" in first and analysis.params is not None:
        message = "a parameter works here, but Spade's runner leaves this text as it is"
        yield NOT_PORTABLE.at(span_of(first["params"], block, analysis), message)
    if "item" in first and block.context:
        message = "an item's placeholder works here; only newer versions of Spade have one, and its names may differ"
        yield NOT_PORTABLE.at(span_of(first["item"], block, analysis), message)


def _check_destinations(block: Block, map_block: Block) -> Iterator[Diagnostic]:
    for name, path in written_files(block).items():
        if not uses_item(path.text):
            message = (
                f"every item of {code(map_block.label)} is written to this one place; put `${{item.key}}` into the "
                "name, or gather the items first"
            )
            fixer = partial(_name_by_item, block, name, path.text)
            yield SAME_DESTINATION.at(path.node, message, fixer, [Related(map_block.head, "the map")])


def _check_other_writers(block: Block, writers: dict[tuple[str, Block | None], Block]) -> Iterator[Diagnostic]:
    """Adds the block to `writers`, by its path and the map whose item that names."""
    for path in written_files(block).values():
        map_block = block.context[-1] if block.context and uses_item(path.text) else None
        if path.text and (other := writers.setdefault((posixpath.normpath(path.text), map_block), block)) is not block:
            message = f"{code(other.label)} writes this file too, so only one result would be kept; name another"
            found = SAME_DESTINATION.at(path.node, message, None, [Related(other.head, "the other block")])
            # It would take the other's file for its own earlier one, and replace it in silence.
            yield found._replace(severity="error") if "table.write" in (block.type_name, other.type_name) else found


def _name_by_item(block: Block, arg: str, path: str, analysis: Analysis) -> Iterator[Fix]:
    if (text := arg_text(block, arg, analysis.document.source)) and (extension := _EXTENSION.search(masked(path))):
        at = extension.start()
        yield Fix("Put `${item.key}` into the name", text.edits([Edit(at, at, "-${item.key}")]))
