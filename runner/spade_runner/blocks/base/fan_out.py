"""The maps, and the one reduce that needs no Polars."""

import json
import math
import shutil
from collections.abc import Iterable, Sequence
from fractions import Fraction

from spade_runner.blocks.call import Call
from spade_runner.blocks.errors import BlockError, listed, quoted, warn
from spade_runner.limits import ITEMS_PER_EXPANSION
from spade_runner.sidecars import sidecars_among
from spade_runner.yaml_text import yaml_text


def map_files(call: Call) -> None:
    files = call.files("source")
    if sidecars := sidecars_among(files):
        warn(
            f"sidecars became items of their own: {listed(file.name for file in sidecars)}; "
            "leave them out with a pattern such as *.tif, or zip each with its file"
        )
    _write_expansion(call, ((f"./inputs/source/{file.name}", file.stem) for file in files))


def map_list(call: Call) -> None:
    values = call.args.json_list("values")
    for position, value in enumerate(values, 1):
        if not (isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value))):
            raise BlockError(
                f"entry {position} of `values` must be text, a finite number, a boolean or null, not {quoted(value)}"
            )
    _expand_values(call, values)


def map_range(call: Call) -> None:
    bounds = call.args.number("start"), call.args.number("end"), call.args.number("step", 1)
    start, end, step = map(Fraction, bounds)
    if step == 0:
        raise BlockError("`step` must not be 0")
    if start == end:
        raise BlockError("`start` equals `end`, which is left out, so the range is empty")
    if (count := math.ceil((end - start) / step)) <= 0:
        raise BlockError(f"a `step` of {bounds[2]} leads away from `end`; change its sign")
    if count > ITEMS_PER_EXPANSION:
        raise BlockError(f"the range has more than {ITEMS_PER_EXPANSION:,} items; take a larger `step`")
    number = int if start.denominator == end.denominator == step.denominator == 1 else float
    _expand_values(call, [number(start + index * step) for index in range(count)])


def reduce_collection(call: Call) -> None:
    result = call.output("result")
    for file in call.files("items"):
        shutil.copyfile(file, result / file.name)


def _expand_values(call: Call, values: Sequence[object]) -> None:
    folder = call.output("manifest") / "items"
    folder.mkdir(exist_ok=True)
    width = max(2, len(str(len(values))))
    items = []
    for index, value in enumerate(values):
        name, spelling = f"{index:0{width}}.json", json.dumps(value, ensure_ascii=False)
        (folder / name).write_text(f'{{"value":{spelling}}}', encoding="utf-8")
        items.append((f"outputs/manifest/items/{name}", value if isinstance(value, str) else spelling))
    _write_expansion(call, items)


def _write_expansion(call: Call, items: Iterable[tuple[str, str]]) -> None:
    expansion = {"items": [{"path": path, "key": key} for path, key in items]}
    (call.output("manifest") / "expansion.yaml").write_text(yaml_text(expansion), encoding="utf-8")
