"""What each invocation is given: items, broadcasts, gathered collections, and its indices. No I/O."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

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


class Dataflow:
    def __init__(self, blocks: Sequence[PlannedBlock]) -> None:
        self._blocks = {block.id: block for block in blocks}
        self._results: dict[InvocationId, Result] = {}
        self._expansions: dict[InvocationId, list[MapItem]] = {}

    def record(self, invocation: InvocationId, result: Result) -> None:
        self._results[invocation] = result
        if result.items:
            self._expansions[invocation] = result.expansion

    def inputs_of(self, invocation: InvocationId) -> InvocationInputs:
        block, indices = self._blocks[invocation.block], invocation.indices
        inputs, ports = {}, {}
        for name, wire in block.inputs.items():
            kind, inputs[name] = self._input(wire, block, indices)
            ports[name] = {"type": kind, "format": self._blocks[wire.block].outputs[wire.output].format or ""}
        metadata_files = {"invocation.yaml": self._describe(block, indices, ports)}
        gathered = []
        if block.closes:
            gathered = self._expansions[InvocationId(block.closes, indices)]
            metadata_files["reduction.yaml"] = _describe_reduction(self._blocks[block.closes], gathered)
        return InvocationInputs(inputs, metadata_files, self.keys(invocation), [item.key for item in gathered])

    def keys(self, invocation: InvocationId) -> list[str]:
        block, indices = self._blocks[invocation.block], invocation.indices
        return [items[index].key for _, items, index in self._levels(block, indices)]

    def item(self, invocation: InvocationId) -> ItemValues:
        """That of the innermost map."""
        *_, (_, items, index) = self._levels(self._blocks[invocation.block], invocation.indices)
        return ItemValues(items[index].key, items[index].values)

    def results(self, block: PlannedBlock) -> Iterator[tuple[list[str], InvocationId, Result]]:
        """Those of a complete block in item order, each with its item's number at every level."""
        positions: list[tuple[list[str], Indices]] = [([], ())]
        for map_id in block.context:
            positions = [
                ([*numbers, number], (*indices, index))
                for numbers, indices in positions
                for index, number in enumerate(_numbers(len(self._expansions[InvocationId(map_id, indices)])))
            ]
        for numbers, indices in positions:
            invocation = InvocationId(block.id, indices)
            yield numbers, invocation, self._results[invocation]

    def _levels(self, block: PlannedBlock, indices: Indices) -> Iterator[tuple[PlannedBlock, list[MapItem], int]]:
        for depth, map_id in enumerate(block.context):
            yield self._blocks[map_id], self._expansions[InvocationId(map_id, indices[:depth])], indices[depth]

    def _describe(self, block: PlannedBlock, indices: Indices, ports: dict[str, dict[str, str]]) -> str:
        return yaml_text(
            {
                "block": {"id": block.name, "version": block.version},
                "invocation_id": ".".join([block.uuid, *map(str, indices)]),
                "inputs": ports,
                "map_context": [
                    {"map_block": map_.name, "map_id": map_.uuid, **_entry(items[at], at), "count": len(items)}
                    for map_, items, at in self._levels(block, indices)
                ],
            }
        )

    def _input(self, wire: PlannedInput, block: PlannedBlock, indices: Indices) -> tuple[str, list[StoredFile]]:
        source = self._blocks[wire.block]
        kind = source.outputs[wire.output].type
        depth = len(source.context)
        if block.closes and depth > len(indices):
            count = len(self._expansions[InvocationId(block.closes, indices)])
            results = (self._results[InvocationId(source.id, (*indices, index))] for index in range(count))
            return "collection", gather([MapItem("", r.outputs[wire.output], kind == "directory") for r in results])
        result = self._results[InvocationId(source.id, indices[:depth])]
        if wire.output not in result.items:
            return kind, result.outputs[wire.output]
        if source.id == block.closes:
            return "collection", gather(result.items[wire.output])
        item = result.items[wire.output][indices[depth]]
        return "directory" if item.is_directory else "file", item.files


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


def _describe_reduction(closed: PlannedBlock, items: list[MapItem]) -> str:
    entries = [{"ordinal": index + 1, **_entry(item, index)} for index, item in enumerate(items)]
    return yaml_text({"closes": closed.name, "map_id": closed.uuid, "items": entries})


def _entry(item: MapItem, index: int) -> dict[str, object]:
    return {"index": index, "key": item.key} | ({"values": dict(item.values)} if item.values else {})
