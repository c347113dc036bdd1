"""Table blocks as plain functions, and findings as data that points into the args."""

import inspect
import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spade_blocks.args.declarations import ArgDeclaration
from spade_blocks.args.parsing import parse_arg
from spade_blocks.findings import BlockError
from spade_blocks.registry import BLOCKS
from spade_blocks.tables.model import Table
from tests.blocks.harness import numbered
from tests.blocks.test_interface import REQUIRED

TABLE = "k,n,s\n1,2,x\n1,3,X\n"


def inputs_for(name):
    wired = {"file": TABLE, "collection": numbered(TABLE, TABLE)}
    return {port: wired[kind] for port, kind in BLOCKS[name].wired_inputs.items()}


def evaluate(name, args, **frames):
    """As an editor would: with no working folder."""
    block = BLOCKS[name]
    function = block.load(block.implementation)
    return function(**{port: Table(frame) for port, frame in frames.items()}, **block.parse_args(args, function))


@pytest.mark.parametrize(
    ("name", "code", "arg", "marked", "others"),
    [
        ("base.select_columns", "unknown-column", "columns", "k , «nope» ,n", {}),
        ("base.select_columns", "duplicate-column", "columns", "k,n, «k»", {}),
        ("base.select_columns", "invalid-arg", "mode", "«omit»", {"columns": "k"}),
        ("base.filter_rows", "unknown-column", "expression", '/* k */ n > 1 AND «"no pe"» = 2', {}),
        ("base.filter_rows", "integer-division", "expression", "1.0 / n < n «/» k", {}),
        ("base.filter_rows", "null-comparison", "expression", "s «<>» NULL", {}),
        ("base.filter_rows", "invalid-sql", "expression", "0 < n «<=» 9", {}),
        ("base.filter_rows", "invalid-sql", "expression", "n «>»", {}),
        ("base.filter_rows", "cannot-compute", "expression", "n > 0 AND («s = 1» OR k = 2)", {}),
        ("base.mutate", "unknown-column", "expressions", r'[{"name": "\u00e9", "expr": "\"n\" +\n«\"é😀\"»"}]', {}),
        ("base.mutate", "text-addition", "expressions", '[{"expr": "s «+» s", "name": "z"}]', {}),
        ("base.mutate", "cannot-compute", "expressions", '[{"name": "z", "expr": "«CAST(s AS INT)»"}]', {}),
        ("base.mutate", "replaced-column", "expressions", '[{"name":"n","expr":"1"},{"name":"z","expr":"k+«n»"}]', {}),
        ("base.mutate", "invalid-json", "expressions", "[{«n»ame: 1}]", {}),
        ("base.mutate", "invalid-json", "expressions", ' [{"name": "z", "expr": "1"}, «{"name": "y"}»]', {}),
        ("base.aggregate", "invalid-json", "aggregations", '[{"column": "n", "function": "«avg»"}]', {}),
        ("base.aggregate", "column-type", "aggregations", '[{"column": "«s»", "function": "mean"}]', {}),
        ("base.aggregate", "invalid-json", "aggregations", '[{"column":"n","function":"percentile","p":«90»}]', {}),
        ("base.join", "lookalike-values", "on", "k, «s»", {}),
        ("base.reduce_join", "unknown-column", "on", "k, «id»", {}),
        ("base.map_list", "invalid-json", "values", "[1, «[2]»]", {}),
        ("base.csv_to_parquet", "wrong-delimiter", "delimiter", "«;»", {}),
        ("data.read", "missing-file", "uri", "«gone.csv»", {}),
        ("data.read", "invalid-arg", "uri", "«http://[»", {}),
        ("data.read_collection", "missing-file", "uri", "«*.gone»", {}),
    ],
)
def test_a_finding_points_at_its_cause(run, name, code, arg, marked, others):
    value, span = marked.replace("«", "").replace("»", ""), (marked.index("«"), marked.index("»") - 1)
    [finding] = run(name, inputs_for(name), **{arg: value}, **others).findings
    assert (finding.code, finding.location) == (code, (arg, span))


def test_a_value_that_is_not_text_has_no_span_and_the_data_has_no_arg(run):
    outcome = run("base.select_columns", {"table": TABLE + ",,\n"}, columns=["k", "nope"])
    assert [(each.code, each.location) for each in outcome.findings] == [
        ("blank-rows", None),
        ("unknown-column", ("columns", None)),
    ]


def test_a_table_block_needs_no_folder_and_prints_nothing(capfd):
    result = evaluate("base.filter_rows", {"expression": "n / 2 > 0"}, table=pl.LazyFrame({"n": [1, 2]}))
    assert result.frame.collect().rows() == [(2,)]
    assert [warning.code for warning in result.warnings] == ["integer-division"]
    assert capfd.readouterr() == ("", "")


def test_a_fault_that_needs_the_rows_shows_when_they_are_computed():
    result = evaluate("base.filter_rows", {"expression": "CAST(s AS INT) > 0"}, table=pl.LazyFrame({"s": ["x"]}))
    with pytest.raises(BlockError, match="cannot filter by") as raised, result.computing() as frame:
        frame.collect()
    assert raised.value.finding.location == ("expression", (0, 14))


@pytest.mark.parametrize("block", BLOCKS.values(), ids=BLOCKS)
def test_a_function_takes_what_its_manifest_declares(block):
    def parameters(function):
        return inspect.signature(block.load(function)).parameters.keys()

    stored = parameters(block.result_storer) & block.args.keys() if block.result_storer else set()
    given = {"folder"} if block.takes == "working-folder" else block.wired_inputs.keys()
    unused = {"format", "uri"} if block.takes == "table-files" else {"format"}
    assert parameters(block.implementation) | stored == given | (block.args.keys() - unused)


@given(st.lists(st.text(st.characters(codec="utf-8") | st.sampled_from('"\\[]{},:')), max_size=4), st.booleans())
def test_each_character_in_json_maps_back_to_its_source(texts, ascii_only):
    source = json.dumps(texts, ensure_ascii=ascii_only, indent=1)
    values = [node.value for node in parse_arg("a", source, ArgDeclaration(syntax="json-list"))]
    assert values == texts
    for value in values:
        spans = (value.part(index, index + 1).location.span for index in range(len(value)))
        assert [json.loads(f'"{source[start:end]}"') for start, end in spans] == list(value)


ODD_VALUES = [
    *(None, True, -1, 1e300, [], [[]], [None], {"a": 1}),
    *("", " ", ",", "\0", "*", "^.*$", "k,k", "n,n", "1e999", "longer", "(" * 3000, "x" * 5000),
    *("{}", "[{}]", "[" * 3000, "[" * 900 + "]" * 900, "[1" + "0" * 5000 + "]", r'["\ud800"]'),
    *('[{"name": "*", "expr": "*"}]', '[{"name": "^n$", "expr": "1"}]', r'[{"name": "\ud800", "expr": "1"}]'),
    *('[{"column": "s", "function": "max", "as": "*"}]', '[{"column": "s", "function": "sum", "p": []}]'),
    *("file://x/y", "memory://", "nope://a", "http://[", "http://"),
]


@pytest.mark.parametrize("name", BLOCKS)
def test_no_arg_is_taken_for_a_bug_of_ours(run, tmp_path, name):
    (tmp_path / "a.csv").write_text(TABLE)
    usual = REQUIRED | {"names_from": "s", "values_from": "n", "aggregations": '[{"column": "n", "function": "sum"}]'}
    for arg in BLOCKS[name].args:
        for value in ODD_VALUES:
            outcome = run(name, inputs_for(name), **usual | {arg: value})
            assert outcome.status == 0 or outcome.error == outcome.findings[-1].message
