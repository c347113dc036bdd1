"""Makes the job template of each block of a run."""

import logging
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from spade_blocks.conventions.yaml_text import yaml_text
from spade_runner import bundled
from spade_runner.errors import RunError
from spade_runner.executors.pool import Pool
from spade_runner.jobs import Command, JobTemplate
from spade_runner.plan import Plan, PlannedBlock
from spade_runner.preparation import fingerprints
from spade_runner.preparation.commands import BlockCollection, find_collection, find_command
from spade_runner.system import files

_log = logging.getLogger(__name__)


class Preparer:
    def __init__(self, plan: Plan, pool: Pool, notify: Callable[[str, str], None]) -> None:
        """`notify` takes a message and a block, from any thread."""
        self._plan = plan
        self._pool = pool
        self._notify = notify
        self._collections: dict[Path, BlockCollection] = {}
        self._commands: dict[str, Command | None] = {}
        self._code: dict[Path, str] = {}
        self._locks = {bundled.FOLDER: threading.Lock()}

    @property
    def collection_folders(self) -> list[str]:
        return sorted({command.collection for command in self._commands.values() if command})

    def locate(self, block: PlannedBlock) -> None:
        """Quick, so that a block with nothing to execute is refused before any other has run."""
        folder = block.manifest.parent.parent
        if folder not in self._collections:
            self._collections[folder] = find_collection(folder.resolve())
        collection = self._collections[folder]
        self._locks.setdefault(collection.folder, threading.Lock())
        try:
            self._commands[block.id] = find_command(collection, block.entrypoint or block.manifest.stem)
        except RunError:
            if not bundled.has_block(block.name):
                raise
            self._commands[block.id] = None
            if not collection.folder.is_relative_to(bundled.FOLDER):
                self._notify(f"{folder} has nothing to execute, so the bundled {block.name} runs instead", block.id)

    def prepare(self, block: PlannedBlock) -> JobTemplate:
        """May install packages and ask servers. Call it once the block is ready: earlier ones may write its sources."""
        command = self._commands[block.id]
        base = self._plan.folder.resolve()
        args = _with_absolute_paths(block, base) if command else block.args
        paths = fingerprints.named_paths(args) if command else []
        urls = fingerprints.named_urls(args) if block.network else []
        code = self._prepared_code(block, self._collections[block.manifest.parent.parent] if command else None)
        if command is None:
            sources = self._pool.call(fingerprints.bundled_sources, block.name, args, base)
        elif paths or urls:
            sources = self._pool.call(fingerprints.named_sources, paths, urls)
        else:
            sources = fingerprints.SourceDigest("", [])
        params = yaml_text(args)
        outputs = {name: output.type for name, output in block.outputs.items()}
        identity = [block.name, block.version, block.kind, block.entrypoint, outputs, block.secrets]
        key = files.digest_of(identity, code, files.file_digest(str(block.manifest)), params, sources.digest)
        _log.debug(
            "%s is %s: command %s, code %.12s, sources %.12s", block.id, block.name, command, code, sources.digest
        )
        return JobTemplate(
            name=block.name,
            command=command,
            manifest=str(block.manifest.resolve()),
            base=str(base),
            params=params,
            outputs=outputs,
            is_map=block.kind == "map",
            network=block.network,
            secrets=block.secrets,
            named_paths=paths,
            absent_paths=sources.absent_paths,
            key=None if sources.digest is None else key,
        )

    def edited_collections(self) -> set[str]:
        """Those whose code is no longer what the templates say, so that some results may be of the newer code."""
        used = {each.folder: each for each in self._collections.values() if each.folder in self._code}
        return {
            str(folder)
            for folder, collection in used.items()
            if fingerprints.code_digest(collection, self._not_code()) != self._code[folder]
        }

    def _prepared_code(self, block: PlannedBlock, collection: BlockCollection | None) -> str:
        folder = collection.folder if collection else bundled.FOLDER
        with self._locks[folder]:
            if folder not in self._code:
                if collection and collection.has_environment:
                    self._install(block, folder)
                self._code[folder] = (
                    fingerprints.code_digest(collection, self._not_code())
                    if collection
                    else fingerprints.bundled_digest()
                )
            return self._code[folder]

    def _install(self, block: PlannedBlock, folder: Path) -> None:
        from spade_runner.preparation import python_environment

        if python_environment.needs_sync(folder):
            self._notify(f"installing the packages of {folder} into its .venv", block.id)
            self._pool.call(python_environment.sync, folder)

    def _not_code(self) -> list[str]:
        """A pipeline may live inside a collection. Editing or running it does not change the blocks."""
        plan = self._plan
        home = plan.folder.resolve()
        pipeline_files = [home / f"{plan.name}{kind}.{ending}" for kind in ("", ".spade") for ending in ("yaml", "yml")]
        return [str(path) for path in (plan.out.resolve(), home / "results", *pipeline_files)]


def _with_absolute_paths(block: PlannedBlock, base: Path) -> dict[str, Any]:
    """A program starts in its working folder, where a path relative to the pipeline would find nothing."""
    return block.args | {
        name: os.path.join(base, os.path.expanduser(str(block.args[name]))) for name in block.relative_paths
    }
