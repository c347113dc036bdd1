"""Builds each pipeline's catalog from the manifests on disk and in the editor."""

import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from spade_blocks.conventions.file_kinds import looks_like_manifest
from spade_lsp.catalog.block_type import BlockType, Provenance
from spade_lsp.catalog.catalog import Catalog
from spade_lsp.catalog.manifest import Manifest
from spade_lsp.syntax.source import Source
from spade_lsp.workspace.discovery import (
    BUNDLED,
    Search,
    collections_at,
    collections_in,
    installed_collections,
    installed_folder,
    manifests_in,
)
from spade_lsp.workspace.disk import NotText, Stamp, read_source, stamp, why_unreadable
from spade_lsp.workspace.walking import enclosing_repository, may_reach
from spade_runner.preparation.commands import is_unbuilt

_SLICE = 4000

_log = logging.getLogger(__name__)


class _Scope(NamedTuple):
    """Folders with the same scope share one catalog."""

    collections: tuple[tuple[Path, Provenance], ...]
    """In order of precedence."""
    places: tuple[str, ...]


class Library:
    """Unless `blocking_search`, a catalog holds what a first short search found, and `search_more` finds the rest."""

    def __init__(self, named: Sequence[Path] = (), roots: Sequence[Path] = (), blocking_search: bool = True) -> None:
        self._named = list(named)
        self._roots = list(roots)
        self._blocking_search = blocking_search
        self._bundled = collections_in(BUNDLED)
        self._searches: dict[Path, Search] = {}
        self._buffers: dict[Path, Source] = {}
        self._types: dict[tuple[Path, Provenance], tuple[Stamp | Source, BlockType]] = {}
        self._listings: dict[tuple[Path, Provenance], list[BlockType]] = {}
        self._scopes: dict[Path | None, _Scope] = {}
        self._catalogs: dict[_Scope, Catalog] = {}
        self._current: dict[_Scope, Catalog] = {}
        self.revision = 0
        """Grows whenever a catalog may have changed."""

    def catalog_for(self, folder: Path | None) -> Catalog:
        """The same object for as long as nothing in it changes, which lets an analyzer keep its work."""
        if folder not in self._scopes:
            self._scopes[folder] = _Scope(self._collections(folder), self._places(folder))
        scope = self._scopes[folder]
        if (catalog := self._current.get(scope)) is None:
            types = [each for collection in scope.collections for each in self._listing(*collection)]
            catalog = self._catalogs.get(scope)
            if catalog is None or catalog.types != types:
                catalog = self._catalogs[scope] = Catalog(types, scope.places)
                _log.debug("%d manifests for %s, from %s", len(types), folder, catalog.searched)
            self._current[scope] = catalog
        return catalog

    @property
    def is_searching(self) -> bool:
        return not all(search.is_complete for search in self._searches.values())

    def search_more(self, to_the_end: bool = False) -> None:
        for search in self._searches.values():
            known = len(search.found)
            search.advance(None if to_the_end else _SLICE)
            if len(search.found) > known:
                self._forget_scopes()

    def refresh(self, search_again: bool = False) -> None:
        """Notices changes to known collections; with `search_again`, new collections too."""
        self._listings.clear()
        self._forget_scopes()
        # A collection that is gone may have moved.
        if search_again or not all(map(manifests_in, self._found())):
            self._searches = {root: Search(root) for root in self._searches}
            self.search_more(to_the_end=True)

    def notice(self, paths: Iterable[Path]) -> bool:
        """Takes in files and folders that came, changed or went. Returns whether any has to do with a collection."""
        changed = set(paths)
        found = self._found()
        reached = {path for path in changed if may_reach(self._searches, path)}
        is_new = any(each not in found and may_reach(self._searches, each) for each in collections_at(reached))
        known = found | {collection for collection, _ in self._listings}
        holders = {folder for collection in known for folder in (collection, *collection.parents)}
        insides = known | {collection / "blocks" for collection in known}
        is_known = any(path in holders or path.parent in insides for path in changed)
        given = [*self._named, installed_folder()]
        is_given = any(path.is_relative_to(each) or each.is_relative_to(path) for path in changed for each in given)
        if is_relevant := is_new or is_known or is_given:
            self.refresh(search_again=is_new)
        return is_relevant

    def knows(self, collection: Path) -> bool:
        return collection in self._found()

    def namesakes(self, block_type: BlockType) -> list[BlockType]:
        """The other manifests of its collection that have its id."""
        path = Path(block_type.source.path or "")
        return [
            each for each in self._neighbours(path) if each.source.path != str(path) and each.is_named(block_type.name)
        ]

    def expects_manifest(self, path: Path, text: str) -> bool:
        """For a file that does not look like one: it lies among manifests."""
        texts = [each.source.text for each in self._neighbours(path)]
        return any(map(looks_like_manifest, texts))

    def set_buffer(self, path: Path, source: Source | None) -> None:
        """An open manifest counts as it stands in the editor, saved or not."""
        is_edit = source is not None and path in self._buffers
        if source:
            self._buffers[path] = source
        else:
            self._buffers.pop(path, None)
        if is_edit:
            # A keystroke leaves all the other collections, and their order, as they are.
            self._listings = {key: types for key, types in self._listings.items() if key[0] != path.parent.parent}
            self._forget_catalogs()
        else:
            self.refresh()

    def _forget_scopes(self) -> None:
        self._scopes.clear()
        self._forget_catalogs()

    def _forget_catalogs(self) -> None:
        self._current.clear()
        self.revision += 1

    def _found(self) -> set[Path]:
        return {collection for search in self._searches.values() for collection in search.found}

    def _collections(self, folder: Path | None) -> tuple[tuple[Path, Provenance], ...]:
        nearby = {found for root in self._roots_of(folder) for found in self._search(root).found}
        nearby |= {
            path.parent.parent for path in self._buffers if any(map(path.is_relative_to, self._roots_of(folder)))
        }
        sources: dict[Provenance, list[Path]] = {
            "named": [collection for named in self._named for collection in collections_in(named)],
            "workspace": sorted(nearby, key=lambda collection: (_distance(folder, collection), collection)),
            "installed": installed_collections(),
            "bundled": self._bundled,
        }
        # What is installed or bundled keeps its own rank, even when it lies inside the workspace.
        sources["workspace"] = [each for each in sources["workspace"] if each not in sources["installed"]]
        sources["workspace"] = [each for each in sources["workspace"] if each not in sources["bundled"]]
        ranked = [(collection, provenance) for provenance, found in sources.items() for collection in found]
        return tuple(sorted(ranked, key=lambda each: _tier(*each)))

    def _roots_of(self, folder: Path | None) -> list[Path]:
        own = [folder, enclosing_repository(folder)] if folder else []
        return [root for root in dict.fromkeys([*own, *self._roots]) if root]

    def _search(self, root: Path) -> Search:
        if root not in self._searches:
            self._searches[root] = Search(root)
            self._searches[root].advance(None if self._blocking_search else _SLICE)
        return self._searches[root]

    def _listing(self, collection: Path, provenance: Provenance) -> list[BlockType]:
        if (collection, provenance) not in self._listings:
            unsaved = [path for path in self._buffers if path.parent == collection / "blocks"]
            types = (self._block_type(path, provenance) for path in dict.fromkeys(manifests_in(collection) + unsaved))
            self._listings[collection, provenance] = [each for each in types if each]
        return self._listings[collection, provenance]

    def _neighbours(self, path: Path) -> list[BlockType]:
        """The manifests in that file's folder, with its own."""
        return self._listing(path.parent.parent, "workspace") if path.parent.name == "blocks" else []

    def _block_type(self, path: Path, provenance: Provenance) -> BlockType | None:
        version = self._buffers.get(path) or stamp(path)
        if version is None:
            return None
        known = self._types.get((path, provenance))
        if known is None or known[0] != version:
            known = self._types[path, provenance] = version, self._load(path, provenance)
        return known[1]

    def _load(self, path: Path, provenance: Provenance) -> BlockType:
        try:
            source = self._buffers.get(path) or read_source(path)
        except (OSError, NotText) as error:
            return BlockType(Source("", str(path)), provenance, why_unreadable(error))
        return BlockType(source, provenance, find_bundled=self._bundled_manifest)

    def _bundled_manifest(self, name: str) -> Manifest | None:
        bundled = (each for collection in self._bundled for each in self._listing(collection, "bundled"))
        return next((each.manifest for each in bundled if each.is_named(name)), None)

    def _places(self, folder: Path | None) -> tuple[str, ...]:
        roots = self._roots_of(folder)
        outermost = [root for root in roots if not any(other in root.parents for other in roots)]
        return (*map(_shorten, [*self._named, *outermost, installed_folder()]), "the bundled blocks")


def _tier(collection: Path, provenance: Provenance) -> int:
    """A clone that is not built cannot run, so it must not hide an installed collection."""
    if not os.path.isdir(collection):
        return 3  # Only a tab is left of it, since it was moved or is not saved yet.
    if provenance == "bundled":
        return 2
    return 1 if provenance != "installed" and is_unbuilt(collection) else 0


def _distance(folder: Path | None, collection: Path) -> tuple[int, int]:
    """Steps up, then steps down."""
    shared = sum(map(collection.is_relative_to, (folder, *folder.parents))) if folder else 0
    return -shared, len(collection.parts)


def _shorten(path: Path) -> str:
    home = Path(os.path.expanduser("~"))
    return str("~" / path.relative_to(home)) if path.is_relative_to(home) and home != home.parent else str(path)
