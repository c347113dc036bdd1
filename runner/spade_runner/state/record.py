"""The file in a working folder that describes its result."""

import json
from typing import Any

from spade_runner import files
from spade_runner.jobs import File, Item, Result
from spade_runner.state.layout import RECORD


def write_record(result: Result, inputs: dict[str, list[File]]) -> None:
    """A map's item that is one of its inputs is recorded as such, since the next run may find that input elsewhere."""
    staged = {file.path: [name, index] for name in inputs for index, file in enumerate(inputs[name])}

    def encode(listing: list[File]) -> list[list[Any]]:
        return [
            [file.name, *staged[file.path]]
            if file.path in staged
            else [file.name, file.path.removeprefix(result.folder), *file[2:]]
            for file in listing
        ]

    outputs = {name: encode(listing) for name, listing in result.outputs.items()}
    items = {name: [[i.key, encode(i.files), i.is_directory] for i in each] for name, each in result.items.items()}
    files.write(f"{result.folder}/{RECORD}", json.dumps([outputs, items, result.warnings, result.printed]))


def read_record(folder: str, inputs: dict[str, list[File]]) -> Result | None:
    """None if the record, or any file that it lists, is not as it was left."""

    def decode(rows: list[list[Any]]) -> list[File]:
        listing = [
            inputs[row[1]][row[2]]._replace(name=row[0]) if len(row) == 3 else File(row[0], folder + row[1], *row[2:])
            for row in rows
        ]
        if altered := files.first_altered(listing):
            raise ValueError(altered.path)
        return listing

    try:
        with open(f"{folder}/{RECORD}", "rb") as stream:
            outputs, items, warnings, printed = json.load(stream)
        outputs = {name: decode(rows) for name, rows in outputs.items()}
        items = {name: [Item(key, decode(rows), flag) for key, rows, flag in each] for name, each in items.items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None
    return Result(folder, outputs, items, warnings, printed)
