"""Spade's own pipelines that use only bundled blocks, run for real and held against the standard library."""

import csv
import hashlib
import json
import statistics
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
import yaml

from spade_blocks.registry import BLOCKS

UPSTREAM = Path(__file__).resolve().parents[3] / "shared" / "upstream"
DATA = UPSTREAM / "data"


def runnable():
    blocks = {path: yaml.safe_load(path.read_bytes())["blocks"] for path in sorted(UPSTREAM.glob("pipelines/*.yaml"))}
    return [path for path in blocks if all(block["name"] in BLOCKS for block in blocks[path])]


def test_twelve_pipelines_need_only_bundled_blocks():
    assert len(runnable()) == 12


@pytest.mark.parametrize("source", runnable(), ids=lambda path: path.stem)
def test_the_result_equals_an_independent_computation(source, tmp_path):
    text = source.read_text().replace("DATA_DIR", str(DATA)).replace("OUT_DIR", str(tmp_path / "written"))
    (pipeline := tmp_path / source.name).write_text(text)
    command = [sys.executable, "-m", "spade_lsp", "run", pipeline, "--out", tmp_path / "out"]
    process = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert process.returncode == 0, process.stdout + process.stderr

    # Each of these pipelines is a chain, in file order.
    blocks = yaml.safe_load(text)["blocks"]
    expected = None
    for block in blocks:
        expected = evaluate(block["name"], block["args"], expected)
    files = sorted(path for path in (tmp_path / "out" / blocks[-1]["id"]).rglob("*") if path.is_file())
    check(blocks[-1], files, expected)


def evaluate(name, args, value):
    """A file is its path, a table a list of rows, and a collection or fan-out a tuple."""
    match name.partition(".")[2]:
        case "read":
            return Path(args["uri"])
        case "read_collection":
            return tuple(sorted(Path(args["uri"]).parent.glob(Path(args["uri"]).name)))
        case "list":
            return sorted(path for path in Path(args["uri"]).iterdir() if path.is_file())
        case "map_range":
            return tuple({"value": number} for number in range(args["start"], args["end"], args["step"]))
        case "map_files" | "reduce_collection" | "parquet_to_csv" | "write":
            return value
        case "csv_to_parquet":
            return tuple(map(read_csv, value)) if isinstance(value, tuple) else read_csv(value)
        case "filter_rows":
            column, literal = map(str.strip, args["expression"].split("="))
            return [row for row in value if row[column] == literal.strip("'")]
        case "select_columns":
            return [{column: row[column] for column in args["columns"].split(",")} for row in value]
        case "aggregate" | "group_by":
            keys = [key for key in args.get("group_columns", args.get("group_by")).split(",") if key]
            return summarise(value, keys, json.loads(args["aggregations"]))
        case "reduce_stack":
            return [row for table in value for row in table]
        case "reduce_join":
            rows, key = value[0], args["on"]
            for table in value[1:]:
                rows = [row | other for row in rows for other in table if row[key] == other[key]]
            return rows
    pytest.fail(f"no independent computation for {name}")


def check(block, files, expected):
    match block["name"]:
        case "data.read":
            assert [(file.name, file.read_bytes()) for file in files] == [(expected.name, expected.read_bytes())]
        case "data.write":
            uri, content = block["args"]["uri"], expected.read_bytes()
            assert Path(uri).read_bytes() == content
            receipt = {"uri": uri, "bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}
            assert [json.loads(file.read_bytes()) for file in files] == [receipt]
        case "data.list":
            listed = [(entry["key"], entry["size"]) for entry in json.loads(files[0].read_bytes())]
            assert listed == [(str(path).lstrip("/"), path.stat().st_size) for path in expected]
        case "base.reduce_collection":
            assert tuple(json.loads(file.read_bytes()) for file in files) == expected
        case _:
            [file] = files
            rows = read_csv(file) if file.suffix == ".csv" else pl.read_parquet(file).to_dicts()
            assert expected
            assert list(map(columns_and_types, rows)) == list(map(columns_and_types, expected))
            assert rows == [pytest.approx(row) for row in expected]


def columns_and_types(row):
    return [(column, type(value)) for column, value in row.items()]


def read_csv(path):
    header, *rows = csv.reader(path.read_text().splitlines())
    columns = map(typed, zip(*rows, strict=True))
    return [dict(zip(header, row, strict=True)) for row in zip(*columns, strict=True)]


def typed(texts):
    for kind in (int, float):
        try:
            return [kind(text) for text in texts]
        except ValueError:
            continue
    return texts


def summarise(rows, keys, aggregations):
    functions = {"mean": statistics.fmean, "sum": sum, "count": len}
    groups = {}
    for row in rows:
        groups.setdefault(tuple(row[key] for key in keys), []).append(row)
    return [
        dict(zip(keys, group, strict=True))
        | {
            f"{each['column']}_{each['function']}": functions[each["function"]](
                [row[each["column"]] for row in members]
            )
            for each in aggregations
        }
        for group, members in sorted(groups.items())
    ]
