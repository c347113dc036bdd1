"""Lists the files that a block's last run left in the store."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from rich.filesize import decimal

from spade_blocks.args.paths import LocalPath, parse_path
from spade_blocks.args.text import ArgText
from spade_blocks.findings import BlockError
from spade_lsp.snapshot.listing import FileChoice, Listing, chosen, file_label, natural_order
from spade_platform.paths import is_on_another_server, normal
from spade_runner.errors import RunError
from spade_runner.jobs import EMPTY_FOLDER, Result
from spade_runner.last_results import made_at, past_blocks, stored_result
from spade_runner.state.expansion import read_expansion

_EXPANSION = "expansion.yaml"
_RECEIPT = "receipt.json"


class StoredListing(NamedTuple):
    listing: Listing
    heading: str


def list_stored(pipeline: Path, block: str, choice: FileChoice) -> StoredListing | None:
    """None if the block has never run."""
    if (past := past_blocks(pipeline).get(block)) is None:
        return None
    items = sorted(past.invocations, key=natural_order)
    failed = frozenset(keys for keys, each in past.invocations.items() if each.has_failed)
    if (item := chosen(choice.item, [*filter(lambda keys: keys not in failed, items), *items])) is None:
        return StoredListing(Listing([], (), [], None, None, ["Its map had no items."]), "Last run")
    invocation = past.invocations[item]
    if (result := stored_result(pipeline, invocation)) is None:
        is_lost = invocation.folder is not None
        remark = "Its result has been removed or changed since." if is_lost else "It failed, and has no earlier result."
        return StoredListing(Listing(items, item, [], None, None, [remark], failed), "Last run")
    files = dict(_files(pipeline.parent, result))
    label = chosen(choice.file, list(files))
    remarks = [
        "It has failed since, and this is an earlier result." * invocation.has_failed,
        "It is partial, since some items had failed." * invocation.is_partial,
        "This lists its items. Their files are those of the block before it." * (list(files) == [_EXPANSION]),
        "It gave no files." * (not files),
    ]
    listing = Listing(items, item, list(files), label, files.get(label or ""), list(filter(None, remarks)), failed)
    overrides = "".join(f", with {name}={value}" for name, value in past.overrides.items())
    made = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(made_at(result)))
    size = f" · {decimal(os.path.getsize(listing.path))}" if listing.path else ""
    return StoredListing(listing, f"Made {made}{overrides}{size}")


def _files(base: Path, result: Result) -> Iterator[tuple[str, str]]:
    """Labels and paths. What a receipt or an expansion names comes before the list itself."""
    for output, listing in result.outputs.items():
        stored = {file.name: file.path for file in listing if file.digest != EMPTY_FOLDER}
        if _EXPANSION in stored:
            named = _item_files(result.folder, output, list(stored.values()))
        else:
            named = _saved_file(base, stored[_RECEIPT], made_at(result)) if _RECEIPT in stored else {}
        paths = set(named.values())
        others = sorted((name for name, path in stored.items() if path not in paths), key=lambda n: natural_order((n,)))
        for name, path in [*named.items(), *((name, stored[name]) for name in others)]:
            yield file_label(output, name, len(result.outputs) > 1), path


def _item_files(folder: str, output: str, stored: list[str]) -> dict[str, str]:
    """By key. An item that is one of the map's inputs is not kept with its result."""
    kept = set(stored)
    return {key: path for key, path in _expansion(folder, output) if path in kept}


@lru_cache(4)
def _expansion(folder: str, output: str) -> list[tuple[str, str]]:
    try:
        return [(each.key, normal(os.path.join(folder, each.path))) for each in read_expansion(folder, output)]
    except RunError:
        return []


def _saved_file(base: Path, receipt: str, made: float) -> dict[str, str]:
    """What the block saved on this machine, unless it has been changed since."""
    with suppress(OSError, ValueError, LookupError, TypeError, BlockError):
        saved = json.loads(Path(receipt).read_bytes())
        if isinstance(destination := parse_path(ArgText.written("uri", saved["uri"])), LocalPath):
            if is_on_another_server(path := base / os.path.expanduser(destination.path), base.resolve()):
                return {}
            status = path.stat()
            if status.st_size == saved["bytes"] and status.st_mtime <= made:
                return {saved["uri"]: str(path)}
    return {}
