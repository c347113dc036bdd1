"""From text to analysis. What depends on one entry alone is kept until that entry changes."""

from collections.abc import Collection
from dataclasses import dataclass, field

from spade_lsp.analysis.diagnostics import CheckedAnalysis, Diagnostic
from spade_lsp.analysis.lockfile import Lockfile
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.analysis.nesting import nest
from spade_lsp.analysis.params import Overrides
from spade_lsp.analysis.reading import read_block
from spade_lsp.analysis.reporting import select
from spade_lsp.analysis.rules import (
    arguments,
    block_types,
    data,
    formats,
    identity,
    manifests,
    nesting,
    placeholders,
    portability,
    references,
    structure,
    syntax,
)
from spade_lsp.analysis.wiring import wire
from spade_lsp.catalog.block_type import BlockType
from spade_lsp.catalog.catalog import Catalog
from spade_lsp.catalog.manifest import Manifest
from spade_lsp.snapshot.facts import Snapshot
from spade_lsp.syntax.document import Document, Parser
from spade_lsp.syntax.nodes import AliasNode, CollectionNode, Node, fields_of, items_of, value_at
from spade_lsp.syntax.source import Source


@dataclass(slots=True)
class _CachedEntry:
    block: Block | None
    diagnostics: list[Diagnostic]
    sources: list[Manifest | None] | None = None
    """The manifests of the blocks that it referred to when it was last wired."""
    wiring_diagnostics: list[Diagnostic] = field(default_factory=list)


class Analyzer:
    """Analyses successive texts of one pipeline."""

    def __init__(self, overrides: Overrides | None = None) -> None:
        self._overrides = overrides or {}
        self._parser = Parser("blocks")
        self._entries: dict[Node, _CachedEntry] = {}
        self._alias_targets: dict[AliasNode, Node | None] = {}
        self._catalog: Catalog | None = None
        self._bindings: dict[str, str] = {}

    def analyze(
        self,
        source: Source,
        catalog: Catalog,
        lockfile: Lockfile | None = None,
        ignore: Collection[str] = (),
        snapshot: Snapshot | None = None,
    ) -> CheckedAnalysis:
        analysis = CheckedAnalysis(
            self._parser.parse(source),
            catalog,
            lockfile or Lockfile(),
            snapshot=snapshot or Snapshot(),
            overrides=self._overrides,
        )
        entries = self._read(analysis)
        analysis.blocks = [entry.block for entry in entries if entry.block]
        found = [*syntax.check(analysis.document), *structure.check_pipeline(analysis.document)]
        repeated = _index(analysis)
        unresolved = _connect(entries, analysis, repeated, found)
        nested = nest(analysis.blocks)
        analysis.order = nested.order
        found += identity.check(analysis, repeated, unresolved)
        found += nesting.check(analysis, nested)
        found += references.check_unused(analysis)
        found += formats.check(analysis)
        found += placeholders.check(analysis)
        found += portability.check_pipeline(analysis)
        found += data.check(analysis, found)
        analysis.diagnostics = select(found, source, ignore)
        return analysis

    def _read(self, analysis: Analysis) -> list[_CachedEntry]:
        catalog, bindings = analysis.catalog, analysis.lockfile.bindings
        retargeted = self._follow_aliases(analysis.document)
        if retargeted or catalog is not self._catalog or bindings != self._bindings:
            self._entries, self._catalog, self._bindings = {}, catalog, bindings
        known = self._entries
        nodes = items_of(value_at(fields_of(analysis.document.root), "blocks"))
        self._entries = {node: known.get(node) or _read_entry(node, catalog, bindings) for node in nodes}
        return list(self._entries.values())

    def _follow_aliases(self, document: Document) -> bool:
        """Whether an unedited alias now names something else, which can change any entry."""
        before = self._alias_targets
        self._alias_targets = {
            link: link.target for segment in document.segments for link in segment.links if isinstance(link, AliasNode)
        }
        return any(before.get(alias, target) is not target for alias, target in self._alias_targets.items())


def analyze_manifest(
    block_type: BlockType, entry_fault: str | None = None, ignore: Collection[str] = ()
) -> CheckedAnalysis:
    """`entry_fault` says why the block could not start."""
    analysis = CheckedAnalysis(block_type.document, declares=block_type)
    analysis.diagnostics = select(list(manifests.check(block_type, entry_fault)), block_type.source, ignore)
    return analysis


def _read_entry(node: Node, catalog: Catalog, bindings: dict[str, str]) -> _CachedEntry:
    block = read_block(node, catalog, bindings)
    if isinstance(node, CollectionNode) and node.is_truncated:
        return _CachedEntry(block, [])
    if block is None:
        return _CachedEntry(None, list(structure.check_stray_entry(node)))
    found = [
        *structure.check_block(block),
        *identity.check_spelling(block),
        *block_types.check(block, catalog),
        *arguments.check(block),
        *portability.check_block(block),
    ]
    return _CachedEntry(block, found)


def _index(analysis: Analysis) -> list[Block]:
    """Returns the blocks whose id an earlier one has."""
    by_key = analysis.by_key
    return [block for block in analysis.blocks if by_key.setdefault(block.key, block) is not block]


def _connect(
    entries: list[_CachedEntry], analysis: Analysis, repeated: list[Block], found: list[Diagnostic]
) -> list[Block]:
    """Wires the blocks whose sources changed. Returns those with an unresolved reference."""
    unique = analysis.by_key.copy()
    for duplicate in repeated:
        unique.pop(duplicate.key, None)
    unresolved: list[Block] = []
    for entry in entries:
        if block := entry.block:
            sources = []
            for reference in block.references:
                source = reference.source = unique.get(reference.key)
                sources.append(source.manifest if source else None)
                if source is None and block not in unresolved[-1:]:
                    unresolved.append(block)
            if sources != entry.sources:
                entry.sources = sources
                block.wiring = wire(block)
                entry.wiring_diagnostics = [] if block.mapping.is_truncated else list(references.check(block))
            found += entry.wiring_diagnostics
        found += entry.diagnostics
    return unresolved
