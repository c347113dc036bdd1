"""Turns an analysis into the plan that the runner is given."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from uuid import UUID

from pydantic import ValidationError
from uuid6 import uuid7

from spade_blocks.conventions.file_kinds import pipeline_name
from spade_blocks.wording import counted
from spade_lsp.analysis import ids
from spade_lsp.analysis.arg_values import arg_value
from spade_lsp.analysis.diagnostics import CheckedAnalysis, Diagnostic
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.analysis.reading import word_at
from spade_lsp.syntax.nodes import fields_of, value_at
from spade_lsp.workspace.lockfiles import LockfileError, bind, load_lockfile
from spade_lsp.workspace.results_folders import default_out
from spade_lsp.workspace.selecting import blocking_errors, find_block, select
from spade_runner import plan
from spade_runner.errors import encodable


class CannotRun(Exception):
    """Why a pipeline does not start. Its text is the whole message."""

    def __init__(self, message: str, error: Diagnostic | None = None) -> None:
        super().__init__(message)
        self.error = error
        """The first of those that are in the way."""


def make_plan(
    analysis: CheckedAnalysis,
    folder: Path,
    options: plan.Options,
    until: str | None = None,
    out: Path | None = None,
    *,
    items: Sequence[str] = (),
    timeouts: Iterable[tuple[str | None, float]] = (),
) -> plan.Plan:
    """Raises `CannotRun` or `BadSelection`. Unless it is for a dry run, it adds new short codes to the lockfile.

    `items` has a key for each level of maps. Each time limit names its block, or else is for all the others.
    """
    if errors := blocking_errors(analysis, until):
        raise CannotRun(f"the pipeline has {counted(len(errors), 'error')}", errors[0])
    blocks, keys = select(analysis, until, items)
    limits = {find_block(analysis, label, "--timeout") if label else None: seconds for label, seconds in timeouts}
    source = analysis.document.source
    path = Path(source.path) if source.path else None
    uuids = _bind_codes(analysis, path, options.dry_run)
    planned = [
        _planned(
            block, str(UUID(uuids.get(block.label, block.key))), limits.get(block, limits.get(None)), keys.get(block)
        )
        for block in blocks
    ]
    clone_notices = (analysis.catalog.clone_notice(block.type) for block in blocks if block.type)
    name, file = filed_as(analysis)
    return plan.Plan(
        name=name,
        file=file,
        digest=hashlib.sha256(source.text.encode(errors="surrogatepass")).hexdigest(),
        folder=folder,
        out=out or default_out(analysis, folder, path),
        blocks=planned,
        left_out=sorted(set(map(plan_id, analysis.order)) - {block.id for block in planned}),
        params=analysis.params,
        overridden=sorted(analysis.overrides),
        notices=sorted({encodable(each) for each in clone_notices if each}),
        options=options,
    )


def plan_id(block: Block) -> str:
    return block.label or str(UUID(ids.NIL))


def filed_as(analysis: Analysis) -> tuple[str, str | None]:
    """The pipeline's name in the store and, if it has been saved, that of its file."""
    path = Path(analysis.document.source.path) if analysis.document.source.path else None
    is_saved = path and path.exists() and encodable(path.name) == path.name
    return encodable(pipeline_name(path)), path.name if path and is_saved else None


def planned_alone(block: Block) -> plan.PlannedBlock | None:
    """As a run would get it, but for its UUID and the run's options. None if too little of it can be read."""
    if not (block.manifest and block.type) or block.mapping.is_truncated:
        return None
    try:
        return _planned(block, "", None, None)
    except ValidationError:
        return None


def _bind_codes(analysis: Analysis, path: Path | None, is_dry_run: bool) -> dict[str, str]:
    """The UUID of each short code."""
    fresh = {block.label: str(uuid7()) for block in analysis.blocks if ids.is_short_code(block.key)}
    if not fresh or path is None:
        return fresh
    lockfile = load_lockfile(path)
    if not lockfile.problems and (is_dry_run or fresh.keys() <= lockfile.bindings.keys()):
        return fresh | lockfile.bindings
    try:
        return bind(path, fresh, analysis)
    except LockfileError as error:
        raise CannotRun(str(error)) from None


def _planned(block: Block, uuid: str, timeout: float | None, only_item: str | None) -> plan.PlannedBlock:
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
        env=list(manifest.env),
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
        timeout=timeout,
        only_item=only_item,
    )
