"""Finds earlier results by what went into them. Only the runner commits, so no worker can do so twice."""

import os
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from spade_platform import disk, links
from spade_runner.jobs import Done, JobTemplate, Result, StoredFile
from spade_runner.scheduling.dataflow import InvocationInputs
from spade_runner.state import layout
from spade_runner.state.journal import Journal
from spade_runner.state.record import read_making, read_record
from spade_runner.state.store import is_running
from spade_runner.system import files


class CacheKeys(NamedTuple):
    """A result is stored under `positional` if the block read its indices in its fan-outs, and else under `content`.

    So adding an item reruns its neighbours only if they could have noticed.
    """

    content: str
    positional: str

    @classmethod
    def of(cls, content: str, given: InvocationInputs) -> "CacheKeys":
        return cls(content, files.digest_of(content, given.metadata_files))


def input_digests(given: InvocationInputs) -> dict[str, str]:
    return {
        name: files.digest_of([(file.name, file.digest) for file in given.inputs[name]], given.umask)
        for name in sorted(given.inputs)
    }


class Cache:
    """Two blocks of one pipeline never share a result, since equal blocks may draw different random numbers.

    The first to commit a key has the plain link, which also serves it after a rename, and serves other pipelines.
    The second has a link that names it.
    """

    def __init__(self, store: str, block_ids: Container[str], journal: Journal | None) -> None:
        """Without a journal it changes nothing, and what it finds may be evicted."""
        self._store, self._block_ids, self._journal = store, block_ids, journal
        self._links = f"{store}/{layout.KEYS}"
        self._users: dict[str, str] = {}
        self._confirmed: set[tuple[str, str]] = set()
        self._vouched_for: set[tuple[str, str]] = set()

    def find(self, keys: CacheKeys, template: JobTemplate, inputs: dict[str, list[StoredFile]]) -> Result | None:
        suffix = _suffix(template.block)
        for name in (keys.content + suffix, keys.positional + suffix, *keys):
            if result := self._read(f"{self._links}/{name}", template, inputs):
                return result
        return None

    def adopt(
        self, legacy: CacheKeys, keys: CacheKeys, template: JobTemplate, inputs: dict[str, list[StoredFile]]
    ) -> Result | None:
        """Moves the link, so that from here on the result is judged by all that the new key covers."""
        for old, new in zip(legacy, keys, strict=True):
            if result := self._read(link := f"{self._store}/{layout.LEGACY_KEYS}/{old}", template, inputs):
                if self._journal:
                    with suppress(FileNotFoundError):  # Another run has just moved it.
                        disk.replace(link, f"{self._links}/{new}")
                return result
        return None

    def commit(self, keys: CacheKeys, block: str, done: Done) -> None:
        plain = f"{self._links}/{keys.positional if done.read_metadata else keys.content}"
        target = ".." + done.result.folder.removeprefix(self._store)
        link = plain
        try:
            links.create_pointer(target, plain)
        except FileExistsError:
            folder = self._folder_of(plain) or ""
            if (making := read_making(folder)) and self._is_of_another(folder, making.block, block):
                link += _suffix(block)
            links.create_pointer(target, partial := f"{link}.{os.urandom(4).hex()}")
            disk.replace(partial, link)
        if link == plain:
            with suppress(FileNotFoundError):
                os.unlink(plain + _suffix(block))

    def unconfirmed_runs(self) -> list[tuple[str, str]]:
        """Those whose results were reused since their witness is ours, and that have ended. Each has its witness."""
        return [(run, witness) for run, witness in self._vouched_for if not is_running(Path(run))]

    def _read(self, link: str, template: JobTemplate, inputs: dict[str, list[StoredFile]]) -> Result | None:
        if not (folder := self._folder_of(link)):
            return None
        if self._journal:
            self._journal.pin(folder)
        if not (record := read_record(folder, inputs)):
            return None
        result, making = record
        if self._is_of_another(folder, making.block, template.block):
            return None
        if making.witness and not self._had_its_code(os.path.dirname(folder), making.witness, template.witness):
            return None
        self._users[folder] = template.block
        return result

    def _folder_of(self, link: str) -> str | None:
        try:
            return self._store + links.read_pointer(link).removeprefix("..")
        except OSError:
            return None

    def _is_of_another(self, folder: str, maker: str, block: str) -> bool:
        return (maker if maker in self._block_ids else self._users.get(folder, block)) != block

    def _had_its_code(self, run_folder: str, witness: str, current: str) -> bool:
        """A run that was killed confirmed nothing, but its code may not have been touched since."""
        if (run_folder, witness) in self._confirmed or os.path.exists(_mark(run_folder, witness)):
            self._confirmed.add((run_folder, witness))
            return True
        if witness == current:
            self._vouched_for.add((run_folder, witness))
        return witness == current


def confirm(run_folder: str, witness: str) -> None:
    """Notes that this code was not edited while that run used it."""
    files.write(_mark(run_folder, witness), "")


def remove_dead_links(store: str) -> None:
    for name in (layout.KEYS, layout.LEGACY_KEYS):
        with suppress(FileNotFoundError):
            for link in os.scandir(f"{store}/{name}"):
                with suppress(OSError):
                    if not os.path.isdir(f"{store}/{name}/{links.read_pointer(link.path)}"):
                        os.unlink(link)


def _mark(run_folder: str, witness: str) -> str:
    return f"{run_folder}/{layout.CONFIRMED}{witness}"


def _suffix(block: str) -> str:
    return f"-{block[-100:]}"
