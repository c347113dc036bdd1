"""Builds each pipeline's catalog from the manifests on disk and in the editor."""

import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from spade_lsp.catalog.block_type import Provenance
from spade_lsp.catalog.catalog import Catalog
from spade_lsp.syntax.source import Source
from spade_lsp.workspace.discovery import (
    Search,
    collections_at,
    collections_in,
    installed_collections,
    installed_folder,
    manifests_in,
)
from spade_lsp.workspace.manifest_files import ManifestFiles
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
        self.files = ManifestFiles()
        self._searches: dict[Path, Search] = {}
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
            types = [each for collection in scope.collections for each in self.files.listing(*collection)]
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
        self.files.refresh()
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
        known = found | self.files.listed_collections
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

    def expects_manifest(self, path: Path, text: str) -> bool:
        """For a file that does not look like one: it lies among manifests, or may be the first of a new collection."""
        return self.files.has_manifest_beside(path) or self.files.may_begin_collection(path, text)

    def set_buffer(self, path: Path, source: Source | None) -> None:
        """An open manifest counts as it stands in the editor, saved or not."""
        is_edit = source is not None and path in self.files.buffers
        self.files.set_buffer(path, source)
        if is_edit:
            # A keystroke leaves the collections, and their order, as they are.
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
            path.parent.parent for path in self.files.buffers if any(map(path.is_relative_to, self._roots_of(folder)))
        }
        sources: dict[Provenance, list[Path]] = {
            "named": [collection for named in self._named for collection in collections_in(named)],
            "workspace": sorted(nearby, key=lambda collection: (_distance(folder, collection), collection)),
            "installed": installed_collections(),
            "bundled": self.files.bundled,
        }
        # What is installed keeps its own rank, even when it lies inside the workspace.
        sources["workspace"] = [each for each in sources["workspace"] if each not in sources["installed"]]
        # Nor does a clone of spade-lsp hide the bundled blocks, wherever it was installed to.
        ours = {each.parts[-2:] for each in sources["bundled"]}
        sources["workspace"] = [each for each in sources["workspace"] if each.parts[-2:] not in ours]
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
