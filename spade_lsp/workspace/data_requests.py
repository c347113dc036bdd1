"""Turns an analysis into a request for the data worker."""

from pathlib import Path

from spade_blocks.conventions.file_kinds import pipeline_name
from spade_lsp.analysis.arg_values import arg_value
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.snapshot.request import DataRequest, Step
from spade_lsp.syntax.nodes import CollectionNode, walk


def data_request(
    analysis: Analysis, folder: Path | None, reads_data: bool, earlier: DataRequest | None = None
) -> DataRequest:
    """Steps that have not changed are taken from `earlier`. There are none if the worker would have nothing to say."""
    known = {step.fingerprint: step for step in earlier.steps} if earlier else {}
    steps = [
        step
        for block in analysis.order
        if analysis.by_key[block.key] is block
        and (step := known.get(fingerprint := analysis.fingerprints[block]) or _step(block, fingerprint))
    ]
    is_needed = any(
        step.name.startswith("base.") or any(arg.syntax for arg in step.declarations.values()) for step in steps
    )
    path = Path(analysis.document.source.path) if analysis.document.source.path else None
    where = str(folder) if folder else None, pipeline_name(path)
    return DataRequest(steps if is_needed else [], *where, reads_data, params=analysis.params)


def _step(block: Block, fingerprint: int) -> Step | None:
    manifest, wiring = block.manifest, block.wiring
    if not (manifest and block.type and block.id) or _is_half_read(block):
        return None
    wires = {name: wire for name, wire in wiring.wires.items() if name not in wiring.uncertain_inputs}
    return Step(
        block=block.label,
        fingerprint=fingerprint,
        name=block.type_name,
        manifest=block.type.source.path or "",
        entrypoint=manifest.entrypoint or None,
        is_installed=block.type.provenance == "installed",
        is_map=block.kind == "map",
        args={name: arg_value(block, name) for name in block.args},
        declarations={name: port.declaration for name, port in manifest.parameters.items()},
        inputs={
            name: (wire.reference.source.label, wire.output) if wire and wire.reference.source else None
            for name, port in manifest.wired_inputs.items()
            if (wire := wires.get(name)) or not port.optional
        },
        depends_on=tuple(dict.fromkeys(each.source.label for each in block.references if each.source)),
        context=None if block.context is None else tuple(map_block.label for map_block in block.context),
        closes=block.closes.label if block.closes else None,
    )


def _is_half_read(block: Block) -> bool:
    return any(isinstance(node, CollectionNode) and node.is_truncated for node in walk(block.entry))
