"""What a result was made from, as far as that can be told without the network and without running anything.

A run notes it, and an editor works it out again to compare.
"""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

from spade_blocks.args.declarations import ReadSyntax
from spade_blocks.args.placeholders import PlaceholderValues, uses_item
from spade_blocks.args.substitution import substitute_args
from spade_blocks.findings import BlockError
from spade_platform.paths import normal
from spade_runner.plan import PlannedBlock
from spade_runner.preparation.arguments import declared_destinations, with_absolute_paths
from spade_runner.preparation.sources import SourceFile, named_paths
from spade_runner.state.outcomes import ITEM_VALUES, Recipe, short_digest
from spade_runner.system import files


def recipe_of(block: PlannedBlock, params: Mapping[str, Any] | None, overridden: Iterable[str] = ()) -> Recipe:
    wires = {port: (wire.block, wire.output) for port, wire in block.inputs.items()}
    if block.context and uses_item(block.args):
        wires[ITEM_VALUES] = block.context[-1], ITEM_VALUES
    return Recipe(
        type=block.name,
        manifest=files.file_digest(str(block.manifest))[:16] if block.manifest.is_file() else "",
        secrets=short_digest(sorted(block.secrets.items())),
        written_args=_digests(block.args),
        filled_args=_digests(with_params(block, params)),
        defaults=_digests({name: each for name, each in (params or {}).items() if name not in overridden}),
        wires=wires,
        context=block.context,
    )


def with_params(block: PlannedBlock, params: Mapping[str, Any] | None) -> dict[str, Any]:
    """Its args, or those as written if a parameter does not fit."""
    try:
        return substitute_args(block.args, block.declarations, PlaceholderValues(params))
    except BlockError:
        return block.args


def read_paths(block: PlannedBlock, args: Mapping[str, Any], base: Path) -> tuple[list[str], list[str]]:
    """The paths that its manifest declares as read, and the other absolute ones, which it may read or write."""
    args = with_absolute_paths(dict(args), block.declarations, base)
    declared, written = named_paths(read_args(block, args)), named_paths({"": declared_destinations(block, args)})
    return declared, [path for path in named_paths(args) if path not in (*declared, *written)]


def read_args(block: PlannedBlock, args: Mapping[str, Any]) -> dict[str, Any]:
    """Those that its manifest declares as paths to read."""
    return {name: args.get(name) for name, each in block.declarations.items() if each.syntax in get_args(ReadSyntax)}


def item_paths(block: PlannedBlock, args: Mapping[str, Any], base: Path) -> dict[str, str]:
    """Of one item's args, those that it filled in with a local folder or pattern to read, or with an absent file."""
    own = {name: each for name, each in read_args(block, args).items() if uses_item(block.args.get(name))}
    absolute = with_absolute_paths(own, block.declarations, base)
    local = {name: each for name, each in absolute.items() if isinstance(each, str) and named_paths({name: each})}
    return {name: path for name, path in local.items() if not os.path.isfile(path)}


def local_stamps(sources: Iterable[SourceFile]) -> dict[str, str]:
    return {normal(each.name): str(each.stamp) for each in sources if each.stamp}


def _digests(values: Mapping[str, object]) -> dict[str, str]:
    return {name: short_digest(value) for name, value in values.items()}
