"""What each block of a pipeline last gave, and what that depended on.

It tells why a block runs again, where `show` finds a result, and what eviction must keep.
"""

import json
import os
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from spade_runner.state import layout
from spade_runner.state.dependencies import Dependencies, Fingerprint
from spade_runner.state.journal import is_later
from spade_runner.system import files
from spade_runner.system.locks import locked


class PastInvocation(NamedTuple):
    folder: str | None
    """Of its last result, and relative to the store. None if it has only ever failed."""
    dependencies: str
    """Their digest. Empty if it failed before they were known."""
    inputs: dict[str, str]
    key: str
    is_partial: bool = False
    has_failed: bool = False
    """Whether the last attempt did, which is the one that `dependencies`, `inputs` and `key` are of."""


class PastBlock(NamedTuple):
    started_ns: int
    overrides: dict[str, str]
    invocations: dict[tuple[str, ...], PastInvocation]
    """By the labels of their items."""


@dataclass
class History:
    file: str | None = None
    blocks: dict[str, PastBlock] = field(default_factory=dict)
    dependencies: dict[str, Dependencies] = field(default_factory=dict)
    umask: int = 0
    """The keys of items may come from private data."""

    @property
    def folders(self) -> set[str]:
        return {each.folder for block in self.blocks.values() for each in block.invocations.values() if each.folder}


def read_history(store: str, pipeline: str) -> History:
    """Empty if there is none, or it is damaged."""
    try:
        stored = json.loads(Path(store, layout.HISTORY, pipeline).read_bytes())
        fingerprints = {digest: Fingerprint(digest, versions) for digest, versions in stored["fingerprints"].items()}
        return History(
            stored["file"],
            {
                block: PastBlock(started, overrides, {tuple(labels): PastInvocation(*each) for labels, each in rows})
                for block, (started, overrides, rows) in stored["blocks"].items()
            },
            {
                digest: {kind: fingerprints[each] for kind, each in kinds.items()}
                for digest, kinds in stored["dependencies"].items()
            },
            stored["umask"],
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return History()


def update_history(store: str, pipeline: str, run: History, whole: Container[str], block_ids: Container[str]) -> None:
    """Adds one run. The `whole` blocks met all their items, so any others that they once had are dropped."""
    (folder := Path(store, layout.HISTORY)).mkdir(exist_ok=True)
    with locked(folder / layout.LOCK):
        history = read_history(store, pipeline)
        blocks = {block: past for block, past in history.blocks.items() if block in block_ids}
        for block, new in run.blocks.items():
            if block not in blocks or not is_later(blocks[block].started_ns, new.started_ns):
                blocks[block] = _merged(blocks[block], new, block in whole) if block in blocks else new
        merged = History(run.file, blocks, history.dependencies | run.dependencies, history.umask | run.umask)
        files.write_atomically(str(folder / pipeline), _encoded(merged), merged.umask)


def pipelines_with_history(store: str) -> list[str]:
    folder = f"{store}/{layout.HISTORY}"
    return [name for name in os.listdir(folder) if not name.startswith(layout.LOCK)] if os.path.isdir(folder) else []


def _merged(old: PastBlock, new: PastBlock, is_whole: bool) -> PastBlock:
    invocations = {} if is_whole else dict(old.invocations)
    for labels, each in new.invocations.items():
        earlier = old.invocations.get(labels) if each.has_failed else None
        invocations[labels] = each._replace(folder=earlier.folder, is_partial=earlier.is_partial) if earlier else each
    return new._replace(invocations=invocations)


def _encoded(history: History) -> str:
    """Fingerprints are stored once, since the invocations of a fan-out share most of theirs."""
    used = {each.dependencies for block in history.blocks.values() for each in block.invocations.values()}
    dependencies = {digest: each for digest, each in history.dependencies.items() if digest in used}
    return json.dumps(
        {
            "file": history.file,
            "umask": history.umask,
            "blocks": {name: [*block[:2], list(block.invocations.items())] for name, block in history.blocks.items()},
            "dependencies": {
                digest: {kind: each.digest for kind, each in kinds.items()} for digest, kinds in dependencies.items()
            },
            "fingerprints": dict(each for kinds in dependencies.values() for each in kinds.values()),
        }
    )
