"""Finds earlier results by what went into them. Only the runner commits, so no worker can do so twice."""

import os
from collections import defaultdict
from typing import NamedTuple

from spade_runner.jobs import Done, Result, StoredFile
from spade_runner.scheduling.dataflow import InvocationInputs
from spade_runner.state import layout
from spade_runner.state.record import read_record
from spade_runner.system import files


class CacheKeys(NamedTuple):
    """A result is stored under `positional` if the block read its indices in its fan-outs, and else under `content`.

    So adding an item reruns its neighbours only if they could have noticed.
    """

    content: str
    positional: str


def cache_keys(template_key: str, given: InvocationInputs) -> CacheKeys:
    inputs = [(name, [(file.name, file.digest) for file in given.inputs[name]]) for name in sorted(given.inputs)]
    content = files.digest_of(template_key, inputs, given.keys, given.gathered_keys)
    return CacheKeys(content, files.digest_of(content, given.metadata_files))


class Cache:
    def __init__(self, store: str) -> None:
        self._store = store
        self._links = f"{store}/{layout.CACHE}"
        self._committed: dict[str | None, list[str]] = defaultdict(list)

    def find(self, keys: CacheKeys, inputs: dict[str, list[StoredFile]]) -> Result | None:
        for key in keys:
            try:
                target = os.readlink(f"{self._links}/{key}")
            except OSError:
                continue
            if result := read_record(self._store + target.removeprefix(".."), inputs):
                return result
        return None

    def commit(self, keys: CacheKeys, done: Done, collection: str | None) -> None:
        self._committed[collection].append(done.result.folder)
        link = f"{self._links}/{keys.positional if done.read_metadata else keys.content}"
        target = ".." + done.result.folder.removeprefix(self._store)
        try:
            os.symlink(target, link)
        except FileExistsError:
            partial = f"{link}.{os.urandom(4).hex()}"
            os.symlink(target, partial)
            os.replace(partial, link)

    def invalidate(self, collection: str) -> None:
        """Removes what this run committed for the collection's blocks."""
        for folder in self._committed.pop(collection, []):
            files.remove(f"{folder}/{layout.RECORD}")
