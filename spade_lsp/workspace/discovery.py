"""Finds collections: folders that hold `blocks/*.yaml`."""

import os
import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

import spade_blocks
from spade_blocks.conventions.file_kinds import FileKind, is_yaml, kind_of
from spade_lsp.workspace.disk import list_folder, read_start, stamp
from spade_lsp.workspace.walking import Folder, walk

MAX_FOLDERS = 20_000
MAX_DEPTH = 8

BUNDLED = Path(spade_blocks.__file__).parent


class Search:
    """A bounded search under one folder that can be done a slice at a time, so that an editor need not wait for it."""

    def __init__(self, root: Path) -> None:
        self.found: list[Path] = []
        self.is_complete = False
        self._folders: Iterator[Folder] = islice(walk(root, MAX_DEPTH), MAX_FOLDERS)

    def advance(self, entries: int | None = None) -> None:
        """Looks at about that many files and folders, or else at all that are left."""
        seen = 0
        for folder in self._folders:
            if any(entry.name == "blocks" for entry in folder.entries) and manifests_in(Path(folder.path)):
                self.found.append(Path(folder.path))
            seen += 10 + len(folder.entries)
            if entries is not None and seen >= entries:
                return
        self.is_complete = True


def spade_files(root: Path, most_folders: int | None = None) -> Iterator[tuple[Path, FileKind]]:
    """The pipelines and manifests under a folder."""
    for folder in islice(walk(root), most_folders):
        for entry in folder.entries:
            if is_yaml(entry.name) and not folder.is_ignored(entry.path):
                path = Path(entry.path)
                if stamp(path) and (kind := kind_of(path, read_start(path))) != "other":
                    yield path, kind


def collections_at(paths: Collection[Path]) -> Iterator[Path]:
    """Those that these files and folders are the manifests of, or hold."""
    for path in paths:
        yield from (
            folder.parent for folder in (path, path.parent) if folder.name == "blocks" and manifests_in(folder.parent)
        )
        if path.parent not in paths and os.path.isdir(path):
            (search := Search(path)).advance()
            yield from search.found


def manifests_in(collection: Path) -> list[Path]:
    folder = collection / "blocks"
    return [folder / name for name in sorted(entry.name for entry in list_folder(folder)) if is_yaml(name)]


def collections_in(folder: Path) -> list[Path]:
    """`folder` is a collection, the `blocks` folder of one, or a folder of collections."""
    inner = _subfolders(folder)
    candidates = [folder, *([folder.parent] if folder.name == "blocks" else []), *inner]
    found = [each for each in candidates if manifests_in(each)]
    return found or [release for each in inner for release in _releases(each) if manifests_in(release)]


def installed_folder() -> Path:
    return Path(os.environ.get("SPADE_DIR") or os.path.expanduser("~/.spade")).absolute() / "blocks"


def installed_collections() -> list[Path]:
    return [release for collection in _subfolders(installed_folder()) for release in _releases(collection)]


def _releases(collection: Path) -> list[Path]:
    return sorted(_subfolders(collection), key=lambda release: _version_order(release.name), reverse=True)


def _subfolders(folder: Path) -> list[Path]:
    return sorted(Path(entry.path) for entry in list_folder(folder) if entry.name[0] != "." and os.path.isdir(entry))


def _version_order(version: str) -> tuple[list[int], bool, str]:
    """Semantic versions: 0.10.0 is after 0.9.0, and a release is after its candidates."""
    release, _, candidate = version.partition("-")
    return [int(number) for number in re.findall(r"\d+", release)], not candidate, candidate
