"""`run --dry-run`, the reasons of a run, `--item` and `show`."""

import pytest

from spade_runner import events
from tests.cli.running import Pipeline
from tests.runner.project import COPY, JOIN, Report, tree
from tests.tools import spade_lsp

TABLES = """name: p
version: "1"
blocks:
- {id: "@files", name: data.read_collection, inputs: [], args: {uri: "d/*.csv", format: CSV, max_items: 0}}
- {id: "@each", name: base.map_files, inputs: ["@files"], args: {}}
- {id: "@tall", name: base.filter_rows, inputs: ["@each"], args: {expression: "h > 20"}}
- {id: "@all", name: base.reduce_stack, inputs: ["@tall"], args: {strict: true}}
"""


@pytest.fixture
def pipeline(tmp_path):
    return Pipeline(tmp_path.resolve())


@pytest.fixture
def tables(pipeline):
    pipeline.file.write_text(TABLES)
    (pipeline.folder / "d").mkdir()
    for year in (2023, 2024):
        (pipeline.folder / f"d/{year}.csv").write_text(f"year,h\n{year},10\n{year},30\n")
    return pipeline


@pytest.fixture
def nested(pipeline):
    pipeline.add("sites", "expand_words gorge ridge", kind="map")
    pipeline.add("tiles", "expand_words t1 t2", "sites", kind="map")
    pipeline.add("each", COPY, "tiles")
    pipeline.add("site", JOIN, "each", kind="reduce")
    pipeline.add("all", JOIN, "site", kind="reduce")
    return pipeline


def forecasts(pipeline, *options):
    report = pipeline.report("--dry-run", "--no-data", *options)
    return {each.block: (each.state, *each.reasons) for each in report.of(events.Forecast) if each.state != "cached"}


def show(pipeline, *arguments):
    return spade_lsp("show", pipeline.file.name, *arguments, cwd=pipeline.folder)


def test_a_dry_run_writes_nothing(tables):
    before = tree(tables.folder)
    process = tables.run("--dry-run")
    assert process.stdout.splitlines()[0] == "will run @files (data.read_collection)  it has not run before"
    assert (process.returncode, tree(tables.folder), (tables.folder / ".spade").exists()) == (0, before, False)
    tables.report()
    before = tree(tables.folder)
    assert (forecasts(tables), tree(tables.folder)) == ({}, before)


def test_a_dry_run_and_a_run_give_the_same_reasons(tables):
    tables.report("--no-data")
    (tables.folder / "d/2024.csv").write_text("year,h\n2024,40\n")
    (tables.folder / "d/2025.csv").write_text("year,h\n2025,40\n")
    tables.file.write_text(TABLES.replace("h > 20", "h > 25"))
    sources = ["`d/2024.csv` changed", "`d/2025.csv` is new"]
    assert forecasts(tables) == {
        "@files": ("runs", *sources),
        "@each": ("may-run", "if @files gives another result"),
        "@tall": ("runs", "`expression` changed"),
        "@all": ("may-run", "if @tall gives another result"),
    }
    assert tables.report("--no-data").reasons == {
        "@files": sources,
        "@each": ["its input `source` changed"],
        "@tall": ["`expression` changed", "its input `table` changed", "an item has not run before"],
        "@all": ["its input `tables` changed"],
    }
    (tables.folder / "d/2023.csv").unlink()
    assert "`d/2023.csv` is gone\n" in tables.run("--no-data").stdout


@pytest.mark.parametrize(
    ("change", "options", "reason"),
    [
        (lambda p: p.add("say", "echo b | result"), [], "the code in `say.sh` changed"),
        (
            lambda p: p.add("say", "echo | result", scalars={"n": {"type": "number", "optional": True}}),
            [],
            "its manifest changed",
        ),
        (lambda p: None, ["--no-cache"], "the cache is off"),
        (lambda p: None, ["--no-sandbox"], "the use of the sandbox changed"),
        (lambda p: None, ["--env=MODE=1"], "the variable `MODE` changed"),
        (lambda p: next(p.folder.glob(".spade/**/result.txt")).unlink(), [], "its last result is no longer cached"),
    ],
)
def test_each_kind_of_reason(pipeline, change, options, reason):
    pipeline.add("say", "echo | result")
    pipeline.report("--no-data")
    change(pipeline)
    assert forecasts(pipeline, *options) == {"@say": ("runs", reason)}
    assert pipeline.report("--no-data", *options).reasons == {"@say": [reason]}


def test_a_dry_run_counts_the_items_that_are_left(pipeline):
    pipeline.fan_out(f"[ ! -e inputs/src/b ]; {COPY}")
    assert pipeline.run("--keep-going").returncode == 1
    assert "will run @each (kit.each)  1 of 3: it failed last time\n" in pipeline.run("--dry-run").stdout


def test_each_failure_is_reported(pipeline):
    pipeline.add("items", "expand_words $(seq 9)", kind="map")
    pipeline.add("each", f"[ -e inputs/src/1 ] || (echo bad file >&2; exit 1); {COPY}", "items")
    pipeline.add("all", JOIN, "each", kind="reduce")
    process = pipeline.run("--keep-going", "--jobs=1", "--until=each")
    errors = [line for line in process.stderr.splitlines() if line.startswith("error:")]
    assert (process.returncode, len(errors), process.stderr.count("repeat it:")) == (1, 8, 5)
    assert errors[-1] == "error: @each.8 (item 9) failed: exited with status 1: bad file"
    assert "@each, partial, first item: results/p/each.partial/out/001/result.txt" in process.stdout
    assert ", with 8 failures." in process.stdout


@pytest.mark.parametrize(
    ("options", "ran"),
    [
        (["--item=ridge"], ["each.1.0", "each.1.1", "site.1", "sites", "tiles.1"]),
        (["--item=ridge", "--item=t1"], ["each.1.0", "sites", "tiles.1"]),
        (["--item=gorge", "--until=tiles"], ["sites", "tiles.0"]),
    ],
)
def test_one_item(nested, options, ran):
    assert nested.report(*options).ran == ran


def test_one_item_leaves_the_whole_results_as_they_are(nested):
    nested.report()
    assert (nested.report("--item=ridge").notices, nested.result("all")) == ([], "t1;t2;;t1;t2;;")
    assert nested.report("--cache-size=0").ran == []
    assert not (nested.folder / "results/p/site.partial").exists()


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--item=gorg"], 1, 'no item of @sites has the key "gorg"; did you mean "gorge"?'),
        (["--item=gorge", "--item=x"], 1, 'no item of @tiles has the key "x"; its keys: "t1", "t2"'),
        (["--item=a"] * 3, 2, "--item: the pipeline has 2 levels of maps, and takes one key for each"),
        (["--item=a", "--until=all"], 2, "--item: all lies in no map"),
        (["--timeout=eahc=1m"], 2, "--timeout: no block has the id `eahc`"),
        (["--timeout=0"], 2, "0 is not a time limit"),
        (["--retries=-1"], 2, "-1 is not a whole number"),
        (["--cache-size=10 apples"], 2, "10 apples is not a size"),
    ],
)
def test_a_wrong_option(nested, options, status, message):
    process = nested.run("--no-data", *options)
    assert (process.returncode, message in process.stderr) == (status, True), process.stderr


def test_a_time_limit_for_one_block(pipeline):
    pipeline.add("quick", "echo | result")
    pipeline.add("slow", "sleep 600", "quick")
    report = Report.read(pipeline.run("--events", "--timeout=1h", "--timeout=slow=0.5s").stdout.splitlines())
    assert [each.message for each in report.of(events.Failure)] == ["was stopped at its time limit of 0.5 s"]


def test_show_prints_a_table_that_is_no_result(tables):
    assert "run it first" in show(tables, "@tall").stderr
    tables.report("--no-data")
    assert "2024     30" in show(tables, "@tall", "--item=2024").stdout
    first = show(tables, "tall").stdout
    assert first.startswith("@tall, item 2023: made ")
    assert first.endswith('2023     30\n\n@tall has 2 items. Choose one with --item: "2023", "2024"\n')
    assert show(tables, "files").stdout.endswith("  2023.csv\n  2024.csv\n")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["each", "--item=ridge", "--item=t2"], 0, "  t2\n"),
        (["each", "--item=ridge"], 0, 'Choose one with --item: "t1", "t2"'),
        (["eahc"], 1, "no block with the id `eahc` has run"),
        (["each", "--item=rigde"], 1, 'did you mean "ridge"?'),
        (["all", "--item=ridge"], 2, "--item: @all lies in 0 maps"),
    ],
)
def test_show_of_items(nested, arguments, status, message):
    nested.report("--no-data", "--no-sandbox")
    process = show(nested, *arguments)
    assert (process.returncode, message in process.stdout + process.stderr) == (status, True), process


def test_show_says_when_the_block_has_failed_since(pipeline):
    pipeline.add("say", r"printf '::error::\033[2Jold' | result")
    pipeline.add("after", source="say")
    pipeline.report()
    pipeline.add("say", "exit 1")
    assert pipeline.run("--cache-size=0").returncode == 1
    printed = show(pipeline, "say").stdout
    assert "It has failed since" in printed
    assert "last run did not reach it" in show(pipeline, "after").stdout
    assert printed.endswith("  :\\x3aerror::\\x1b[2Jold\n")


def test_clean_can_drop_only_what_is_unused(pipeline):
    for word in "ab":
        pipeline.add("say", f"echo {word} | result")
        pipeline.report()
    assert spade_lsp("clean", "--unused", cwd=pipeline.folder).stdout.startswith("Freed")
    assert pipeline.report().ran == []
    pipeline.add("say", "echo a | result")
    assert pipeline.report().ran == ["say"]
