"""The users' collections in one run. Each is installed and fingerprinted once, when a block first needs it."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from spade_platform import paths
from spade_platform.programs import with_installed_r
from spade_runner.executors.pool import Pool
from spade_runner.jobs import Command
from spade_runner.plan import Plan, PlannedBlock
from spade_runner.preparation import code
from spade_runner.preparation.commands import BlockCollection, build_notice, find_collection
from spade_runner.preparation.legacy_keys import legacy_code_digest
from spade_runner.preparation.programs import named_programs
from spade_runner.state import layout
from spade_runner.state.dependencies import Fingerprint
from spade_runner.state.store import store_folder
from spade_runner.system import files


class ReadyCollection(NamedTuple):
    code: code.Code
    witness: str
    """Of the code's time stamps. Unlike a digest of its content, it stays changed when an edit is undone."""
    programs: Fingerprint
    legacy_digest: str | None
    is_installed: bool
    """False only in a dry run, which installs nothing."""
    build_notice: str | None


class Collections:
    def __init__(self, plan: Plan, pool: Pool, notify: Callable[[str, str], None]) -> None:
        self._plan, self._pool, self._notify = plan, pool, notify
        self._not_code = [paths.real(plan.out), *code.not_code(plan.folder.resolve(), plan.name)]
        self._found: dict[Path, BlockCollection] = {}
        self._ready: dict[BlockCollection, ReadyCollection] = {}
        self._locks: dict[BlockCollection, threading.Lock] = defaultdict(threading.Lock)

    def of(self, block: PlannedBlock) -> BlockCollection:
        if (folder := block.manifest.parent.parent) not in self._found:
            self._found[folder] = find_collection(folder.resolve())
        return self._found[folder]

    def make_ready(self, block: PlannedBlock, command: Command) -> ReadyCollection:
        """Safe to call from any thread."""
        with self._locks[collection := self.of(block)]:
            if collection not in self._ready:
                if (notice := build_notice(collection)) and self._plan.options.dry_run:
                    self._notify(notice, block.id)
                is_installed = not collection.has_environment or self._install(block, collection.folder)
                found = code.read_code(collection, self._not_code)
                search_path = self._plan.options.env.get("PATH") or with_installed_r(os.environ.get("PATH", ""))
                has_legacy_keys = any(store_folder(self._plan.folder).glob(f"{layout.LEGACY_KEYS}/*"))
                self._ready[collection] = ReadyCollection(
                    found,
                    files.digest_of(found.stamps, found.digest)[:32],
                    named_programs(list(found.stamps), command, search_path),
                    legacy_code_digest(collection, found, self._not_code) if has_legacy_keys else None,
                    is_installed,
                    notice,
                )
            return self._ready[collection]

    def recheck(self, destinations: Collection[str]) -> tuple[list[str], list[Path]]:
        """The witnesses that still hold, and the collections whose results may be of other code than their keys say.

        A pipeline inside a collection may save a file there. Saving the same bytes again is no edit.
        """
        held, edited = [], []
        for collection, ready in self._ready.items():
            if self._is_unedited(collection, ready.code, destinations):
                held.append(ready.witness)
            else:
                edited.append(collection.folder)
        return held, edited

    def _is_unedited(self, collection: BlockCollection, before: code.Code, destinations: Collection[str]) -> bool:
        try:
            now = code.read_code(collection, self._not_code)
        except FileNotFoundError:
            return False
        touched = (path for path, stamp in now.stamps.items() if stamp != before.stamps.get(path))
        is_saved = (any(paths.is_within(path, each) for each in destinations) for path in touched)
        return now.digest == before.digest and all(is_saved)

    def _install(self, block: PlannedBlock, folder: Path) -> bool:
        from spade_runner.preparation import python_environment

        if python_environment.needs_sync(folder):
            if self._plan.options.dry_run:
                return False
            self._notify(f"installing the packages of {folder} into its .venv", block.id)
            self._pool.call(python_environment.sync, folder)
        return True
