"""How each block of a pipeline fared when it last ran, item by item, and what it was made from.

An editor shows this for any run, its own or a terminal's, and tells from it what is out of date.
"""

import json
import os
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Set
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from spade_platform.paths import slashed
from spade_runner import events
from spade_runner.jobs import BlockWarning
from spade_runner.state import layout
from spade_runner.state.journal import is_later
from spade_runner.state.store import store_folder
from spade_runner.system import files
from spade_runner.system.locks import locked

Labels = tuple[str, ...]
"""Of an item and of those around it, outermost first."""

ITEM_VALUES = ""
"""Stands for a map's output, and for an input, where args use the values of the item."""


class Recipe(NamedTuple):
    """What the pipeline says of a block. Values are digests, so none is revealed."""

    type: str
    manifest: str
    secrets: str
    written_args: dict[str, str]
    filled_args: dict[str, str]
    """With the parameters filled in."""
    defaults: dict[str, str]
    """Of the parameters that were not overridden."""
    wires: dict[str, tuple[str, str]]
    """For each input, the block and its output."""
    context: list[str]


class ItemOutcome(NamedTuple):
    """Outside a map, a block has one item, with no labels."""

    labels: Labels
    recipe: str
    """Its key in `Outcomes.recipes`. The next four are keys in `Outcomes.versions`, or empty if it has none."""
    code: str = ""
    packages: str = ""
    sources: str = ""
    paths: str = ""
    """Of the args that the item filled in with a path to read, where an editor looks for new files."""
    gave: Mapping[str, str] = {}
    """A digest of each output. Empty if it failed."""
    expansion: Mapping[str, Mapping[str, str]] = {}
    """For a map, `gave` by the label of each of its items."""
    was_given: Mapping[str, str] = {}
    """For each input, its entry in `StoredOutcome.supplies` of the block that fed it."""
    warnings: tuple[BlockWarning, ...] = ()
    failure: events.Failure | None = None


class StoredOutcome(NamedTuple):
    """All but `items` is of the latest run that reached the block."""

    started_ns: int
    logs: Path
    recipe: str
    progress: events.Progress
    outputs: events.Outputs | None
    only_item: list[str]
    """The keys that the run was limited to."""
    overrides: dict[str, str]
    is_whole: bool
    failures: list[events.Failure]
    """Those that are of no one item."""
    items: list[ItemOutcome]

    def supplies(self, output: str, depth: int) -> dict[Labels, str]:
        """A digest of what an output gives to each item of a block that lies in `depth` maps."""
        groups: dict[Labels, list[tuple[Labels, str]]] = defaultdict(list)
        for item in self.items:
            given = [((*item.labels, label), each) for label, each in item.expansion.items()]
            for labels, digests in given or [(item.labels, item.gave)]:
                if output in digests:
                    groups[labels[:depth]].append((labels, digests[output]))
        return {labels: each[0][1] if len(each) == 1 else short_digest(sorted(each)) for labels, each in groups.items()}

    def expanded_labels(self) -> set[Labels]:
        return {(*item.labels, label) for item in self.items for label in item.expansion}


class Outcomes(BaseModel):
    model_config = ConfigDict(defer_build=True)

    folder: Path = Path()
    """The pipeline's, where the paths in here began when they were written."""
    blocks: dict[str, StoredOutcome] = {}
    recipes: dict[str, Recipe] = {}
    versions: dict[str, Mapping[str, str]] = {}
    """Each names files or packages, with a version of each. The items of a fan-out share most."""
    umask: int = 0


def outcomes_path(folder: Path, pipeline: str) -> Path:
    return store_folder(folder) / layout.OUTCOMES / pipeline


def read_outcomes(folder: Path, pipeline: str) -> Outcomes:
    """Empty if there are none, or they are damaged. If the project has moved, so do the paths in them."""
    try:
        stored = json.loads(text := outcomes_path(folder, pipeline).read_text("ascii"))
        if (old := stored["folder"]) != (new := str(folder.resolve())):
            # On Windows, a path may have either separator.
            for then, now in {f"{old}{os.sep}": f"{new}{os.sep}", f"{slashed(old)}/": f"{slashed(new)}/"}.items():
                text = text.replace(json.dumps(then)[:-1], json.dumps(now)[:-1])
            stored = json.loads(text)
        outcomes = Outcomes.model_validate(stored)
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return Outcomes()
    recipes, versions = _used_keys(outcomes.blocks)
    return outcomes if recipes <= outcomes.recipes.keys() and versions <= outcomes.versions.keys() else Outcomes()


def failed_folders(folder: Path, pipeline: str) -> Iterator[str]:
    """The working folders of the failures that still stand, relative to the store."""
    with suppress(OSError):
        if b'"failure"' in outcomes_path(folder, pipeline).read_bytes():  # Most have none, and parsing is slow.
            items = (item for block in read_outcomes(folder, pipeline).blocks.values() for item in block.items)
            for logs in (item.failure.logs for item in items if item.failure and item.failure.logs):
                yield "/" + "/".join(logs.parts[-5:-1])


def following_renames(
    outcomes: Outcomes, recipes: Mapping[str, Recipe], block_ids: Container[str]
) -> dict[str, StoredOutcome]:
    """Its blocks, with each of `recipes` that was renamed under its new id. The cache keeps its result too."""
    blocks = dict(outcomes.blocks)
    orphans = {label: outcomes.recipes[each.recipe] for label, each in blocks.items() if label not in block_ids}
    for label, now in recipes.items():
        if label not in blocks:
            alike = (
                old for old, then in orphans.items() if (then.type, then.filled_args) == (now.type, now.filled_args)
            )
            if old := next(alike, None):
                blocks[label] = blocks.pop(old)
                del orphans[old]
    return blocks


def update_outcomes(pipeline: str, run: Outcomes, block_ids: Set[str]) -> None:
    """Adds one run, whose blocks are in order. An item that the run did not reach stays as it was."""
    (path := outcomes_path(run.folder, pipeline)).parent.mkdir(exist_ok=True)
    with locked(path.with_name(layout.LOCK)):
        stored = read_outcomes(run.folder, pipeline)
        recipes = {name: run.recipes[each.recipe] for name, each in run.blocks.items()}
        blocks = following_renames(stored, recipes, block_ids)
        # While some block has no outcome, one whose id is gone may be that block from before a rename.
        if block_ids <= {*blocks, *run.blocks}:
            blocks = {name: each for name, each in blocks.items() if name in block_ids}
        for name, new in run.blocks.items():
            old, recipe = blocks.get(name), recipes[name]
            if not (old and is_later(old.started_ns, new.started_ns)):
                kept = _unreached(old, new, recipe, blocks) if old and not new.is_whole else []
                blocks[name] = new._replace(items=[*kept, *_with_inputs(new.items, recipe, blocks)])
        files.write_atomically(str(path), _encoded(blocks, stored, run), stored.umask | run.umask)


def supplied(supplies: Mapping[Labels, str], labels: Labels) -> str:
    """What that item gets. One result of a block outside its map is broadcast to it."""
    return supplies.get(labels[: len(next(iter(supplies), ()))], "")


def short_digest(value: object) -> str:
    return files.digest_of(value)[:16]


def _unreached(
    old: StoredOutcome, new: StoredOutcome, recipe: Recipe, blocks: Mapping[str, StoredOutcome]
) -> list[ItemOutcome]:
    """The earlier items that are still items of the block's map."""
    enclosing = blocks.get(recipe.context[-1]) if recipe.context else None
    unreached = (enclosing.expanded_labels() if enclosing else {()}) - {item.labels for item in new.items}
    return [item for item in old.items if item.labels in unreached]


def _with_inputs(items: list[ItemOutcome], recipe: Recipe, blocks: Mapping[str, StoredOutcome]) -> list[ItemOutcome]:
    supplies = {
        port: blocks[source].supplies(output, len(recipe.context))
        for port, (source, output) in recipe.wires.items()
        if source in blocks
    }
    return [
        item._replace(was_given={port: supplied(each, item.labels) for port, each in supplies.items()})
        for item in items
    ]


def _used_keys(blocks: Mapping[str, StoredOutcome]) -> tuple[set[str], set[str]]:
    """Of recipes, and of versions."""
    items = [item for block in blocks.values() for item in block.items]
    recipes = {block.recipe for block in blocks.values()} | {item.recipe for item in items}
    return recipes, {key for item in items for key in (item.code, item.packages, item.sources, item.paths) if key}


def _encoded(blocks: dict[str, StoredOutcome], stored: Outcomes, run: Outcomes) -> str:
    recipes, versions = _used_keys(blocks)
    fields = {
        "folder": run.folder,
        "blocks": blocks,
        "recipes": {key: each for key, each in (stored.recipes | run.recipes).items() if key in recipes},
        "versions": {key: each for key, each in (stored.versions | run.versions).items() if key in versions},
        "umask": stored.umask | run.umask,
    }
    # pydantic's own encoder refuses the surrogates that file names can hold.
    return json.dumps(fields, default=lambda each: each.model_dump() if isinstance(each, BaseModel) else str(each))
