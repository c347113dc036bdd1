"""Finds earlier results by what went into them. Only the runner commits, so no worker can do so twice."""

import os
from collections import defaultdict
from typing import NamedTuple

from spade_runner import files
from spade_runner.dataflow import Given
from spade_runner.jobs import Done, File, Result
from spade_runner.state import layout
from spade_runner.state.record import read_record


class Keys(NamedTuple):
    """A result is filed under `placed` if the block read where it stands in its fan-outs, and else under `content`.

    So adding an item reruns its neighbours only if they could have noticed.
    """

    content: str
    placed: str


def cache_keys(recipe_key: str, given: Given) -> Keys:
    inputs = [(name, [(file.name, file.digest) for file in given.inputs[name]]) for name in sorted(given.inputs)]
    content = files.digest_of(recipe_key, inputs, given.keys, given.gathered_keys)
    return Keys(content, files.digest_of(content, given.descriptions))


class Cache:
    def __init__(self, store: str) -> None:
        self._store = store
        self._links = f"{store}/{layout.CACHE}"
        self._committed: dict[str | None, list[str]] = defaultdict(list)

    def find(self, keys: Keys, inputs: dict[str, list[File]]) -> Result | None:
        for key in keys:
            try:
                target = os.readlink(f"{self._links}/{key}")
            except OSError:
                continue
            if result := read_record(self._store + target.removeprefix(".."), inputs):
                return result
        return None

    def commit(self, keys: Keys, done: Done, collection: str | None) -> None:
        self._committed[collection].append(done.result.folder)
        link = f"{self._links}/{keys.placed if done.read_descriptions else keys.content}"
        target = ".." + done.result.folder.removeprefix(self._store)
        try:
            os.symlink(target, link)
        except FileExistsError:
            partial = f"{link}.{os.urandom(4).hex()}"
            os.symlink(target, partial)
            os.replace(partial, link)

    def revoke(self, collection: str) -> None:
        """Takes back what this run committed for the collection's blocks."""
        for folder in self._committed.pop(collection, []):
            files.remove(f"{folder}/{layout.RECORD}")
