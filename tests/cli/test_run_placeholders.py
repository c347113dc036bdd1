"""Items and parameters in args, through the real command line."""

import json

import pytest
import yaml

from tests.cli.running import Pipeline
from tests.data.project import TABLES, chain, mutate, of, summarise, where
from tests.runner.project import Report, tree
from tests.tools import spade_lsp

TREES = ("trees", "table.read", "uri: trees.csv")
STACK = ("all", "base.reduce_stack", "strict: true")


def write(uri, name="saved"):
    return name, "table.write", f"uri: {uri}"


class Analysis:
    def __init__(self, folder):
        self.folder = folder
        (folder / "trees.csv").write_text(TABLES["trees.csv"])

    def define(self, *steps, params=""):
        (self.folder / "p.spade.yaml").write_text(params + chain(*steps))

    def attempt(self, *options):
        return spade_lsp("run", "p.spade.yaml", *options, cwd=self.folder)

    def run(self, *options):
        process = self.attempt("--events", *options)
        assert process.returncode == 0, process.stdout + process.stderr
        return Report.read(process.stdout.splitlines())

    def check(self):
        return spade_lsp("check", "--strict", "--ignore", "not-portable", "p.spade.yaml", cwd=self.folder)

    def lines(self, file):
        return (self.folder / file).read_text().splitlines()


@pytest.fixture
def analysis(tmp_path):
    return Analysis(tmp_path)


def test_daily_files_are_stacked_with_their_day(analysis):
    (analysis.folder / "days").mkdir()
    for day, flows in {"2024-01-01": "1\n2\n", "2024-01-02": "5\n"}.items():
        (analysis.folder / f"days/{day}.csv").write_text(f"flow\n{flows}")
    files = ("files", "data.read_collection", "uri: days/*.csv", "format: CSV", "max_items: 0")
    steps = [files, ("each", "base.map_files"), summarise(of("flow", "sum")), mutate(day="'${item.key}'")]
    analysis.define(*steps, STACK, write("all.csv"))
    assert analysis.check().returncode == 0
    analysis.run()
    assert analysis.lines("all.csv") == ["flow_sum,day", "3,2024-01-01", "5,2024-01-02"]


def test_a_table_is_filtered_for_each_threshold_and_only_a_new_one_runs(analysis):
    def define(values):
        kept = ("kept", "base.filter_rows", '["@trees", "@each"]', "expression: age > ${item.value}")
        counted = [summarise(of("age", "count")), mutate(least="${item.value}")]
        analysis.define(
            TREES, ("each", "base.map_list", "[]", f"values: '{values}'"), kept, *counted, STACK, write("a.csv")
        )

    define([5, 50])
    assert analysis.check().stdout.startswith("No problems")
    analysis.run()
    define([5, 20, 50])
    assert [name for name in analysis.run().ran if name.startswith("kept")] == ["kept.1"]
    assert analysis.lines("a.csv") == ["age_count,least", "3,5", "2,20", "1,50"]


def test_awkward_values_stay_values_in_queries_and_paths(analysis):
    (analysis.folder / "trees.csv").write_text('species,n\nO\'Brien,1\n../x,2\n"a"" OR 1=1 --\\",3\n')
    steps = [("each", "table.split", "by: species"), mutate(same="species = '${item.species}'")]
    analysis.define(TREES, *steps, write("out/${item.species}.csv"))
    analysis.run()
    assert tree(analysis.folder / "out") == {
        "O'Brien.csv": b"species,n,same\nO'Brien,1,true\n",
        "..%2Fx.csv": b"species,n,same\n../x,2,true\n",
        "a%22 OR 1=1 --%5C.csv": b'species,n,same\n"a"" OR 1=1 --\\",3,true\n',
    }


def test_an_item_of_a_list_names_a_file_or_is_read_as_a_table(analysis):
    each = ("each", "base.map_list", """values: '["trees"]'""")
    named, item = ("named", "table.read", "uri: ${item.value}.csv"), ("item", "table.read", '["@each"]')
    analysis.define(each, named, write("${item.key}-copy.csv"), item, write("${item.key}-item.csv", "other"))
    analysis.run()
    assert analysis.lines("trees-copy.csv") == analysis.lines("trees.csv")
    assert analysis.lines("trees-item.csv") == ["value", "trees"]


def test_a_placeholder_sees_the_innermost_map(analysis):
    outer, inner = ("state", "table.split", "by: state"), ("species", "table.split", "by: species")
    tagged = [mutate("outer", a="'${item.key}'"), inner, mutate("inner", b="'${item.key}'"), ("some", *STACK[1:])]
    narrow = ("narrow", "base.select_columns", "columns: a, b", "mode: keep")
    analysis.define(TREES, outer, *tagged, STACK, narrow, write("a.csv"))
    analysis.run()
    assert analysis.lines("a.csv") == ["a,b", "ME,oak", "ME,pine", "NH,oak", "VT,O'Brien's ash"]


def test_two_items_are_never_written_to_one_file(analysis):
    analysis.define(TREES, ("each", "table.split", "by: state, species"), write("${item.state}.csv"))
    for process in (analysis.check(), analysis.attempt("--no-data")):
        assert process.returncode == 1
        assert "ME_oak and ME_pine would both be written to ME.csv" in process.stdout + process.stderr


def test_each_set_of_overrides_has_its_own_results(analysis):
    params = "params:\n  least: 5\n  states: [ME, NH]\n"
    kept = where("age > ${params.least} AND state IN (${params.states})")
    analysis.define(
        TREES,
        kept,
        summarise(of("age", "sum")),
        ("csv", "base.parquet_to_csv", 'delimiter: ","', "include_header: false"),
        params=params,
    )
    analysis.run()
    assert "trees" not in analysis.run("--param", "least=10").ran
    analysis.run("--param", "states=ME,VT", "--param", "least=1")
    sums = {file.parts[-4]: file.read_text() for file in analysis.folder.glob("results/*/csv/result/*.csv")}
    assert sums == {"p": "149\n", "p@least=10": "140\n", "p@least=1,states=ME+VT": "49\n"}


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("lest=1", "no parameter `lest`; did you mean `least`"),
        ("least", "NAME=VALUE"),
        ("least=x", "takes a number"),
        ("least=", "`least` has no value"),
    ],
)
def test_a_wrong_override_is_refused_before_anything_runs(analysis, override, cause):
    years = ("each", "base.map_range", "start: ${params.least}", "end: 3", "step: 1")
    analysis.define(years, params="params: {least: 1}\n")
    process = analysis.attempt("--param", override)
    assert (process.returncode != 0, (analysis.folder / ".spade").exists()) == (True, False)
    assert cause in process.stdout + process.stderr


def test_an_override_of_a_fraction_is_a_fraction_too(analysis):
    analysis.define(TREES, mutate(share="1 / ${params.by}"), write("out.csv"), params="params: {by: 2.5}\n")
    analysis.run("--param", "by=2")
    assert (analysis.folder / "out.csv").read_text().endswith(",0.5\n")


EXPANSION = """mkdir -p outputs/out; touch outputs/out/a
echo 'items: [{path: a, key: "007", values: {size: 3, code: 007, tags: [x, 1]}}]' > outputs/out/expansion.yaml"""


def test_a_users_block_gets_the_values_of_a_users_map(tmp_path):
    pipeline = Pipeline(tmp_path)
    pipeline.add("items", EXPANSION, kind="map")
    args = {"key": "${item.key}", "size": "${item.size}", "more": ["${item.tags}", "${item.code} ${params.x}"]}
    script = "result params.yaml < params.yaml; result invocation.yaml < invocation.yaml"
    pipeline.add("each", script, "items", args=json.dumps(args), scalars={"key": "string", "size": "number"})
    pipeline.add("all", "result < reduction.yaml", "each", kind="reduce")
    pipeline.report("--until", "each")
    params, invocation = (
        yaml.safe_load(pipeline.result("each", f"001/{name}.yaml")) for name in ("params", "invocation")
    )
    values = {"size": 3, "code": "007", "tags": ["x", 1]}
    assert params == {"key": "007", "size": 3, "more": [["x", 1], "007 ${params.x}"]}
    assert [entry["values"] for entry in invocation["map_context"]] == [values]
    pipeline.report()
    assert [entry["values"] for entry in yaml.safe_load(pipeline.result("all"))["items"]] == [values]


def test_a_value_that_an_item_lacks_fails_with_those_that_it_has(tmp_path):
    pipeline = Pipeline(tmp_path)
    pipeline.add("items", EXPANSION, kind="map")
    pipeline.add("each", source="items", args='{n: "${item.sise}"}', scalars={"n": "number"})
    pipeline.add("all", source="each", kind="reduce")
    process = pipeline.run()
    assert process.returncode == 1
    assert 'the item has no "sise" for `${item.sise}`; it has "size"' in process.stdout + process.stderr


def test_a_map_that_release_5dfabc9_cached_gives_its_values_without_running_again(tmp_path):
    pipeline = Pipeline(tmp_path)
    pipeline.add("items", EXPANSION, kind="map")
    pipeline.add("each", "param id | result", "items", args='{id: "${item.code}"}', scalars={"id": "string"})
    pipeline.add("all", source="each", kind="reduce")
    pipeline.report("--until", "items")
    [record] = tmp_path.glob(".spade/v1/runs/p/*/items/.result.json")
    outputs, items, *rest = json.loads(record.read_text())
    record.write_text(json.dumps([outputs, {"out": [item[:3] for item in items["out"]]}, *rest]))
    assert (pipeline.report().ran, pipeline.result("all")) == (["all", "each.0"], "007\n")
