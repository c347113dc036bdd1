"""What each invocation is given: items, broadcasts, gathered collections, and its indices. No I/O."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from spade_blocks.args.placeholders import ItemValues
from spade_blocks.conventions.yaml_text import yaml_text
from spade_runner.jobs import EMPTY_FOLDER, MapItem, Result, StoredFile
from spade_runner.plan import PlannedBlock, PlannedInput
from spade_runner.scheduling.scheduler import Indices, InvocationId

_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")


class InvocationInputs(NamedTuple):
    inputs: dict[str, list[StoredFile]]
    metadata_files: dict[str, str]
    keys: list[str]
    """Of the enclosing items."""
    gathered_keys: list[str]
    umask: int


class Dataflow:
    def __init__(self, blocks: Sequence[PlannedBlock]) -> None:
        self._blocks = {block.id: block for block in blocks}
        self._results: dict[InvocationId, Result] = {}
        self._expansions: dict[InvocationId, list[MapItem]] = {}
        self._labels: dict[InvocationId, list[str]] = {}
        self._partial: set[InvocationId] = set()
        self.partial_blocks: set[str] = set()
        self._blocks_with_gaps = {
            block.id for block in blocks if any(self._blocks[each].only_item is not None for each in block.context)
        }

    def record(self, invocation: InvocationId, result: Result) -> Sequence[int]:
        """Returns the indices of a map's items to run."""
        if self.supply(invocation) == "partial":
            self._partial.add(invocation)
            self.partial_blocks.add(invocation.block)
        self._results[invocation] = result
        if result.items:
            self._expansions[invocation] = result.expansion
            self._labels[invocation] = _labels(result.expansion)
        if (key := self._blocks[invocation.block].only_item) is None:
            return range(len(result.expansion))
        return [index for index, item in enumerate(result.expansion) if item.key == key]

    def record_gap(self, invocation: InvocationId) -> None:
        """It will give no result."""
        self._blocks_with_gaps.add(invocation.block)

    def is_partial(self, invocation: InvocationId) -> bool:
        return invocation in self._partial

    def is_whole(self, block: PlannedBlock) -> bool:
        """Whether a complete block has a result for every item, each made of all that it should be."""
        lacking = self._blocks_with_gaps | self.partial_blocks
        return block.id not in lacking and lacking.isdisjoint(block.context)

    def supply(self, invocation: InvocationId) -> Literal["whole", "partial", "missing"]:
        """How much a ready invocation has of what it depends on. Only a reduce can lack a part."""
        if not self._blocks_with_gaps:
            return "whole"
        block, indices = self._blocks[invocation.block], invocation.indices
        sources = [*block.depends_on, block.closes] if block.closes else block.depends_on
        depths = {source: len(self._blocks[source].context) for source in sources}
        needs = [InvocationId(source, indices[:depth]) for source, depth in depths.items() if depth <= len(indices)]
        if not all(need in self._results for need in needs):
            return "missing"
        if block.closes:
            gathered = self._gathered(block, indices)
            if len(gathered) < len(self._expansions[InvocationId(block.closes, indices)]):
                return "partial" if gathered else "missing"
            needs += [InvocationId(each, (*indices, at)) for each in self._gathered_sources(block) for at in gathered]
        return "whole" if self._partial.isdisjoint(needs) else "partial"

    def inputs_of(self, invocation: InvocationId) -> InvocationInputs:
        block, indices = self._blocks[invocation.block], invocation.indices
        gathered = self._gathered(block, indices) if block.closes else []
        inputs, ports, umask = {}, {}, 0
        for name, wire in block.inputs.items():
            kind, inputs[name], results = self._input(wire, block, indices, gathered)
            ports[name] = {"type": kind, "format": self._blocks[wire.block].outputs[wire.output].format or ""}
            for result in results:
                umask |= result.umask
        if block.context:  # The item's key and values may be private too.
            umask |= self._results[InvocationId(block.context[-1], indices[:-1])].umask
        metadata_files = {"invocation.yaml": self._describe(block, indices, ports)}
        items = self._expansions[InvocationId(block.closes, indices)] if block.closes else []
        if block.closes:
            metadata_files["reduction.yaml"] = _describe_reduction(self._blocks[block.closes], indices, items, gathered)
        gathered_keys = [items[index].key for index in gathered]
        return InvocationInputs(inputs, metadata_files, self.keys(invocation), gathered_keys, umask)

    def labels(self, invocation: InvocationId) -> tuple[str, ...]:
        """As `keys`, but no two items of an expansion share one."""
        indices, context = invocation.indices, self._blocks[invocation.block].context
        return tuple(self._labels[InvocationId(map_id, indices[:at])][indices[at]] for at, map_id in enumerate(context))

    def expanded_labels(self, invocation: InvocationId) -> list[str]:
        """Those of the items that a map has listed."""
        return self._labels.get(invocation, [])

    def keys(self, invocation: InvocationId) -> list[str]:
        block, indices = self._blocks[invocation.block], invocation.indices
        return [items[index].key for _, items, index in self._levels(block, indices)]

    def item(self, invocation: InvocationId) -> ItemValues:
        """That of the innermost map."""
        *_, (_, items, index) = self._levels(self._blocks[invocation.block], invocation.indices)
        return ItemValues(items[index].key, items[index].values)

    def results(self, block: PlannedBlock) -> Iterator[tuple[list[str], InvocationId, Result]]:
        """Those that a complete block has, in item order, each with its item's number at every level."""
        positions: list[tuple[list[str], Indices]] = [([], ())]
        for map_id in block.context:
            positions = [
                ([*numbers, number], (*indices, index))
                for numbers, indices in positions
                for index, number in enumerate(_numbers(len(self._expansions.get(InvocationId(map_id, indices), ()))))
            ]
        for numbers, indices in positions:
            if result := self._results.get(invocation := InvocationId(block.id, indices)):
                yield numbers, invocation, result

    def _gathered_sources(self, reduce: PlannedBlock) -> list[str]:
        return [source for source in reduce.depends_on if len(self._blocks[source].context) > len(reduce.context)]

    def _gathered(self, reduce: PlannedBlock, indices: Indices) -> list[int]:
        """The items that every input has, so that the numbers in two inputs stay in step."""
        sources = self._gathered_sources(reduce)
        items = range(len(self._expansions[InvocationId(reduce.closes or "", indices)]))
        return [at for at in items if all(InvocationId(source, (*indices, at)) in self._results for source in sources)]

    def _levels(self, block: PlannedBlock, indices: Indices) -> Iterator[tuple[PlannedBlock, list[MapItem], int]]:
        for depth, map_id in enumerate(block.context):
            yield self._blocks[map_id], self._expansions[InvocationId(map_id, indices[:depth])], indices[depth]

    def _describe(self, block: PlannedBlock, indices: Indices, ports: dict[str, dict[str, str]]) -> str:
        return yaml_text(
            {
                "block": {"id": block.name, "version": block.version},
                "invocation_id": _instance_id(block, indices),
                "inputs": ports,
                "map_context": [
                    {
                        "map_block": map_.name,
                        "map_id": _instance_id(map_, indices[:depth]),
                        **_entry(items[at], at),
                        "count": len(items),
                    }
                    for depth, (map_, items, at) in enumerate(self._levels(block, indices))
                ],
            }
        )

    def _input(
        self, wire: PlannedInput, block: PlannedBlock, indices: Indices, gathered: list[int]
    ) -> tuple[str, list[StoredFile], list[Result]]:
        """Its type, its files, and the results that they come from."""
        source = self._blocks[wire.block]
        kind = source.outputs[wire.output].type
        depth = len(source.context)
        if block.closes and depth > len(indices):
            results = [self._results[InvocationId(source.id, (*indices, index))] for index in gathered]
            items = [MapItem("", result.outputs[wire.output], kind == "directory") for result in results]
            return "collection", gather(items), results
        result = self._results[InvocationId(source.id, indices[:depth])]
        if wire.output not in result.items:
            return kind, result.outputs[wire.output], [result]
        if source.id == block.closes:
            return "collection", gather([result.items[wire.output][index] for index in gathered]), [result]
        item = result.items[wire.output][indices[depth]]
        return "directory" if item.is_directory else "file", item.files, [result]


def gather(items: list[MapItem]) -> list[StoredFile]:
    """Lays the items out as one numbered collection."""
    gathered = []
    for number, item in zip(_numbers(len(items)), items, strict=True):
        if item.is_directory:
            renamed = [file._replace(name=f"{number}/{file.name}") for file in item.files]
            gathered += renamed or [StoredFile(number, "", EMPTY_FOLDER, 0, 0)]
        elif stem := _shared_stem(item.files):
            gathered += [file._replace(name=number + file.name.removeprefix(stem)) for file in item.files]
        else:
            gathered += [file._replace(name=f"{number}_{file.name}") for file in item.files]
    return gathered


def _numbers(count: int) -> list[str]:
    width = max(3, len(str(count)))
    return [str(number).zfill(width) for number in range(1, count + 1)]


def _shared_stem(files: list[StoredFile]) -> str | None:
    """`a` for `a.shp`, `a.dbf` and `a.shp.xml`, and for `a.csv.gz` alone."""
    entries = {file.name.partition("/")[0] for file in files}
    stem, extension = posixpath.splitext(min(entries, key=lambda entry: (len(entry), entry), default=""))
    if extension.lower() in _COMPRESSIONS:
        stem = posixpath.splitext(stem)[0]
    return stem if all(entry == stem or entry.startswith(f"{stem}.") for entry in entries) else None


def _describe_reduction(closed: PlannedBlock, indices: Indices, items: list[MapItem], gathered: list[int]) -> str:
    entries = [{"ordinal": ordinal, **_entry(items[at], at)} for ordinal, at in enumerate(gathered, 1)]
    reduction = {"closes": closed.name, "map_id": _instance_id(closed, indices), "items": entries}
    return yaml_text(reduction | ({"partial": True} if len(gathered) < len(items) else {}))


def _instance_id(block: PlannedBlock, indices: Indices) -> str:
    return ".".join([block.uuid, *map(str, indices)])


def _labels(items: list[MapItem]) -> list[str]:
    """`a`, and `a #2` for the next item with that key."""
    seen: Counter[str] = Counter()
    labels = []
    for item in items:
        label = item.key
        while seen[label]:
            seen[item.key] += 1
            label = f"{item.key} #{seen[item.key]}"
        seen[label] = 1
        labels.append(label)
    return labels


def _entry(item: MapItem, index: int) -> dict[str, object]:
    return {"index": index, "key": item.key} | ({"values": dict(item.values)} if item.values else {})
