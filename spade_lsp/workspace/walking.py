"""Walks a project's own folders, nearest first. It follows no link, so a loop of links is harmless."""

import os
from collections import deque
from collections.abc import Container, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from spade_lsp.workspace.disk import NotText, list_folder, read_source, stamp
from spade_platform.links import is_link

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_DEPENDENCY_FOLDERS = {"node_modules", "site-packages", "__pycache__", "target", "venv", "renv", "vendor"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}


class _Ignore(NamedTuple):
    prefix: int
    """The length of the path of the folder that holds the `.gitignore`."""
    patterns: "GitIgnoreSpec"


class Folder(NamedTuple):
    path: str
    depth: int
    entries: list[os.DirEntry[str]]
    ignores: tuple[_Ignore, ...]

    def is_ignored(self, path: str) -> bool:
        for prefix, patterns in reversed(self.ignores):
            if (verdict := patterns.check_file(path[prefix:]).include) is not None:
                return verdict
        return False


def walk(root: Path, max_depth: int | None = None) -> Iterator[Folder]:
    pending: deque[tuple[str, int, tuple[_Ignore, ...]]] = deque([(str(root), 0, ())])
    while pending:
        path, depth, ignores = pending.popleft()
        entries = list_folder(path)
        names = {entry.name for entry in entries}
        if depth and not names.isdisjoint(_ENVIRONMENT_MARKS):
            continue
        if ".gitignore" in names:
            ignores += _read_ignores(path)
        folder = Folder(path, depth, entries, ignores)
        yield folder
        if depth != max_depth:
            inner = sorted(entry.path for entry in entries if _is_own_folder(entry))
            pending += [(each, depth + 1, ignores) for each in inner if not folder.is_ignored(each + "/")]


def patterns_of(lines: list[str]) -> "GitIgnoreSpec":
    """Git skips an invalid pattern, and so do we."""
    from pathspec import GitIgnoreSpec

    patterns = GitIgnoreSpec([])
    for line in lines:
        try:
            patterns += GitIgnoreSpec.from_lines([line])
        except ValueError:
            continue
    return patterns


def enclosing_repository(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)


def may_reach(roots: Container[Path], folder: Path) -> bool:
    """Whether a walk from one of the roots could come to `folder`, going by names alone."""
    while folder not in roots and folder.name and _is_own_name(folder.name):
        folder = folder.parent
    return folder in roots


def _is_own_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False) and _is_own_name(entry.name) and not is_link(entry)


def _is_own_name(name: str) -> bool:
    return name[0] != "." and name not in _DEPENDENCY_FOLDERS


def _read_ignores(folder: str) -> tuple[_Ignore, ...]:
    path = Path(folder, ".gitignore")
    try:
        lines = read_source(path).text.splitlines() if stamp(path) else []
    except (OSError, NotText):
        return ()
    return (_Ignore(len(os.path.join(folder, "")), patterns_of(lines)),)
