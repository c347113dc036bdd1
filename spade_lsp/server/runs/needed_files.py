"""Which of the files that an editor has not saved a run would read."""

import asyncio
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from spade_blocks.conventions.sidecars import sidecar_ending
from spade_lsp.server.core import Server
from spade_lsp.server.documents import OpenDocument
from spade_lsp.server.runs.preparing import analysis_for
from spade_lsp.server.runs.request import RunRequest
from spade_lsp.workspace.planning import filed_as, planned_alone
from spade_lsp.workspace.selecting import BadSelection, blocking_errors, select
from spade_platform.paths import is_within, real
from spade_runner.errors import RunError
from spade_runner.plan import PlannedBlock
from spade_runner.preparation import code, offline_keys
from spade_runner.preparation.recipes import read_paths, with_params

_PLACEHOLDER = re.compile(r"\$\{[^}]*\}")
_VARYING = re.compile(r"\{[^}]*\}|\*\*/")
"""A choice in braces, or any number of folders."""


async def needed_by_run(
    server: Server, document: OpenDocument, request: RunRequest, paths: Iterable[Path]
) -> set[Path]:
    """Data files, manifests and code. A run that cannot start needs none."""
    analysis, folder = analysis_for(server, document, request), server.folder_of(document)
    if folder is None or blocking_errors(analysis, request.until):
        return set()
    try:
        chosen, _ = select(analysis, request.until, request.arguments.items)
    except BadSelection:
        return set()
    blocks = list(filter(None, map(planned_alone, chosen)))
    return await asyncio.to_thread(_needed, paths, blocks, analysis.params, folder, filed_as(analysis)[0])


def _needed(
    paths: Iterable[Path], blocks: list[PlannedBlock], params: Mapping[str, Any] | None, folder: Path, name: str
) -> set[Path]:
    base = folder.resolve()
    manifests = {real(block.manifest) for block in blocks}
    sources, collections = set[str](), set()
    for block in blocks:
        collection = offline_keys.own_collection(block.name, block.manifest, block.entrypoint)
        args = {arg: _as_pattern(value) for arg, value in with_params(block, params).items()}
        declared, others = read_paths(block, args, base)
        sources.update(map(real, declared + others if collection else declared))
        collections.add(collection)
    code_files = set[str]()
    for collection in filter(None, collections):
        with suppress(OSError, RunError):
            code_files.update(map(real, code.code_paths(collection, code.not_code(base, name))))

    def is_needed(path: str) -> bool:
        return path in manifests or path in code_files or any(_names(source, path) for source in sources)

    return {path for path in paths if is_needed(real(path))}


def _as_pattern(value: object) -> object:
    """Which items there are shows only in a run."""
    return _PLACEHOLDER.sub("*", value) if isinstance(value, str) else value


def _names(source: str, path: str) -> bool:
    is_sidecar = os.path.dirname(source) == os.path.dirname(path) and bool(sidecar_ending(Path(path), Path(source)))
    return is_within(path, source) or is_sidecar or fnmatchcase(path, _VARYING.sub("*", source))
