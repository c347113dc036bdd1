"""Makes the job template of each block of a run."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from spade_blocks.args.placeholders import uses_item
from spade_blocks.conventions.yaml_text import yaml_text
from spade_runner import bundled
from spade_runner.errors import RunError
from spade_runner.executors.pool import Pool
from spade_runner.jobs import Command, JobTemplate
from spade_runner.plan import Plan, PlannedBlock
from spade_runner.preparation import fingerprints, offline_keys
from spade_runner.preparation.arguments import ArgResolver, with_absolute_paths
from spade_runner.preparation.commands import BlockCollection, find_collection, find_command
from spade_runner.system import files

_log = logging.getLogger(__name__)


class Preparer:
    def __init__(self, plan: Plan, args: ArgResolver, pool: Pool, notify: Callable[[str, str], None]) -> None:
        """`notify` takes a message and a block, from any thread."""
        self._plan = plan
        self._args = args
        self._pool = pool
        self._notify = notify
        self._collections: dict[Path, BlockCollection] = {}
        self._commands: dict[str, Command | None] = {}
        self._code: dict[Path, str] = {}
        self._offline_keys: dict[str, str | None] = {}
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

    def prepare(self, block: PlannedBlock, args: dict[str, Any]) -> JobTemplate:
        """May install packages and ask servers. Call it once the block is ready: earlier ones may write its sources."""
        command = self._commands[block.id]
        base = self._plan.folder.resolve()
        args = with_absolute_paths(args, block.declarations, base) if command else args
        paths = fingerprints.named_paths(args) if command else []
        urls = fingerprints.named_urls(args) if block.network else []
        code = self._prepared_code(block, self._collections[block.manifest.parent.parent] if command else None)
        if command is None:
            sources = self._pool.call(fingerprints.bundled_sources, block.name, args, base)
        elif paths or urls:
            sources = self._pool.call(fingerprints.named_sources, paths, urls)
        else:
            sources = fingerprints.SourceDigest("", [])
        if block.id not in self._offline_keys:
            self._set_offline_key(block, code if command else "", sources)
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

    def latest_key(self, block: PlannedBlock) -> str | None:
        """Under which to note a prepared block's outputs. None for one that an editor computes by itself."""
        is_needed = self._commands[block.id] or offline_keys.names_url(self._args.of_block(block))
        return self._offline_keys.get(block.id) if is_needed else None

    def edited_collections(self) -> set[str]:
        """Those whose code is no longer what the templates say, so that some results may be of the newer code."""
        used = {each.folder: each for each in self._collections.values() if each.folder in self._code}
        return {
            str(folder)
            for folder, collection in used.items()
            if fingerprints.code_digest(collection, self._not_code()) != self._code[folder]
        }

    def _set_offline_key(self, block: PlannedBlock, code: str, sources: fingerprints.SourceDigest) -> None:
        base, args, local = self._plan.folder.resolve(), self._args.of_block(block), sources.digest
        args = with_absolute_paths(args, block.declarations, base) if code else args
        if uses_item(args) or offline_keys.names_url(args) or (block.network and fingerprints.named_urls(args)):
            local = self._pool.call(offline_keys.local_sources, block.name, args, base, not code)
        inputs = {port: (wire.block, wire.output) for port, wire in block.inputs.items()}
        self._offline_keys[block.id] = offline_keys.offline_key(
            block.name, block.manifest, code, args, local, inputs, block.depends_on, self._offline_keys
        )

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
        return [str(self._plan.out.resolve()), *offline_keys.not_code(self._plan.folder.resolve(), self._plan.name)]
