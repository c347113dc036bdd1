"""The fix that inserts table.read, which converts the `NA`, numbers and dates that Spade's blocks keep as text."""

from collections.abc import Iterator

from spade_blocks.findings import ArgFix
from spade_lsp.analysis import ids
from spade_lsp.analysis.diagnostics import Fix
from spade_lsp.analysis.model import Analysis, Block, Reference, Wire
from spade_lsp.analysis.wording import code, escaped
from spade_lsp.snapshot.facts import DataProblem
from spade_lsp.syntax.nodes import Data, SequenceNode, fields_of, value_at
from spade_lsp.syntax.scalars import typed_value
from spade_lsp.syntax.source import Edit

_READER = "table.read"
_SOURCES = ("data.read", "data.read_collection")


def read_with_table_read(problem: DataProblem, analysis: Analysis) -> Iterator[Fix]:
    for label in sorted({block for block, _ in problem.origins}):
        if (source := analysis.find(label)) and source.type_name in _SOURCES:
            maps = [user for user, _ in _wires_from(source, analysis) if user.type_name == "base.map_files"]
            edits = [edit for giver in (source, *maps) for edit in _read_after(giver, {}, analysis)]
            yield Fix(f"Read {code(label)} with `{_READER}`, which converts numbers and dates", edits)


def set_in_table_read(source: Block, fix: ArgFix, analysis: Analysis) -> Iterator[Fix]:
    """For an arg that no block has yet. Not for a collection, whose files may each need another value."""
    reader = analysis.catalog.visible.get(_READER)
    port = reader.manifest.parameters.get(fix.location.arg) if reader and reader.manifest else None
    if port and source.type_name == "data.read":
        args: dict[str, Data] = {fix.location.arg: fix.text if port.type == "string" else typed_value(fix.text)}
        yield Fix(f"{escaped(fix.title)}, with a new `{_READER}`", list(_read_after(source, args, analysis)))


def _read_after(giver: Block, args: dict[str, Data], analysis: Analysis) -> Iterator[Edit]:
    """Only the bundled table blocks get the typed table. Any other block may need the file itself."""
    editor, users = analysis.editor, list(_wires_from(giver, analysis))
    for user, wire in users:
        if user.type_name == "base.csv_to_parquet" and user.name:
            yield editor.replace(user.name.node, _READER)
            yield from [editor.replace(wire.reference.input.node, "file")] if wire.reference.input else ()
            yield from editor.extend(user.mapping, "args", args) if args else ()
    readers = [wire.reference for user, wire in users if _reads_a_table(user, wire)]
    blocks = value_at(fields_of(analysis.document.root), "blocks")
    if readers and isinstance(blocks, SequenceNode):
        added = _new_blocks(giver, args, analysis)
        yield editor.append_items(blocks, list(added.values()), after=giver.entry)
        for reference in readers:
            yield from _redirect(reference, [*added][-1], analysis)


def _new_blocks(giver: Block, args: dict[str, Data], analysis: Analysis) -> dict[str, Data]:
    """A collection is read file by file, and the reduce that took it then gathers the tables."""
    steps = {"each": "base.map_files"} if giver.type_name == "data.read_collection" else {}
    stem, before, added = giver.label if ids.is_short_code(giver.label) else "", giver.label, dict[str, Data]()
    for ending, name in (steps | {"table": _READER}).items():
        label = ids.fresh_code(f"{stem}_{ending}", analysis.taken_ids)
        added[label] = {"id": label, "name": name, "inputs": [before], "args": args if name == _READER else {}}
        before = label
    return added


def _redirect(reference: Reference, label: str, analysis: Analysis) -> Iterator[Edit]:
    yield analysis.editor.replace(reference.target.node, label)
    if reference.output:
        yield analysis.editor.replace(reference.output.node, "result")


def _wires_from(giver: Block, analysis: Analysis) -> Iterator[tuple[Block, Wire]]:
    for user, reference in analysis.mentions.get(giver.key, ()):
        yield from ((user, wire) for wire in user.wiring.of(reference))


def _reads_a_table(user: Block, wire: Wire) -> bool:
    if user.manifest is None or user.type is None or user.type_name == "base.csv_to_parquet":
        return False
    return user.type.provenance == "bundled" and user.manifest.inputs[wire.input].family == "table"
