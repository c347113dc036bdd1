"""The recipes of one run."""

import threading
from collections.abc import Callable
from pathlib import Path

from spade_runner import files
from spade_runner.errors import RunError
from spade_runner.executors.pool import Pool
from spade_runner.jobs import Command, Recipe
from spade_runner.plan import Block, Plan
from spade_runner.recipes import fingerprints
from spade_runner.recipes.commands import BUNDLED, Collection, find_collection, find_command
from spade_runner.yaml_text import yaml_text


class RecipeBook:
    def __init__(self, plan: Plan, pool: Pool, notify: Callable[[str, str], None]) -> None:
        """`notify` takes a message and a block, from any thread."""
        self._plan = plan
        self._pool = pool
        self._notify = notify
        self._collections: dict[Path, Collection] = {}
        self._commands: dict[str, Command | None] = {}
        self._code: dict[Path, str] = {}
        self._locks = {BUNDLED: threading.Lock()}

    @property
    def collection_folders(self) -> list[str]:
        return sorted({command.collection for command in self._commands.values() if command})

    def locate(self, block: Block) -> None:
        """Quick, so that a block with nothing to execute is refused before any other has run."""
        folder = block.manifest.parent.parent
        if folder not in self._collections:
            self._collections[folder] = find_collection(folder.resolve())
        collection = self._collections[folder]
        self._locks.setdefault(collection.folder, threading.Lock())
        try:
            self._commands[block.id] = find_command(collection, block.entrypoint or block.manifest.stem)
        except RunError:
            from spade_runner.blocks import NAMES

            if block.name not in NAMES:
                raise
            self._commands[block.id] = None
            if not collection.folder.is_relative_to(BUNDLED):
                self._notify(f"{folder} has nothing to execute, so the bundled {block.name} runs instead", block.id)

    def prepare(self, block: Block) -> Recipe:
        """May install packages and ask servers. Call it in the block's turn, since others may write its sources."""
        command = self._commands[block.id]
        base = self._plan.folder.resolve()
        paths = fingerprints.named_paths(block.args) if command else []
        urls = fingerprints.named_urls(block.args) if block.network else []
        code = self._prepared_code(block, self._collections[block.manifest.parent.parent] if command else None)
        if command is None:
            sources = self._pool.call(fingerprints.bundled_sources, block.name, block.args, base)
        elif paths or urls:
            sources = self._pool.call(fingerprints.named_sources, paths, urls, base)
        else:
            sources = fingerprints.Sources("", [])
        params = yaml_text(block.args)
        outputs = {name: output.type for name, output in block.outputs.items()}
        identity = [block.name, block.version, block.kind, block.entrypoint, outputs, block.secrets]
        key = files.digest_of(identity, code, files.file_digest(str(block.manifest)), params, sources.digest)
        return Recipe(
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
        """Those whose code is no longer what the recipes say, so that some results may be of the newer code."""
        used = {each.folder: each for each in self._collections.values() if each.folder in self._code}
        return {
            str(folder)
            for folder, collection in used.items()
            if fingerprints.code_digest(collection, self._not_code()) != self._code[folder]
        }

    def _prepared_code(self, block: Block, collection: Collection | None) -> str:
        folder = collection.folder if collection else BUNDLED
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

    def _install(self, block: Block, folder: Path) -> None:
        from spade_runner.recipes import python_environment

        if python_environment.needs_sync(folder):
            self._notify(f"installing the packages of {folder} into its .venv", block.id)
            self._pool.call(python_environment.sync, folder)

    def _not_code(self) -> list[str]:
        """A pipeline may live inside a collection. Editing or running it does not change the blocks."""
        plan = self._plan
        home = plan.folder.resolve()
        spellings = [home / f"{plan.name}{kind}.{ending}" for kind in ("", ".spade") for ending in ("yaml", "yml")]
        return [str(path) for path in (plan.out.resolve(), home / "results", *spellings)]
