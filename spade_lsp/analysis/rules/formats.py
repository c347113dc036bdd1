"""Files that reach an input, or a destination, in another format than it is meant to get."""

from collections.abc import Iterator
from functools import partial

from spade_blocks.findings import ArgFix, ArgLocation
from spade_lsp.analysis.arg_values import arg_edits
from spade_lsp.analysis.converting import TO_CSV, insert_conversion
from spade_lsp.analysis.diagnostics import Diagnostic, Fix, Related, Rule
from spade_lsp.analysis.formats import (
    EXTENSIONS,
    TABLES,
    FormatName,
    KnownFormat,
    agree,
    extension_of,
    format_of,
    required_format,
)
from spade_lsp.analysis.model import Analysis, Block, Wire, Word
from spade_lsp.analysis.reading import word_at
from spade_lsp.analysis.rules.block_types import declared
from spade_lsp.analysis.wording import code
from spade_lsp.catalog.block_type import BlockType

UNCONVERTED_INPUT = Rule(
    "unconverted-input",
    "warning",
    "An input declares one format of table, such as CSV, and gets a file of [another](pipelines.md#formats). The "
    "bundled blocks read them all. Fix: insert the conversion.",
)
WRONG_EXTENSION = Rule(
    "wrong-extension",
    "warning",
    "`data.write` copies a file as it is, and the destination's extension names [another format](pipelines.md#formats)."
    " Fix: insert the conversion, save with `table.write`, or change the extension.",
)

_COPIER = "data.write"
_TABLE_WRITER = "table.write"


def check(analysis: Analysis) -> Iterator[Diagnostic]:
    """A format may come from far upstream, so this cannot be kept with an entry."""
    required: dict[BlockType | None, dict[str, FormatName]] = {}
    for block in analysis.blocks:
        if (inputs := required.get(block.type)) is None:
            inputs = required[block.type] = _required_formats(block)
        for name, wanted in inputs.items():
            yield from _check_input(block, name, wanted)
        if block.name and block.name.text == _COPIER:
            yield from _check_destination(block)


def _required_formats(block: Block) -> dict[str, FormatName]:
    """A bundled block tells a file's format by its content, whatever it declares."""
    if block.type is None or block.type.provenance == "bundled" or (manifest := block.manifest) is None:
        return {}
    return {name: wanted for name, port in manifest.wired_inputs.items() if (wanted := required_format(manifest, port))}


def _disagreement(block: Block, name: str, wanted: FormatName) -> tuple[Wire, KnownFormat] | None:
    wire = block.wiring.wires.get(name)
    if wire is None or wire.reference.source is None or name in block.wiring.uncertain_inputs:
        return None
    given = format_of(wire.reference.source, wire.output)
    return (wire, given) if given and not agree(given.name, wanted) else None


def _check_input(block: Block, name: str, wanted: FormatName) -> Iterator[Diagnostic]:
    if found := _disagreement(block, name, wanted):
        wire, given = found
        message = f"{_gives(wire, given)}, but {code(name)} of {code(block.type_name)} takes {wanted}"
        fixer = partial(insert_conversion, block, wire, given, wanted)
        related = [*_origin(given), *declared(block, "inputs", name)]
        yield UNCONVERTED_INPUT.at(wire.reference.target.node, message, fixer, related)


def _check_destination(block: Block) -> Iterator[Diagnostic]:
    uri = word_at(block.args, "uri")
    wanted = EXTENSIONS.get(extension_of(uri)) if uri else None
    if uri and wanted and (found := _disagreement(block, "file", wanted)):
        wire, given = found
        message = f"{_gives(wire, given)}, and `{_COPIER}` does not convert it to {wanted}"
        fixer = partial(_destination_fixes, block, uri, wire, given, wanted)
        yield WRONG_EXTENSION.at(uri.node, message, fixer, _origin(given))


def _gives(wire: Wire, given: KnownFormat) -> str:
    return f"{code(wire.reference.target.text)} gives {given.name}"


def _origin(given: KnownFormat) -> list[Related]:
    return [Related(given.origin.head, f"the {given.name} file comes from here")]


def _destination_fixes(
    block: Block, uri: Word, wire: Wire, given: KnownFormat, wanted: FormatName, analysis: Analysis
) -> Iterator[Fix]:
    yield from insert_conversion(block, wire, given, wanted, analysis)
    editor, named = analysis.editor, wire.reference.input
    # Text from `base.parquet_to_csv` may have a delimiter that `table.write` would not find.
    if block.name and given.name in TABLES and wanted in TABLES and given.origin.type_name != TO_CSV:
        edits = [editor.replace(block.name.node, _TABLE_WRITER)]
        edits += [editor.replace(named.node, "table")] if named else []
        if not any(editor.guard.is_shared(edit.start) for edit in edits):
            yield Fix(f"Save it as {wanted} with `{_TABLE_WRITER}`", edits)
    extension = next(each for each, name in EXTENSIONS.items() if name == given.name)
    change = ArgFix("", ArgLocation("uri", (uri.text.rindex("."), len(uri.text))), extension)
    yield Fix(f"Change the extension to {code(extension)}", arg_edits(block, [change], analysis.document.source))
