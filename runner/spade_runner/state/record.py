"""The file in a working folder that describes its result."""

import json
import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from spade_runner.errors import RunError
from spade_runner.jobs import EMPTY_FOLDER, BlockWarning, MapItem, Result, StoredFile
from spade_runner.state.layout import RECORD
from spade_runner.system import files


class Making(NamedTuple):
    """How a result came about. The records of release 5dfabc9 do not say, and get the defaults."""

    block: str = ""
    seconds: float = 0.0
    witness: str = ""
    is_reusable: bool = True


def write_record(result: Result, inputs: dict[str, list[StoredFile]], making: Making) -> None:
    """A map's item that is one of its inputs is recorded as such, since the next run may find that input elsewhere."""
    staged = {file.path: [name, index] for name in inputs for index, file in enumerate(inputs[name])}

    def encode(listing: list[StoredFile]) -> list[list[Any]]:
        return [
            [file.name, *staged[file.path]]
            if file.path in staged
            else [file.name, file.path.removeprefix(result.folder), *file[2:]]
            for file in listing
        ]

    outputs = {name: encode(listing) for name, listing in result.outputs.items()}
    items = {name: [[i.key, encode(i.files), *i[2:]] for i in each] for name, each in result.items.items()}
    fields = [outputs, items, result.warnings, result.has_logs, result.umask, *making]
    files.write(f"{result.folder}/{RECORD}", json.dumps(fields))


def read_making(folder: str) -> Making | None:
    try:
        return Making(*_load(folder)[5:])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def read_record(folder: str, inputs: dict[str, list[StoredFile]] | None) -> tuple[Result, Making] | None:
    """None if the record, or any file that it lists, is not as it was left. Without inputs, it leaves out items."""

    def decode(rows: list[list[Any]]) -> list[StoredFile]:
        listing = [
            (inputs or {})[row[1]][row[2]]._replace(name=row[0])
            if len(row) == 3
            else StoredFile(row[0], folder + row[1], *row[2:])
            for row in rows
        ]
        if altered := first_altered(listing):
            raise ValueError(altered.path)
        return listing

    try:
        outputs, items, warnings, has_logs, *rest = _load(folder)
        outputs = {name: decode(rows) for name, rows in outputs.items()}
        items = {
            name: [MapItem(key, decode(rows), *more) for key, rows, *more in _with_values(each, folder, name)]
            for name, each in items.items()
            if inputs is not None
        }
        # Release 5dfabc9 kept only the messages.
        warnings = [BlockWarning(each) if isinstance(each, str) else BlockWarning(*each) for each in warnings]
        return Result(folder, outputs, items, warnings, has_logs, *rest[:1]), Making(*rest[1:])
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RunError):
        return None


def _load(folder: str) -> Any:
    with open(f"{folder}/{RECORD}", "rb", buffering=0) as stream:
        return json.loads(stream.read())


def _with_values(items: list[list[Any]], folder: str, output: str) -> list[list[Any]]:
    """The records of release 5dfabc9 lack the items' values, which the map's own file has."""
    if not items or len(items[0]) == len(MapItem._fields):
        return items
    from spade_runner.state.expansion import read_expansion  # The YAML parser is slow to import.

    return [[*item, entry.values] for item, entry in zip(items, read_expansion(folder, output), strict=True)]


def first_altered(files: Iterable[StoredFile]) -> StoredFile | None:
    for file in files:
        if file.digest == EMPTY_FOLDER:
            continue
        try:
            status = os.stat(file.path)
        except OSError:
            return file
        if (status.st_size, status.st_mtime_ns) != (file.size, file.mtime_ns):
            return file
    return None
