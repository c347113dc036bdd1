"""The args that an invocation gets, from those that its block was written with."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from spade_blocks.args.declarations import ArgDeclaration, PathSyntax, WriteSyntax
from spade_blocks.args.paths import is_relative_path, is_remote_url
from spade_blocks.args.placeholders import ItemValues, PlaceholderValues, uses_item
from spade_blocks.args.substitution import substitute_args
from spade_blocks.findings import BlockError
from spade_platform.names import NameClashes
from spade_platform.paths import slashed
from spade_runner.errors import RunError
from spade_runner.plan import Plan, PlannedBlock

_FROM_THE_DRIVE = re.compile(r"\\[^\\]")


class ArgResolver:
    def __init__(self, plan: Plan) -> None:
        self._params = plan.params
        self.item_users = {block.id for block in plan.blocks if uses_item(block.args)}
        self._writers: dict[tuple[str, str, str], list[str]] = {}
        self._destinations = NameClashes(plan.folder.absolute())

    def of_block(self, block: PlannedBlock) -> dict[str, Any]:
        """The item's placeholders stay."""
        return self._substituted(block, None)

    def of_item(self, block: PlannedBlock, item: ItemValues, keys: list[str]) -> dict[str, Any]:
        """Call it once for each invocation. `keys` are those of all its enclosing items."""
        args = self._substituted(block, item)
        for name, declaration in block.declarations.items():
            if declaration.syntax not in get_args(WriteSyntax) or not uses_item(block.args.get(name)):
                continue
            path = str(args[name])
            if not is_remote_url(path) and (clash := self._destinations.add(slashed(path))):
                raise RunError(
                    f"{' and '.join(clash)} differ only by case, so this disk would write one over the other; "
                    f"make the spellings one, with LOWER() before the split, or put another value into `{name}`"
                )
            if declaration.syntax == "write-file":
                other = self._writers.setdefault((block.id, name, args[name]), keys)
                if other is not keys:
                    raise RunError(
                        f"the items {'/'.join(other)} and {'/'.join(keys)} would both be written to {args[name]}; "
                        f"put a value that tells them apart into `{name}`"
                    )
        return args

    def _substituted(self, block: PlannedBlock, item: ItemValues | None) -> dict[str, Any]:
        try:
            return substitute_args(block.args, block.declarations, PlaceholderValues(self._params, item))
        except BlockError as error:
            raise RunError(error.finding.message) from None


def with_absolute_paths(args: dict[str, Any], declarations: Mapping[str, ArgDeclaration], base: Path) -> dict[str, Any]:
    """A program starts in its working folder, where a path relative to the pipeline would find nothing."""
    paths = {name: args.get(name) for name, each in declarations.items() if each.syntax in get_args(PathSyntax)}
    return args | {
        name: slashed(os.path.join(base, os.path.expanduser(path)))
        for name, path in paths.items()
        if isinstance(path, str) and (is_relative_path(name, path) or _FROM_THE_DRIVE.match(path))
    }


def declared_destinations(block: PlannedBlock, args: Mapping[str, object]) -> list[str]:
    """The values of the args that its manifest declares as paths to write to."""
    values = (args.get(name) for name, each in block.declarations.items() if each.syntax in get_args(WriteSyntax))
    return [value for value in values if value and isinstance(value, str)]
