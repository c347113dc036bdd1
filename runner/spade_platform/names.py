"""The names that a disk refuses, or cannot tell apart."""

import os
import re
import sys
import unicodedata
from collections.abc import Iterable
from pathlib import Path

_FORBIDDEN = re.compile(r'[\x00-\x1f\\:*?"<>|]')
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³]|conin\$|conout\$) *(?=\.|\Z)")


def why_refused(name: str) -> str | None:
    """Some such names raise no error: Windows writes to a device or a hidden stream instead, or cuts the name."""
    if sys.platform == "win32":
        if found := _FORBIDDEN.search(name):
            return f"Windows allows no {found[0]!r} in a name"
        if found := _DEVICE.match(name):
            return f"Windows reserves the name {found[1]!r} for a device"
        if name.endswith((".", " ")) and name not in (".", ".."):
            return "Windows allows no dot or space at the end of a name"
    return None


class NameClashes:
    """Finds paths that differ only by case, on a disk that takes those for one, as Windows' and macOS's do."""

    def __init__(self, folder: Path) -> None:
        """Relative paths start at `folder`. Nothing need exist yet."""
        self._folder = folder
        self._spellings: dict[str, str] = {}

    def add(self, path: str) -> tuple[str, str] | None:
        """The earlier spelling and this one, up to the first name in which they clash."""
        for end in re.finditer(r"/|\Z", path):
            start = path[: end.start()]
            earlier = self._spellings.setdefault(_folded(start), start)
            if earlier != start and _ignores_case(self._folder / os.path.expanduser(start)):
                return earlier, start
        return None


def other_spellings(path: Path, names: Iterable[str]) -> list[str]:
    """Those of the names that the disk would take for `path`, though they are spelled otherwise."""
    alike = [name for name in names if name != path.name and _folded(name) == _folded(path.name)]
    return alike if alike and _ignores_case(path) else []


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _ignores_case(path: Path) -> bool:
    """Judged by the nearest folder around it that exists, and has a letter in its name."""
    for folder in path.parents:
        if folder.name != folder.name.swapcase() and os.path.isdir(folder):
            other = folder.with_name(folder.name.swapcase())
            return os.path.isdir(other) and folder.samefile(other)
    return sys.platform in ("win32", "darwin")
