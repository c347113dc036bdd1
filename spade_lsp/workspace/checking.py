"""Analyses successive texts of one file against what is on disk around it."""

from collections.abc import Collection
from pathlib import Path

from spade_blocks.conventions.file_kinds import FileKind
from spade_lsp.analysis.analyzer import Analyzer, analyze_manifest
from spade_lsp.analysis.diagnostics import CheckedAnalysis
from spade_lsp.analysis.lockfile import Lockfile
from spade_lsp.analysis.model import Block
from spade_lsp.analysis.params import Overrides
from spade_lsp.analysis.reading import word_at
from spade_lsp.catalog.block_type import BlockType
from spade_lsp.snapshot.facts import Snapshot
from spade_lsp.syntax.source import Source
from spade_lsp.workspace.disk import Stamp, stamp
from spade_lsp.workspace.library import Library
from spade_lsp.workspace.lockfiles import load_lockfile, lockfile_path
from spade_lsp.workspace.manifest_files import ManifestFiles


class Checker:
    def __init__(self, path: Path | None, overrides: Overrides | None = None) -> None:
        self.path = path
        self._folder = path.parent if path else None
        self._lockfile_path = lockfile_path(path) if path else None
        self._analyzer = Analyzer(overrides)
        self._lockfile: tuple[Stamp | None, Lockfile] = None, Lockfile()

    def analyze(
        self,
        source: Source,
        kind: FileKind,
        library: Library,
        ignore: Collection[str] = (),
        snapshot: Snapshot | None = None,
    ) -> CheckedAnalysis:
        if kind == "manifest":
            return self._analyze_manifest(source, library.files, ignore)
        analysis = self._analyzer.analyze(
            source, library.catalog_for(self._folder), self._current_lockfile(), ignore, snapshot
        )
        if library.is_searching and analysis.has_unknown_types:
            # A type is not reported as unknown before the search for collections is complete.
            library.search_more(to_the_end=True)
            return self.analyze(source, kind, library, ignore, snapshot)
        return analysis

    def is_outdated(self, analysis: CheckedAnalysis, library: Library) -> bool:
        """Whether the manifests have changed in a way that can change its diagnostics."""
        if analysis.declares:
            return library.files.namesakes(analysis.declares) != analysis.declares.namesakes
        before, now = analysis.catalog, library.catalog_for(self._folder)
        if now is before:
            return False
        if any(block.name and now.find(block.name.text, _pinned(block)) is not block.type for block in analysis.blocks):
            return True
        # The advice on an unknown type names the nearest ones, and where they were looked for.
        return analysis.has_unknown_types and (list(now.visible), now.searched) != (
            list(before.visible),
            before.searched,
        )

    def update_catalog(self, analysis: CheckedAnalysis, library: Library) -> None:
        """For an analysis that is not outdated, so that completion and fixes offer the types as they now are."""
        if not analysis.declares:
            analysis.catalog = library.catalog_for(self._folder)

    def _analyze_manifest(self, source: Source, files: ManifestFiles, ignore: Collection[str]) -> CheckedAnalysis:
        from spade_lsp.workspace.entrypoints import entry_fault

        block_type = BlockType(source, "workspace")
        block_type.namesakes = files.namesakes(block_type)
        if self.path and files.is_undecided(self.path):
            # It gets completion, but no errors.
            return CheckedAnalysis(block_type.document, declares=block_type)
        return analyze_manifest(block_type, entry_fault(block_type), ignore)

    def _current_lockfile(self) -> Lockfile:
        if self.path and self._lockfile_path and (now := stamp(self._lockfile_path)) != self._lockfile[0]:
            self._lockfile = now, load_lockfile(self.path)
        return self._lockfile[1]


def _pinned(block: Block) -> str | None:
    version = word_at(block.fields, "version")
    return version.text if version else None
