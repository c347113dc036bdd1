"""The names that downloads get on this machine, whose disk may be stricter than their source."""

from collections.abc import Iterable
from pathlib import Path

from spade_blocks.args.path_values import file_name
from spade_blocks.findings import BlockError
from spade_platform.names import NameClashes, why_refused


def local_name(name: str) -> str:
    return file_name(name) if why_refused(name) else name


def local_paths(keys: Iterable[str], folder: Path) -> list[Path]:
    """Where each goes in `folder`. No two share a place."""
    clashes, paths = NameClashes(folder), []
    for key in keys:
        path = "/".join(map(local_name, key.split("/")))
        if clash := clashes.add(path):
            message = f"{' and '.join(clash)} differ only by case, which this disk cannot tell apart"
            raise BlockError("storage-error", f"{message}; read each in a block of its own")
        paths.append(folder / path)
    return paths
