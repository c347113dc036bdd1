import json
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
import yaml

import spade_blocks
from spade_blocks.registry import BLOCKS
from spade_blocks.tables.preview import preview_table
from tests.blocks.harness import numbered

MANIFESTS = {
    (manifest := yaml.safe_load(path.read_bytes()))["id"]: manifest
    for path in Path(spade_blocks.__file__).parent.glob("*/blocks/*.yaml")
}
TABLE = "k,n,v\n1,a,2\n"
SUM = '[{"column": "v", "function": "sum"}]'
REQUIRED = {
    "aggregations": SUM,
    "by": "k",
    "columns": "k",
    "end": 2,
    "expression": "k = 1",
    "expressions": '[{"name": "w", "expr": "v"}]',
    "group_columns": "k",
    "id_columns": "k",
    "on": "k",
    "start": 0,
    "uri": "a.csv",
    "values": "[1]",
}


def test_every_block_has_a_manifest():
    assert MANIFESTS.keys() == BLOCKS.keys()
    assert len(BLOCKS) == 25


@pytest.mark.parametrize("name", sorted(MANIFESTS))
def test_a_block_does_what_its_manifest_says(run, tmp_path, name):
    manifest = MANIFESTS[name]
    ports = manifest["inputs"]
    assert all(port["description"] for port in [manifest, *ports.values(), *manifest["outputs"].values()])
    assert (manifest["kind"] == "map") == ("manifest" in manifest["outputs"])
    assert (manifest["kind"] == "reduce") == (".reduce_" in name)
    (tmp_path / "a.csv").write_text(TABLE)
    wired = {"file": TABLE, "collection": numbered(TABLE, TABLE)}
    inputs = {key: wired[port["type"]] for key, port in ports.items() if port["type"] in wired}
    required = {
        key: REQUIRED[key]
        for key, port in ports.items()
        if key not in inputs and not port.keys() & {"default", "optional"}
    }
    given = required | {
        "base.pivot": {"names_from": "n", "values_from": "v"},
        "data.write_collection": {"uri": "out"},
        "table.expect": {"unique": "k"},
    }.get(name, {})
    defaults = {key: port["default"] for key, port in ports.items() if "default" in port}

    def outputs(outcome):
        return {file: file_bytes for port in manifest["outputs"] for file, file_bytes in _tree(outcome.output(port))}

    assert outputs(run(name, inputs, **given)) == outputs(run(name, inputs, **defaults | given)) != {}
    for key in required:
        assert f"`{key}` is required" in run(name, inputs, **given | {key: None}).error
    for key, port in ports.items():
        for choice in port.get("choices", []):
            assert run(name, inputs, **given | {key: choice}).status == 0


def _tree(folder):
    return [(file.name, file.read_bytes()) for file in folder.rglob("*") if file.is_file()]


def test_an_unknown_block_exits_with_2(run):
    assert run("base.nope").status == 2


def test_blocks_without_tables_do_not_load_polars(run, tmp_path):
    (tmp_path / "a.csv").write_text(TABLE)
    calls = [
        ("data.read", run.stage({}, {"uri": "a.csv"})),
        ("data.write", run.stage({"file": TABLE}, {"uri": "b.csv"})),
        ("base.map_files", run.stage({"source": TABLE}, {})),
        ("base.reduce_collection", run.stage({"items": TABLE}, {})),
    ]
    script = """
import json, pathlib, sys
from spade_blocks.running import run_block
calls = json.loads(sys.argv[1])
statuses = [run_block(name, pathlib.Path(folder), pathlib.Path.cwd()).exit_status for name, folder in calls]
print(statuses, [name for name in ("polars", "fsspec") if name in sys.modules])
"""
    command = [sys.executable, "-c", script, json.dumps(calls, default=str)]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "[0, 0, 0, 0] []\n"


@pytest.mark.parametrize(("value", "columns"), [("no", 1), ("False", 1), (0, 1), ("true", 0), ("", 0), (None, 0)])
def test_a_boolean_is_converted_where_its_meaning_is_plain(run, value, columns):
    assert run("base.csv_to_parquet", {"table": "a\n"}, has_header=value).table.height == columns


@pytest.mark.parametrize(
    ("name", "args", "message"),
    [
        ("base.csv_to_parquet", {"has_header": "maybe"}, '`has_header` must be true or false, not "maybe"'),
        ("base.csv_to_parquet", {"delimiter": ""}, "one ASCII character"),
        ("base.csv_to_parquet", {"delimiter": 1}, "one ASCII character"),
        ("base.parquet_to_csv", {"delimiter": "§"}, "one ASCII character"),
        ("base.parquet_to_csv", {"delimiter": r"\t"}, "in double quotes"),
        ("base.filter_rows", {"expression": ["a"]}, "must be text"),
        ("base.select_columns", {"columns": " , "}, "at least one column"),
        ("base.select_columns", {"columns": "k", "mode": "omit"}, 'one of "keep", "drop", not "omit"'),
        ("base.map_range", {"start": 0, "end": True}, "`end` must be a finite number"),
        ("base.mutate", {"expressions": "[{name: 1}]"}, "not valid JSON"),
        ("base.mutate", {"expressions": "{}"}, "must be a JSON list"),
        ("base.mutate", {"expressions": "[]"}, "at least one entry"),
        ("base.mutate", {"expressions": "[1]"}, "entry 1 of `expressions` must be an object"),
        ("base.mutate", {"expressions": [{"name": " ", "expr": "1"}]}, 'needs text under "name"'),
    ],
)
def test_a_bad_argument_is_named(run, name, args, message):
    assert message in run(name, {"table": TABLE}, **args).error


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "holds no file"),
        ({"caf\udce9.csv": TABLE}, "is not UTF-8; rename the file"),
        ({"a.csv": TABLE, "b.csv": TABLE}, 'takes one file but got "a.csv", "b.csv"'),
        ({"a.xlsx": "Not found"}, "a.xlsx is not a workbook"),
        ({"a.parquet": b"PAR1\x15\0"}, "a.parquet is not a readable Parquet file"),
    ],
)
def test_a_bad_input_is_named(run, files, message):
    assert message in run("base.select_columns", {"table": files}, columns="k").error


@pytest.mark.parametrize(
    "files",
    [
        {"A.CSV": TABLE, "A.CSV.xml": ""},
        {"[a]*.txt": TABLE},
        {"a.tsv": "k\tv\n1\t2,5\n"},
        {"a.pq": pl.DataFrame({"k": [1]})},
    ],
)
def test_tables_are_read_by_extension(run, files):
    assert run("base.select_columns", {"table": files}, columns="k").columns == {"k": [1]}


def test_preview(tmp_path):
    table = pl.DataFrame({"fips": ["01003"] * 7, "n": [None, *range(6)], "note": ["a\nb" + "c" * 99] * 7})
    table.write_parquet(tmp_path / "a.parquet")
    table.write_csv(tmp_path / "a.csv")
    for name in ("a.parquet", "a.csv"):
        preview = preview_table(tmp_path / name)
        assert preview.columns == [("fips", "String"), ("n", "Int64"), ("note", "String")]
        assert (preview.rows, len(preview.head)) == (7, 5)
        assert preview.head[1] == ["01003", "0", "a b" + "c" * 36 + "…"]


@pytest.mark.parametrize("name", ["a.parquet", "a.csv", "a.png", "absent.csv"])
def test_no_preview_of_what_is_not_a_table(tmp_path, name):
    if name != "absent.csv":
        (tmp_path / name).write_bytes(b"\x89PNG\0")
    assert preview_table(tmp_path / name) is None


@pytest.mark.parametrize(
    "content",
    [
        pytest.param("fips\n" + "23001\n" * 200 + "01003\n", id="a late code"),
        pytest.param("n\n" + "1\n" * 200 + "0.5\n", id="a late fraction"),
        pytest.param(" a , b ,\n1 , x ,\n,,\n", id="padding and a blank row"),
        pytest.param(",a,a\n0,1,2\n", id="odd names"),
        pytest.param('k,v\n"a\nb",1\nc,2\n', id="a line end in quotes"),
        pytest.param('k,v\n5" pipe,1\n7" pipe,2\n', id="inches"),
        pytest.param('\ufeff"k\nk",v\na,1\n', id="a quote after a byte-order mark"),
    ],
)
def test_a_preview_is_typed_and_counted_as_the_run_is(run, tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    converted = run("base.csv_to_parquet", {"table": content}).output("result/result.parquet")
    preview = preview_table(tmp_path / "a.csv")
    assert (preview, preview.rows) == (preview_table(converted), pl.read_parquet(converted, glob=False).height)
