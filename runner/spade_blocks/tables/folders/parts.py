"""Lists the files of a folder that are parts of its table."""

import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from spade_blocks.conventions.litter import is_litter
from spade_blocks.findings import BlockError, Finding
from spade_blocks.tables.choosing import is_documentation
from spade_blocks.tables.kinds import kind_by_name
from spade_blocks.wording import listed

_NULLS = ("__HIVE_DEFAULT_PARTITION__", "NULL", "null", "")
_NAMED_AS_A_PART = re.compile(r"part-\d|[^.]*\d[^.]*(\.(gz|bz2|zst))?$")
_VERSIONED = {"_delta_log": "a Delta table", ".hoodie": "a Hudi table", "metadata/*.metadata.json": "an Iceberg table"}


class Part(NamedTuple):
    path: Path
    name: str
    """Its path within the folder."""

    @property
    def partition(self) -> dict[str, str | None]:
        """Such as `{"year": "2024"}` for `year=2024/part-0.parquet`."""
        pairs = (folder.partition("=") for folder in self.name.split("/")[:-1])
        return {unquote(key): None if value in _NULLS else unquote(value) for key, sign, value in pairs if key and sign}


def find_parts(folder: Path, label: str) -> tuple[list[Part], list[Finding]]:
    """In natural order, with `month=2` before `month=10`."""
    for pattern, description in _VERSIONED.items():
        if any(folder.glob(pattern)):
            message = f"{label} is {description}, whose files also hold deleted rows; read it in a block of your own"
            raise BlockError("unreadable-table", message)
    files = [Part(path, path.relative_to(folder).as_posix()) for path in _walk(folder)]
    parts = [each for each in files if _is_part(each.path)]
    others = [each.name for each in files if not _is_part(each.path)]
    if not parts:
        raise BlockError("unreadable-table", f"the folder {label} holds no table (it has {listed(others)})")
    by_kind = {kind: part.name for part in reversed(parts) if (kind := kind_by_name(part.name))}
    if len(by_kind) > 1:
        message = (
            f"the folder {label} holds files of several formats, such as {listed(sorted(by_kind.values()))}; name one, "
            "or choose some with a pattern in data.read_collection"
        )
        raise BlockError("ambiguous-format", message)
    message = f"left out of {label} what is not a part of a table, or is a link to a folder: {listed(others, 5)}"
    return parts, [Finding("skipped-files", message)] if others else []


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir(), key=_natural_order):
        # Spark and Hive keep unfinished work in hidden folders.
        if is_litter(path.name) or (path.is_dir() and path.name.startswith((".", "_")) and "=" not in path.name):
            continue
        # The cache does not follow symbolic links to folders, so it would miss a change behind one.
        if stat.S_ISDIR(path.lstat().st_mode):  # It raises for a path that is too long, which `is_dir` would hide.
            yield from _walk(path)
        else:
            yield path


def _is_part(path: Path) -> bool:
    is_named_so = kind_by_name(path.name) or _NAMED_AS_A_PART.match(path.name)
    return bool(is_named_so) and not path.name.startswith(".") and not is_documentation(path.name) and path.is_file()


def _natural_order(path: Path) -> tuple[list[str], str]:
    return [piece.zfill(20) if piece.isdecimal() else piece for piece in re.split("([0-9]+)", path.name)], path.name
