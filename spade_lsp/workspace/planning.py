"""Turns an analysis into the plan that the runner is given."""

from pathlib import Path
from uuid import UUID

from uuid6 import uuid7

from spade_blocks.wording import counted, nearest
from spade_lsp.analysis import ids
from spade_lsp.analysis.arg_values import arg_value
from spade_lsp.analysis.diagnostics import CheckedAnalysis
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.analysis.reading import word_at
from spade_lsp.analysis.wording import code, suggestion
from spade_lsp.syntax.nodes import fields_of, value_at
from spade_lsp.workspace.file_kinds import pipeline_name
from spade_lsp.workspace.lockfiles import LockfileError, bind
from spade_lsp.workspace.overrides import results_name
from spade_runner import plan
from spade_runner.errors import encodable


class CannotRun(Exception):
    """Why a pipeline does not start. Its text is the whole message."""


class UnknownTarget(CannotRun):
    """No block has the id to run up to."""


def make_plan(
    analysis: CheckedAnalysis, folder: Path, options: plan.Options, until: str | None = None, out: Path | None = None
) -> plan.Plan:
    """Also adds new short codes to the lockfile, if the pipeline has a file."""
    if errors := sum(each.severity == "error" for each in analysis.diagnostics):
        raise CannotRun(f"the pipeline has {counted(errors, 'error')}")
    blocks = _needed_for(until, analysis) if until else analysis.order
    path = Path(analysis.document.source.path) if analysis.document.source.path else None
    uuids = _bind_codes(analysis, path)
    name = encodable(pipeline_name(path))
    return plan.Plan(
        name=name,
        folder=folder,
        out=out or folder / "results" / results_name(name, analysis),
        blocks=[_planned(block, str(UUID(uuids.get(block.label, block.key)))) for block in blocks],
        params=analysis.params,
        options=options,
    )


def plan_id(block: Block) -> str:
    return block.label or str(UUID(ids.NIL))


def _needed_for(until: str, analysis: Analysis) -> list[Block]:
    last = analysis.find(until) or analysis.find(f"@{until}")
    if last is None:
        labels = [block.label for block in analysis.blocks]
        raise UnknownTarget(f"no block has the id {code(until)}{suggestion(nearest(until, labels))}")
    needed = {last}
    for block in reversed(analysis.order):
        if block in needed:
            needed.update(reference.source for reference in block.references if reference.source)
    return [block for block in analysis.order if block in needed]


def _bind_codes(analysis: Analysis, path: Path | None) -> dict[str, str]:
    """The UUID of each short code."""
    fresh = {block.label: str(uuid7()) for block in analysis.blocks if ids.is_short_code(block.key)}
    if not fresh or path is None:
        return fresh
    try:
        return bind(path, fresh, analysis)
    except LockfileError as error:
        raise CannotRun(str(error)) from None


def _planned(block: Block, uuid: str) -> plan.PlannedBlock:
    manifest = block.manifest
    assert manifest
    assert block.type
    secrets = fields_of(value_at(block.fields, "secrets"))
    return plan.PlannedBlock(
        id=plan_id(block),
        uuid=uuid,
        name=block.type_name,
        version=manifest.version,
        kind=manifest.kind,
        network=manifest.network,
        manifest=Path(block.type.source.path or ""),
        entrypoint=manifest.entrypoint or None,
        args={name: arg_value(block, name) for name in block.args},
        declarations={name: port.declaration for name, port in manifest.parameters.items()},
        secrets={name: stored.text for name in secrets if (stored := word_at(secrets, name))},
        inputs={
            name: plan.PlannedInput(
                type=manifest.inputs[name].type, block=plan_id(wire.reference.source), output=wire.output
            )
            for name, wire in block.wiring.wires.items()
            if wire.reference.source
        },
        outputs={
            name: plan.PlannedOutput(type=port.type, format=port.format) for name, port in manifest.outputs.items()
        },
        depends_on=list(dict.fromkeys(plan_id(each.source) for each in block.references if each.source)),
        context=[plan_id(map_block) for map_block in block.context or ()],
        closes=plan_id(block.closes) if block.closes else None,
    )
