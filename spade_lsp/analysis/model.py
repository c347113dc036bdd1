"""A pipeline as Spade understands it. Unedited blocks are reused, so an analysis is valid until the next one."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from spade_blocks.args.placeholders import Placeholder
from spade_lsp.analysis import ids
from spade_lsp.analysis.lockfile import Lockfile
from spade_lsp.analysis.params import Overrides, read_params
from spade_lsp.catalog.block_type import BlockType
from spade_lsp.catalog.catalog import Catalog
from spade_lsp.catalog.manifest import BlockKind, Manifest
from spade_lsp.snapshot.facts import BlockFacts, Snapshot
from spade_lsp.syntax.document import Document
from spade_lsp.syntax.editing import YamlEditor
from spade_lsp.syntax.nodes import MappingNode, Node, Pair, ScalarNode, Span, to_data

MAX_NESTING = 4


class Word(NamedTuple):
    text: str
    node: Node
    """As written, so it may be an alias."""


@dataclass(slots=True, eq=False)
class Reference:
    item: Node
    target: Word
    key: str
    is_bare: bool
    output: Word | None = None
    input: Word | None = None
    """What `as` names."""
    source: "Block | None" = None


class Wire(NamedTuple):
    input: str
    reference: Reference
    output: str
    reason: Literal["named", "only-fit", "first-fit"]
    alternatives: tuple[str, ...] = ()
    """The other inputs that a first fit passed over."""


class WiringProblem(NamedTuple):
    """Why a reference did not get the wire that it asks for."""

    kind: Literal["unknown-input", "type-mismatch", "no-fit", "unused", "replaced", "many-inputs", "many-outputs"]
    reference: Reference
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    replaced_by: Reference | None = None
    """The later reference that took its input."""


@dataclass(slots=True)
class Wiring:
    wires: dict[str, Wire] = field(default_factory=dict)
    problems: list[WiringProblem] = field(default_factory=list)
    uncertain_inputs: set[str] = field(default_factory=set)
    """Inputs that a faulty reference may be meant for."""

    def of(self, reference: Reference) -> list[Wire]:
        return [wire for wire in self.wires.values() if wire.reference is reference]


class PlaceholderUse(NamedTuple):
    arg: str
    node: ScalarNode
    """The arg's value or, in a list or a mapping, a part of it."""
    placeholder: Placeholder


Context = tuple["Block", ...]
"""The enclosing maps, outermost first."""


@dataclass(slots=True, eq=False)
class Block:
    entry: Node
    mapping: MappingNode
    fields: dict[str, Pair]
    id: Word | None
    key: str
    name: Word | None
    type: BlockType | None
    manifest: Manifest | None
    kind: BlockKind
    args: dict[str, Pair]
    references: list[Reference]
    has_unread_references: bool
    aliased_codes: list[Word]
    """Short codes that reach it by alias or merge."""
    placeholders: list[PlaceholderUse]

    wiring: Wiring = field(default_factory=Wiring)
    context: Context | None = None
    """None when a fault upstream leaves it unknown."""
    downstream_context: Context | None = None
    """The context of the blocks that depend on it. For a map, that includes the map itself."""
    closes: "Block | None" = None
    own_fingerprint: int | None = None
    """Of the entry and its manifest, once someone has asked."""

    @property
    def label(self) -> str:
        return self.id.text if self.id else ""

    @property
    def type_name(self) -> str:
        return self.name.text if self.name else ""

    @property
    def head(self) -> Span:
        """Where a diagnostic about the whole block goes: its id, or else its name or first key."""
        if self.entry is not self.mapping:
            return self.entry
        word = self.id or self.name
        if word and self.mapping.touches(word.node.start):
            return word.node
        return self.mapping.pairs[0].key if self.mapping.pairs else self.mapping

    @property
    def words(self) -> list[Word]:
        """Every id written in it: its own, and those that it refers to."""
        return [*([self.id] if self.id else []), *(reference.target for reference in self.references)]

    @property
    def uses_item(self) -> bool:
        return any(use.placeholder.scope == "item" for use in self.placeholders)

    def joins_map_by(self, reference: Reference) -> bool:
        """Whether the reference is there to give the block the item that its args use, or to nest a list in a map."""
        is_list = self.kind == "map" and self.manifest is not None and not self.manifest.wired_inputs
        if not (self.context and (self.uses_item or is_list)):
            return False
        inside = [each for each in self.references if not self.is_broadcast(each)]
        return reference.source in self.context or inside == [reference]

    def is_broadcast(self, reference: Reference) -> bool:
        """Whether many items share the one result that the reference brings."""
        downstream_context = reference.source.downstream_context if reference.source else None
        if downstream_context is None or self.context is None:
            return False
        return len(downstream_context) < len(self.context)


@dataclass(eq=False)
class Analysis:
    document: Document
    catalog: Catalog = field(default_factory=Catalog)
    lockfile: Lockfile = field(default_factory=Lockfile)
    blocks: list[Block] = field(default_factory=list)
    order: list[Block] = field(default_factory=list)
    """Each block after those that it depends on, cycles aside."""
    by_key: dict[str, Block] = field(default_factory=dict)
    declares: BlockType | None = None
    """Set when the file is a manifest and not a pipeline."""
    snapshot: Snapshot = field(default_factory=Snapshot)
    overrides: Overrides = field(default_factory=dict)

    @cached_property
    def params(self) -> dict[str, Any] | None:
        """With the overrides. None if the pipeline has no `params`."""
        return read_params(self.document, self.overrides)

    @cached_property
    def editor(self) -> YamlEditor:
        return YamlEditor(self.document)

    @property
    def has_unknown_types(self) -> bool:
        return any(block.name and not block.type for block in self.blocks)

    @cached_property
    def fingerprints(self) -> dict[Block, int]:
        """Each covers what a block says, but not its comments or layout, and all that is upstream of it."""
        fingerprints: dict[Block, int] = {}
        for block in self.order:
            if block.own_fingerprint is None:
                manifest = (block.type.source.path, block.type.source.text) if block.type else None
                own = repr(to_data(block.mapping, typed=False)), block.mapping.is_truncated
                block.own_fingerprint = hash((own, manifest))
            upstream = [fingerprints.get(each.source) if each.source else None for each in block.references]
            params = self._params_used_by(block) if block.placeholders else ""
            fingerprints[block] = hash((block.own_fingerprint, params, *upstream))
        return fingerprints

    def _params_used_by(self, block: Block) -> str:
        names = {use.placeholder.name for use in block.placeholders if use.placeholder.scope == "params"}
        return "" if self.params is None else repr([each for each in self.params.items() if each[0] in names])

    def facts_of(self, block: Block) -> BlockFacts | None:
        """None until the data worker has seen the block, and all before it, as they now are."""
        facts = self.snapshot.blocks.get(block.label)
        return facts if facts and facts.fingerprint == self.fingerprints.get(block) else None

    def key_of(self, text: str) -> str:
        return ids.key_of(text, self.lockfile.bindings)

    def find(self, text: str) -> Block | None:
        return self.by_key.get(self.key_of(text))

    @cached_property
    def taken_ids(self) -> set[str]:
        """In lower case, since a new id must differ by more than that."""
        return {word.text.lower() for block in self.blocks for word in block.words}

    @cached_property
    def mentions(self) -> dict[str, list[tuple[Block, Reference]]]:
        """The references to each key."""
        mentions: dict[str, list[tuple[Block, Reference]]] = {}
        for block in self.blocks:
            for reference in block.references:
                mentions.setdefault(reference.key, []).append((block, reference))
        return mentions

    def blocks_between(self, start: int, end: int) -> list[Block]:
        first = bisect_left(self.blocks, start, key=lambda block: block.entry.end)
        return self.blocks[first : bisect_right(self.blocks, end, key=lambda block: block.entry.start)]

    def usable_sources(self, key: str, offset: int) -> list[Block]:
        """What the block with that key can refer to without making a cycle, the nearest above `offset` first."""
        downstream = {key}
        pending = [key]
        while pending:
            for dependant, _ in self.mentions.get(pending.pop(), ()):
                if dependant.key not in downstream:
                    downstream.add(dependant.key)
                    pending.append(dependant.key)
        others = [other for other in self.by_key.values() if other.id and other.key not in downstream]
        above = [other for other in others if other.entry.start < offset]
        return [*reversed(above), *others[len(above) :]]
