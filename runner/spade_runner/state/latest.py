"""Where the latest outputs of users' blocks and remote sources are, for an editor, which cannot compute them."""

import functools
import json
import operator
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from spade_platform.paths import slashed
from spade_runner.jobs import EMPTY_FOLDER, MapItem, Result, StoredFile
from spade_runner.state import layout
from spade_runner.state.record import first_altered
from spade_runner.system import files

MOST_INVOCATIONS = 1000
_MOST_FILES = 10_000

LatestResults = Mapping[tuple[str, ...], Result]
"""By the keys of the enclosing items."""


def latest_folder(pipeline_folder: Path) -> Path:
    return pipeline_folder / layout.ROOT / f"v{layout.FORMAT}" / layout.LATEST


def write_latest(store: str, key: str, results: LatestResults) -> None:
    """Paths are relative to the store, so that they survive a move of the project."""

    def encode(listing: list[StoredFile]) -> list[StoredFile]:
        return [file._replace(path=file.path.removeprefix(store)) for file in listing if file.digest != EMPTY_FOLDER]

    if sum(len(each.expansion) + sum(map(len, each.outputs.values())) for each in results.values()) > _MOST_FILES:
        return
    rows = [
        [
            keys,
            result.folder.removeprefix(store),
            {name: encode(listing) for name, listing in result.outputs.items()},
            {name: [[i.key, encode(i.files), *i[2:]] for i in items] for name, items in result.items.items()},
        ]
        for keys, result in results.items()
    ]
    os.makedirs(f"{store}/{layout.LATEST}", exist_ok=True)
    umask = functools.reduce(operator.or_, (result.umask for result in results.values()), 0)
    files.write_atomically(f"{store}/{layout.LATEST}/{key}", json.dumps(rows), umask)


def remove_dead_notes(store: str) -> None:
    for note in Path(store, layout.LATEST).glob("*"):
        with suppress(OSError, ValueError, TypeError):
            if not all(os.path.isdir(store + folder) for _, folder, *_ in json.loads(note.read_bytes())):
                note.unlink()


def read_latest(folder: Path, key: str) -> LatestResults:
    """Empty unless every file is as it was left."""
    store = slashed(folder.parent)

    def decode(rows: list[list[object]]) -> list[StoredFile]:
        listing = [file._replace(path=store + file.path) for file in map(StoredFile._make, rows)]
        if first_altered(listing) or not all(os.path.isfile(file.path) for file in listing):
            raise ValueError(key)
        return listing

    try:
        return {
            tuple(keys): Result(
                store + working_folder,
                {name: decode(rows) for name, rows in outputs.items()},
                {name: [MapItem(i[0], decode(i[1]), *i[2:]) for i in each] for name, each in items.items()},
                [],
                has_logs=False,
            )
            for keys, working_folder, outputs, items in json.loads((folder / key).read_bytes())
        }
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
