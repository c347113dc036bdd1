"""The maps, and the one reduce that needs no Polars."""

import json
import math
import shutil
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from spade_blocks.args.json_values import JsonNode
from spade_blocks.args.placeholders import ItemValues, as_text
from spade_blocks.conventions import ITEMS_PER_EXPANSION
from spade_blocks.conventions.sidecars import sidecars_among
from spade_blocks.conventions.yaml_text import yaml_text
from spade_blocks.findings import ArgLocation, BlockError, Finding
from spade_blocks.wording import listed, quoted
from spade_blocks.working_folder import WorkingFolder


def map_files(folder: WorkingFolder) -> None:
    files = folder.files("source")
    folder.warn(*sidecar_warnings(files))
    write_expansion(folder, ((f"./inputs/source/{file.name}", ItemValues(file.stem, {})) for file in files))


def sidecar_warnings(files: Sequence[Path]) -> Iterator[Finding]:
    if sidecars := sidecars_among(files):
        message = (
            f"sidecars became items of their own: {listed(file.name for file in sidecars)}; "
            "leave them out with a pattern such as *.tif, or zip each with its file"
        )
        yield Finding("separated-sidecars", message)


def map_list(folder: WorkingFolder, values: list[JsonNode]) -> None:
    check_list(values)
    _expand_values(folder, [node.value for node in values])


def check_list(values: list[JsonNode]) -> None:
    for position, (value, source) in enumerate(values, 1):
        if not (isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value))):
            expected = "text, a finite number, a boolean or null"
            message = f"entry {position} of `values` must be {expected}, not {quoted(value)}"
            raise BlockError("invalid-json", message, source.location)


def map_range(folder: WorkingFolder, start: Decimal, end: Decimal, step: Decimal) -> None:
    check_range(start, end, step)
    _expand_values(folder, list(range_values(start, end, step)))


def range_values(start: Decimal, end: Decimal, step: Decimal) -> Iterator[float]:
    first, last, distance = map(Fraction, (start, end, step))
    number = int if first.denominator == last.denominator == distance.denominator == 1 else float
    return (number(first + index * distance) for index in range(math.ceil((last - first) / distance)))


def check_range(start: Decimal, end: Decimal, step: Decimal) -> None:
    first, last, distance = map(Fraction, (start, end, step))
    if distance == 0:
        raise BlockError("invalid-arg", "`step` must not be 0", ArgLocation("step"))
    if first == last:
        message = "`start` equals `end`, which is left out, so the range is empty"
        raise BlockError("invalid-arg", message, ArgLocation("end"))
    if (count := math.ceil((last - first) / distance)) <= 0:
        message = f"a `step` of {step} leads away from `end`; change its sign"
        raise BlockError("invalid-arg", message, ArgLocation("step"))
    if count > ITEMS_PER_EXPANSION:
        message = f"the range has more than {ITEMS_PER_EXPANSION:,} items; take a larger `step`"
        raise BlockError("invalid-arg", message, ArgLocation("step"))


def value_item(value: object) -> ItemValues:
    """An item of a list or a range."""
    return ItemValues(as_text(value), {"value": value})


def reduce_collection(folder: WorkingFolder) -> None:
    result = folder.output("result")
    for file in folder.files("items"):
        shutil.copyfile(file, result / file.name)


def _expand_values(folder: WorkingFolder, values: Sequence[object]) -> None:
    items = []
    for index, value in enumerate(values):
        path = item_path(folder, index, len(values), ".json")
        (folder.path / path).write_text(item_json(value), encoding="utf-8")
        items.append((path, value_item(value)))
    write_expansion(folder, items)


def item_json(value: object) -> str:
    return f'{{"value":{json.dumps(value, ensure_ascii=False)}}}'


def item_path(folder: WorkingFolder, index: int, count: int, extension: str) -> str:
    """Where to write an item, from the working folder."""
    if index == 0:
        (folder.output("manifest") / "items").mkdir(exist_ok=True)
    return f"outputs/manifest/items/{index:0{max(2, len(str(count)))}}{extension}"


def write_expansion(folder: WorkingFolder, items: Iterable[tuple[str, ItemValues]]) -> None:
    """Takes the path of each item, from the working folder."""
    entries = [{"path": path, "key": key} | ({"values": values} if values else {}) for path, (key, values) in items]
    (folder.output("manifest") / "expansion.yaml").write_bytes(yaml_text({"items": entries}).encode())
