"""The same chain of table steps, as a pipeline and as a SQLMesh project."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from benchmarks.editor.documents import File
from benchmarks.editor.tables import TREE_COLUMNS


class Draft(NamedTuple):
    """What an edit may change. The chain is valid while the two names agree."""

    made: str
    """The column that the first step adds."""
    used: str
    """The column that the middle step filters on, and that no other step names."""
    number: int
    """Goes into the middle step's threshold."""


class _Step(NamedTuple):
    kind: Literal["filter", "mutate", "keep", "drop"]
    text: str
    """An expression, or a list of columns."""
    adds: str = ""


_STEPS = (
    _Step("mutate", "height * diameter * diameter * 0.00004", "{made}"),
    _Step("filter", "status <> 'cut'"),
    _Step("mutate", "diameter * diameter * 0.00007854", "basal_area"),
    _Step("filter", "height > 1.5"),
    _Step("drop", "status"),
    _Step("mutate", "height / diameter", "slenderness"),
    _Step("filter", "age >= 3"),
    _Step("mutate", "height / age", "growth"),
    _Step("filter", "slenderness < 10.0"),
    _Step("drop", "tree"),
    _Step("filter", "{used} > 0.001{number}"),
    _Step("mutate", "basal_area * height * 250.0", "biomass"),
    _Step("filter", "species <> 'fir' OR age > 20"),
    _Step("keep", "plot,species,region,age,height,growth,biomass"),
    _Step("mutate", "biomass * 0.47", "carbon"),
    _Step("filter", "growth < 5.0"),
    _Step("mutate", "carbon / age", "uptake"),
    _Step("filter", "region <> 'west' OR height > 3.0"),
    _Step("mutate", "uptake * 3.67", "dioxide"),
    _Step("keep", "plot,species,region,carbon,dioxide"),
)
STEPS = len(_STEPS)
MIDDLE = STEPS // 2

_SQLMESH_CONFIG = {
    "gateways": {"local": {"connection": {"type": "duckdb"}}},
    "default_gateway": "local",
    "model_defaults": {"dialect": "duckdb"},
    "linter": {"enabled": True, "rules": ["ambiguousorinvalidcolumn"]},
    "disable_anonymized_analytics": True,
}


def pipeline(source: Path, draft: Draft) -> File:
    blocks: list[tuple[str, Mapping[str, object]]] = [
        ("data.read", {"uri": str(source), "format": "CSV"}),
        ("base.csv_to_parquet", {"delimiter": ",", "has_header": True}),
        *map(_block, _steps(draft)),
    ]
    lines = ["name: benchmark", 'version: "1.0"', "blocks:"]
    for at, (name, args) in enumerate(blocks):
        inputs = json.dumps([f"@b{at - 1}"] if at else [])
        lines += [f'  - id: "@b{at}"', f"    name: {name}", f"    inputs: {inputs}", "    args:"]
        lines += [f"      {arg}: {json.dumps(value)}" for arg, value in args.items()]
    return File("pipeline.spade.yaml", "yaml", lines)


def middle_model(draft: Draft) -> File:
    return _models(draft)[MIDDLE]


def write_project(folder: Path, draft: Draft) -> None:
    """The source's columns are declared, so SQLMesh is spared reading any data."""
    for model in _models(draft):
        model.write(folder)
    (folder / "config.yaml").write_text(json.dumps(_SQLMESH_CONFIG))
    (folder / "external_models.yaml").write_text(json.dumps([{"name": "raw.trees", "columns": TREE_COLUMNS}]))


def _steps(draft: Draft) -> list[_Step]:
    names = draft._asdict()
    return [_Step(kind, text.format_map(names), adds.format_map(names)) for kind, text, adds in _STEPS]


def _block(step: _Step) -> tuple[str, dict[str, str]]:
    if step.kind == "filter":
        return "base.filter_rows", {"expression": step.text}
    if step.kind == "mutate":
        return "base.mutate", {"expressions": json.dumps([{"name": step.adds, "expr": step.text}])}
    return "base.select_columns", {"columns": step.text, "mode": step.kind}


def _models(draft: Draft) -> list[File]:
    models = []
    columns, source = list(TREE_COLUMNS), "raw.trees"
    for at, (kind, text, adds) in enumerate(_steps(draft)):
        if kind in ("keep", "drop"):
            columns = [column for column in columns if (column in text.split(",")) == (kind == "keep")]
        selected = [*columns, f"{text} AS {adds}"] if adds else columns
        name = f"chain.step{at}"
        lines = [f"MODEL (name {name}, kind VIEW);", f"SELECT {', '.join(selected)}", f"FROM {source}"]
        models.append(File(f"models/step{at}.sql", "sql", [*lines, f"WHERE {text}"] if kind == "filter" else lines))
        columns, source = [*columns, adds] if adds else columns, name
    return models
