"""The items and files of one block's result, of which the viewer shows one."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

_Entry = TypeVar("_Entry")

ItemKeys = tuple[str, ...]
"""One for each enclosing map."""


class FileChoice(NamedTuple):
    """What the user has picked. The first stands in for an item or a file that is not there."""

    item: ItemKeys | None = None
    file: str | None = None


class PreviewQuery(NamedTuple):
    version: int
    """Of the block's facts."""
    choice: FileChoice
    folder: str
    """Where to write a table that is only in memory."""


class Listing(NamedTuple):
    items: list[ItemKeys]
    item: ItemKeys
    files: list[str]
    """The labels of those of `item`."""
    file: str | None
    path: str | None
    remarks: list[str]
    failed: frozenset[ItemKeys] = frozenset()


def chosen(wanted: _Entry | None, entries: Sequence[_Entry]) -> _Entry | None:
    return wanted if wanted in entries else next(iter(entries), None)


def file_label(output: str, name: str, has_other_outputs: bool) -> str:
    return f"{output}: {name}" if has_other_outputs else name


def natural_order(keys: ItemKeys) -> list[list[tuple[int, str]]]:
    """A sort key by which `plot 9` comes before `plot 10`."""
    return [
        [(len(part.lstrip("0")), part.lstrip("0")) if index % 2 else (0, part) for index, part in enumerate(parts)]
        for parts in (re.split("([0-9]+)", key) for key in keys)
    ]
