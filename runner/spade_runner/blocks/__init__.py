"""The blocks that ship with the runner. Each is imported on first use, since Polars is slow to load."""

import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path

from spade_runner.blocks.arguments import Arguments
from spade_runner.blocks.call import Call
from spade_runner.blocks.errors import explain

# A block is the function of its own name in one of these modules.
_MODULES = {
    "base.aggregate": "base.summaries",
    "base.csv_to_parquet": "base.conversions",
    "base.filter_rows": "base.queries",
    "base.group_by": "base.summaries",
    "base.join": "base.joins",
    "base.map_files": "base.fan_out",
    "base.map_list": "base.fan_out",
    "base.map_range": "base.fan_out",
    "base.mutate": "base.queries",
    "base.parquet_to_csv": "base.conversions",
    "base.pivot": "base.reshaping",
    "base.reduce_collection": "base.fan_out",
    "base.reduce_join": "base.joins",
    "base.reduce_stack": "base.stacking",
    "base.select_columns": "base.queries",
    "data.list": "data.sources",
    "data.read": "data.sources",
    "data.read_collection": "data.sources",
    "data.stat": "data.sources",
    "data.write": "data.destinations",
    "data.write_collection": "data.destinations",
}
NAMES = frozenset(_MODULES)


def run_block(name: str, folder: Path, base: Path) -> int:
    """Runs a block in the working folder `folder` and returns its exit status. `base` anchors relative paths."""
    if name not in NAMES:
        print(f"{name} is not a bundled block", file=sys.stderr)
        return 2
    try:
        _implementation(name)(Call(folder.absolute(), base.absolute()))
    except Exception as error:
        print(explain(error), file=sys.stderr)
        return 1
    return 0


def source_fingerprint(name: str, args: Mapping[str, object], base: Path) -> str | None:
    """Text that changes whenever the outside world that a block reads does. None means that it must always run."""
    match _MODULES.get(name):
        case "data.destinations" | None:
            return None
        case "data.sources":
            from spade_runner.blocks.data.sources import fingerprint

            try:
                return fingerprint(name, Arguments(args), base.absolute())
            except Exception:
                return None  # The block meets the same fault when it runs, and reports it.
        case _:
            return ""


def _implementation(name: str) -> Callable[[Call], None]:
    module = import_module(f"{__name__}.{_MODULES[name]}")
    function = "list_files" if name == "data.list" else name.partition(".")[2]
    block: Callable[[Call], None] = getattr(module, function)
    return block
