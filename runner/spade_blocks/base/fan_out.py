"""The maps, and the one reduce that needs no Polars."""

import json
import math
import shutil
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from spade_blocks.args.json_values import JsonNode
from spade_blocks.conventions import ITEMS_PER_EXPANSION
from spade_blocks.conventions.sidecars import sidecars_among
from spade_blocks.conventions.yaml_text import yaml_text
from spade_blocks.findings import ArgLocation, BlockError, Finding
from spade_blocks.wording import listed, quoted
from spade_blocks.working_folder import WorkingFolder


def map_files(folder: WorkingFolder) -> None:
    files = folder.files("source")
    folder.warn(*sidecar_warnings(files))
    _write_expansion(folder, ((f"./inputs/source/{file.name}", file.stem) for file in files))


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


def item_key(value: object) -> str:
    return str(value) if isinstance(value, str) else json.dumps(value)


def reduce_collection(folder: WorkingFolder) -> None:
    result = folder.output("result")
    for file in folder.files("items"):
        shutil.copyfile(file, result / file.name)


def _expand_values(folder: WorkingFolder, values: Sequence[object]) -> None:
    item_folder = folder.output("manifest") / "items"
    item_folder.mkdir(exist_ok=True)
    width = max(2, len(str(len(values))))
    items = []
    for index, value in enumerate(values):
        name, spelling = f"{index:0{width}}.json", json.dumps(value, ensure_ascii=False)
        (item_folder / name).write_text(f'{{"value":{spelling}}}', encoding="utf-8")
        items.append((f"outputs/manifest/items/{name}", item_key(value)))
    _write_expansion(folder, items)


def _write_expansion(folder: WorkingFolder, items: Iterable[tuple[str, str]]) -> None:
    expansion = {"items": [{"path": path, "key": key} for path, key in items]}
    (folder.output("manifest") / "expansion.yaml").write_text(yaml_text(expansion), encoding="utf-8")
