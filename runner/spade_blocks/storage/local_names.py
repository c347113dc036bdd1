"""The names that downloads get on this machine, whose disk may be stricter than their source."""

from collections.abc import Iterable
from pathlib import Path

from spade_blocks.args.path_values import file_name
from spade_blocks.findings import BlockError
from spade_platform.names import NameClashes, why_refused


def local_name(name: str) -> str:
    if why_refused(name) and why_refused(name := file_name(name)):  # One of the rarer devices.
        return f"%{ord(name[0]):02X}{name[1:]}"
    return name


def local_paths(keys: Iterable[str], folder: Path) -> list[Path]:
    """Where each goes in `folder`. No two share a place."""
    clashes, keys_by_path, paths = NameClashes(folder), dict[str, str](), []
    for key in keys:
        path = "/".join(map(local_name, key.split("/")))
        if clash := clashes.add(path):
            message = f"{' and '.join(clash)} differ only by case, which this disk cannot tell apart"
            raise BlockError("storage-error", f"{message}; read each in a block of its own")
        if (other := keys_by_path.setdefault(path, key)) != key:
            message = f"{other} and {key} would get one name on this disk"
            raise BlockError("storage-error", f"{message}; read each in a block of its own")
        paths.append(folder / path)
    return paths
