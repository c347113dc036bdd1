"""The fix that inserts a conversion between CSV and Parquet into a wire."""

from collections.abc import Iterator

from spade_lsp.analysis import ids
from spade_lsp.analysis.diagnostics import Fix
from spade_lsp.analysis.formats import TEXT_TABLES, FormatName, KnownFormat
from spade_lsp.analysis.model import Analysis, Block, Wire
from spade_lsp.analysis.rewriting import starting_value
from spade_lsp.analysis.wording import code
from spade_lsp.catalog.manifest import Manifest
from spade_lsp.syntax.nodes import Data, SequenceNode, fields_of, value_at

TO_CSV = "base.parquet_to_csv"
_TO_PARQUET = "base.csv_to_parquet"


def insert_conversion(
    block: Block, wire: Wire, given: KnownFormat, wanted: FormatName, analysis: Analysis
) -> Iterator[Fix]:
    converter, reference, editor = _converter(given, wanted), wire.reference, analysis.editor
    blocks, source = value_at(fields_of(analysis.document.root), "blocks"), reference.source
    if not (converter and source and source.manifest and isinstance(blocks, SequenceNode)):
        return
    # The reference is pointed at the new block, which must change no other wire.
    if len(block.wiring.of(reference)) > 1 or editor.guard.is_shared(reference.item.start):
        return
    steps = {wanted.lower(): converter}
    if source.manifest.outputs[wire.output].type == "collection":
        steps = {"each": "base.map_files", **steps, "all": "base.reduce_collection"}
    before: Data = source.label if len(source.manifest.outputs) == 1 else {"block": source.label, "output": wire.output}
    added: list[Data] = []
    for ending, name in steps.items():
        if (block_type := analysis.catalog.visible.get(name)) is None or block_type.manifest is None:
            return
        label = ids.fresh_code(f"{source.label * ids.is_short_code(source.label)}_{ending}", analysis.taken_ids)
        args = _args(block_type.manifest, has_tabs="TSV" in (given.name, wanted))
        added.append({"id": label, "name": name, "inputs": [before], "args": args})
        before = label
    edits = [editor.append_items(blocks, added, after=source.entry), editor.replace(reference.target.node, before)]
    edits += [editor.replace(reference.output.node, "result")] if reference.output else []
    yield Fix(f"Insert {code(converter)} after {code(source.label)}", edits)


def _converter(given: KnownFormat, wanted: FormatName) -> str | None:
    if given.name == "Parquet" and wanted in TEXT_TABLES:
        return TO_CSV
    # To convert back would lose types, and the Parquet file is at hand.
    is_undoing = given.origin.type_name == TO_CSV
    return _TO_PARQUET if given.name in TEXT_TABLES and wanted == "Parquet" and not is_undoing else None


def _args(manifest: Manifest, has_tabs: bool) -> dict[str, Data]:
    """Spade's own manifests declare no defaults."""
    usual: dict[str, Data] = {"delimiter": "\t" if has_tabs else ",", "has_header": True, "include_header": True}
    return {name: usual.get(name, starting_value(port)) for name, port in manifest.parameters.items()}
