"""The manifests of each collection, as they stand on disk or in the editor."""

import os
import re
from pathlib import Path

from spade_blocks.conventions.file_kinds import looks_like_manifest, may_become_manifest
from spade_lsp.catalog.block_type import BlockType, Provenance
from spade_lsp.catalog.manifest import Manifest
from spade_lsp.syntax.source import Source
from spade_lsp.workspace.discovery import BUNDLED, collections_in, manifests_in
from spade_lsp.workspace.disk import NotText, Stamp, read_source, stamp, why_unreadable


class ManifestFiles:
    """A file keeps its `BlockType` object for as long as it does not change."""

    def __init__(self) -> None:
        self.bundled = collections_in(BUNDLED)
        self.buffers: dict[Path, Source] = {}
        self._types: dict[tuple[Path, Provenance], tuple[Stamp | Source, BlockType]] = {}
        self._listings: dict[tuple[Path, Provenance], list[BlockType]] = {}

    @property
    def listed_collections(self) -> set[Path]:
        return {collection for collection, _ in self._listings}

    def listing(self, collection: Path, provenance: Provenance) -> list[BlockType]:
        if (collection, provenance) not in self._listings:
            unsaved = [path for path in self.buffers if path.parent == collection / "blocks"]
            types = (self._block_type(path, provenance) for path in dict.fromkeys(manifests_in(collection) + unsaved))
            self._listings[collection, provenance] = [each for each in types if each]
        return self._listings[collection, provenance]

    def refresh(self) -> None:
        self._listings.clear()

    def set_buffer(self, path: Path, source: Source | None) -> None:
        if source:
            self.buffers[path] = source
        else:
            self.buffers.pop(path, None)
        self._listings = {key: types for key, types in self._listings.items() if key[0] != path.parent.parent}

    def has_manifest_beside(self, path: Path) -> bool:
        return any(looks_like_manifest(each.source.text) for each in self._neighbours(path))

    def may_begin_collection(self, path: Path, text: str) -> bool:
        """Whether it is an all but empty file in a `blocks` folder that holds nothing more."""
        texts = [text, *(each.source.text for each in self._neighbours(path))]
        return path.parent.name == "blocks" and all(map(may_become_manifest, texts))

    def is_undecided(self, path: Path) -> bool:
        """Whether it is open as a collection's first manifest, and may still turn out to be another tool's file."""
        source = self.buffers.get(path)
        return (
            source is not None and self.may_begin_collection(path, source.text) and not self.has_manifest_beside(path)
        )

    def namesakes(self, block_type: BlockType) -> list[BlockType]:
        """Those with its id in its own collection, or in the one beside it that the id names.

        Further off, a project may well keep its own copy of a collection, and the nearest one counts.
        """
        path, name = Path(block_type.file), block_type.name
        candidates = self._neighbours(path)
        collection, prefix = path.parent.parent, name.partition(".")[0]
        if candidates and re.fullmatch(r"[\w-]+", prefix) and prefix.lower() != collection.name.lower():
            named = collection.parent / prefix
            # Of a folder that was renamed, only a tab may be left.
            if os.path.isdir(named) and os.path.isdir(collection):
                candidates = candidates + self.listing(named, "workspace")
        same_id = [each for each in candidates if each.is_named(name)]
        return [each for each in same_id if os.path.realpath(each.file) != os.path.realpath(path)]

    def _neighbours(self, path: Path) -> list[BlockType]:
        """The manifests in that file's folder, with its own."""
        return self.listing(path.parent.parent, "workspace") if path.parent.name == "blocks" else []

    def _block_type(self, path: Path, provenance: Provenance) -> BlockType | None:
        version = self.buffers.get(path) or stamp(path)
        if version is None:
            return None
        known = self._types.get((path, provenance))
        if known is None or known[0] != version:
            known = self._types[path, provenance] = version, self._load(path, provenance)
        return known[1]

    def _load(self, path: Path, provenance: Provenance) -> BlockType:
        try:
            source = self.buffers.get(path) or read_source(path)
        except (OSError, NotText) as error:
            return BlockType(Source("", str(path)), provenance, why_unreadable(error))
        return BlockType(source, provenance, find_bundled=self._bundled_manifest)

    def _bundled_manifest(self, name: str) -> Manifest | None:
        bundled = (each for collection in self.bundled for each in self.listing(collection, "bundled"))
        return next((each.manifest for each in bundled if each.is_named(name)), None)
