"""Tells why a block's last result is no longer what the pipeline would give."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from spade_blocks.args.placeholders import find_placeholders, texts_in
from spade_lsp.run_model.local_files import LocalFiles
from spade_platform.paths import slashed
from spade_runner.plan import PlannedBlock
from spade_runner.preparation.recipes import with_params
from spade_runner.state.outcomes import ITEM_VALUES, Outcomes, Recipe, StoredOutcome, supplied

_MOST_NAMED = 3
_MOST_ITEMS_LISTED = 200
"""Past it, no item's own folder is searched for new files."""


class BlockComparison:
    """Of one block as it is now with its outcome. Variables and remote sources are taken to be as they were."""

    def __init__(
        self,
        block: PlannedBlock,
        recipe: Recipe,
        params: Mapping[str, Any] | None,
        outcomes: Outcomes,
        disk: LocalFiles,
        reads_data: bool,
    ) -> None:
        self._block, self._recipe, self._params = block, recipe, params
        self._outcomes, self._disk, self._reads_data = outcomes, disk, reads_data
        self._outcome = outcomes.blocks[block.id]
        self._code = disk.code_of(block)

    @property
    def is_edited(self) -> bool:
        then = self._outcomes.recipes[self._outcome.recipe]
        return then.wires != self._recipe.wires or any(self._edits(then))

    @property
    def feeding_blocks(self) -> list[str]:
        """A reference that wires nothing counts if the block reads files, which that one may write."""
        reads_files = any(self._outcomes.versions.get(item.sources) for item in self._outcome.items)
        return self._block.depends_on if reads_files else [block for block, _ in self._recipe.wires.values()]

    def reasons(self) -> list[str]:
        """One that holds for only some of its items says for how many."""
        items = self._outcome.items
        if not items:
            return list(self._edits(self._outcomes.recipes[self._outcome.recipe]))
        counts: Counter[str] = Counter()
        alike = Counter((each.recipe, each.code, each.packages, each.sources, each.paths) for each in items)
        for made_from, count in alike.items():
            counts.update(dict.fromkeys(self._changes(*made_from), count))
        if "its type changed" not in counts:
            counts.update(self._changed_inputs())
        total = len(items)
        reasons = [
            why if count >= total else f"{why}, for {count:,} of {total:,} items" for why, count in counts.items()
        ]
        return [*reasons, *self._changed_items(), *self._lost_destinations()]

    def _changes(self, recipe: str, code: str, packages: str, sources: str, paths: str) -> Iterator[str]:
        then, versions = self._outcomes.recipes[recipe], self._outcomes.versions
        yield from self._edits(then)
        if then.type != self._recipe.type:
            return
        if code and self._code:
            yield from _named("the code in `{}`", _differences(versions[code], self._code.files.versions))
            found = _differences(versions[packages], self._code.packages.versions)
            found.pop("Python", None)  # A terminal and an editor may each have their own.
            yield from _named("the package `{}`", found)
        if sources and self._reads_data:
            # Other args may name other files, and are the reason then.
            now = self._sources(versions.get(paths, {})) if then.filled_args == self._recipe.filled_args else None
            yield from self._named_files(self._disk.changed_sources(versions[sources], now))

    def _edits(self, then: Recipe) -> Iterator[str]:
        now = self._recipe
        if then.type != now.type:
            yield "its type changed"
            return
        if then.manifest != now.manifest:
            yield "its manifest changed"
        if then.secrets != now.secrets:
            yield "`secrets` changed"
        for arg in _differences(then.filled_args, now.filled_args):
            if then.written_args.get(arg) != now.written_args.get(arg):
                yield f"`{arg}` changed"
                continue
            uses = (each for text in texts_in(self._block.args.get(arg)) for each in find_placeholders(text))
            # A parameter that the run overrode has no default among these, so its result stands.
            for name in (each.name for each in uses if each.scope == "params" and each.name in then.defaults):
                if then.defaults[name] != now.defaults.get(name):
                    yield f"the parameter `{name}` changed"

    def _changed_inputs(self) -> Iterator[str]:
        """Once for each item. What counts is the content, so a wire from a renamed block changes nothing."""
        wires, depth = self._recipe.wires, len(self._recipe.context)
        sources = {port: self._outcomes.blocks.get(block) for port, (block, _) in wires.items()}
        supplies = {port: each.supplies(wires[port][1], depth) if each else {} for port, each in sources.items()}
        verdicts = {port: _why_other(wires[port][0], each) for port, each in sources.items()}
        for item in self._outcome.items:
            if len(item.labels) != depth:
                yield "it now lies in other maps"
                continue
            then, found = self._outcomes.recipes[item.recipe].wires, []
            for port in {**then, **wires}:
                if port in wires and item.was_given.get(port) == supplied(supplies[port], item.labels):
                    continue
                if then.get(port) == wires.get(port):
                    found.append(verdicts[port])
                elif port != ITEM_VALUES:
                    found.append(f"its input `{port}` is wired differently")
            yield from dict.fromkeys(found)

    def _changed_items(self) -> Iterator[str]:
        context, outcome = self._recipe.context, self._outcome
        enclosing = self._outcomes.blocks.get(context[-1]) if context else None
        has_gained = enclosing and enclosing.expanded_labels() - {item.labels for item in outcome.items}
        if has_gained and outcome.is_whole:
            yield f"{context[-1]} has new items"

    def _lost_destinations(self) -> list[str]:
        """Only a bundled block is sure to have written what it declares."""
        has_written = self._code is None and not any(item.failure for item in self._outcome.items)
        if not has_written or self._outcomes.recipes[self._outcome.recipe].filled_args != self._recipe.filled_args:
            return []
        return self._named_files(dict.fromkeys(self._disk.absent_destinations(self._block, self._args), "is gone"))

    def _named_files(self, changes: Mapping[str, str]) -> list[str]:
        return _named("`{}`", {path.removeprefix(f"{slashed(self._disk.base)}/"): how for path, how in changes.items()})

    @cached_property
    def _args(self) -> dict[str, Any]:
        return with_params(self._block, self._params)

    def _sources(self, item_paths: Mapping[str, str]) -> dict[str, str] | None:
        args = {**self._args, **item_paths} if len(self._outcome.items) <= _MOST_ITEMS_LISTED else self._args
        return self._disk.sources_of(self._block, args, self._code is None)


def _why_other(label: str, source: StoredOutcome | None) -> str:
    if source and any(item.failure for item in source.items):
        return f"{label} has failed since"
    return f"{label} has given another result since"


def _differences(then: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
    names = (name for name in {**now, **then} if then.get(name) != now.get(name))
    return {name: "is new" if name not in then else "changed" if name in now else "is gone" for name in names}


def _named(subject: str, changes: Mapping[str, str]) -> list[str]:
    named = [f"{subject.format(name)} {how}" for name, how in list(changes.items())[:_MOST_NAMED]]
    if len(changes) > _MOST_NAMED:
        named[-1] += f" (and {len(changes) - _MOST_NAMED:,} more)"
    return named
