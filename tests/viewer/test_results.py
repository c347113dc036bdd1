"""Which items and files a block's result has, from a run or from the live preview."""

import json
import re
import shutil
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote

import psutil
import pytest

from tests.server.client import CAPABLE, Client

PIPELINE = """\
name: trees
version: "1"
blocks:
  - id: "@trees"
    name: table.read
    args: {uri: trees.csv}
  - id: "@each"
    name: table.split
    inputs: ["@trees"]
    args: {by: plot}
  - id: "@tall"
    name: base.filter_rows
    inputs: ["@each"]
    args: {expression: height > 10}
  - id: "@all"
    name: base.reduce_stack
    inputs: ["@tall"]
    args: {strict: true}
  - id: "@saved"
    name: table.write
    inputs: ["@trees"]
    args: {uri: out/all.csv}
"""
TREES = "plot,height\nplot 10,21\nplot 9,30\nplot 9,5\n"


class Pipeline:
    def __init__(self, client, folder):
        (folder / "trees.csv").write_text(TREES)
        (path := folder / "p.spade.yaml").write_text(PIPELINE)
        self.client, self.folder, self.uri = client, folder, client.open(path.as_uri(), PIPELINE)

    def run(self):
        return self.client.response(self.client.command("spade.run", self.uri))["result"]["status"]

    def result(self, block, **params):
        return self.client.request("spade/result", uri=self.uri, block=block, **params)

    def cells(self, block, **params):
        return self.client.request("spade/rows", path=self.result(block, **params)["path"])["cells"]


@pytest.fixture(scope="module")
def server():
    """A fork, so that the processes of each run are forks too."""
    with closing(Client()) as client:
        yield client


@pytest.fixture
def pipeline(server, tmp_path):
    yield (opened := Pipeline(server, tmp_path))
    server.notify("textDocument/didClose", textDocument={"uri": opened.uri})


@pytest.mark.parametrize("origin", ["preview", "run"])
def test_a_block_in_a_map_has_items_and_a_map_has_a_file_for_each(pipeline, origin):
    if origin == "run":
        assert pipeline.run() == "succeeded"
    tall = pipeline.result("@tall")
    assert (tall["origin"], tall["hasRun"], tall["remarks"], tall["outOfDate"]) == (origin, origin == "run", [], [])
    assert ([each["keys"] for each in tall["items"]], tall["item"]) == ([["plot 9"], ["plot 10"]], ["plot 9"])
    assert pipeline.cells("@tall", item=["plot 10"]) == [["plot 10", "21"]]
    assert pipeline.result("@tall", item=["gone"])["item"] == ["plot 9"]
    each = pipeline.result("@each")
    assert (each["items"], set(each["files"]) - {"expansion.yaml"}) == ([], {"plot 9", "plot 10"})
    assert pipeline.cells("@each", file="plot 9") == [["plot 9", "30"], ["plot 9", "5"]]


def test_the_preview_follows_unsaved_edits_and_a_result_follows_reruns(pipeline):
    before = pipeline.result("@tall")
    pipeline.client.change(pipeline.uri, PIPELINE.replace("> 10", "< 10"))
    assert pipeline.result("@tall")["version"] != before["version"]
    assert pipeline.cells("@tall") == [["plot 9", "5"]]
    pipeline.run()
    pipeline.client.change(pipeline.uri, PIPELINE)
    assert (pipeline.cells("@tall"), pipeline.cells("@tall", preview=True)) == ([["plot 9", "5"]], [["plot 9", "30"]])
    assert "expression" in pipeline.result("@tall")["outOfDate"][0]
    pipeline.run()
    assert (pipeline.cells("@tall"), pipeline.result("@tall")["outOfDate"]) == ([["plot 9", "30"]], [])


def test_a_plug_in_gets_links_and_hears_of_a_changed_preview(tmp_path):
    ours = {"experimental": {"spade": {"runStatus": True, "resultLinks": True}}}
    pipeline = Pipeline(client := Client(capabilities=CAPABLE | ours), tmp_path)
    pipeline.cells("@trees")
    client.received.clear()
    (tmp_path / "trees.csv").write_text(TREES.replace("21", "222"))
    client.wait(lambda message: message.get("method") == "spade/resultsChanged")
    assert pipeline.cells("@trees")[0] == ["plot 10", "222"]
    pipeline.run()
    hover = client.ask("hover", pipeline.uri, (3, 10))["contents"]["value"]
    links = [json.loads(unquote(each)) for each in re.findall(r"command:spade.showResult\?([^>)]*)", hover)]
    assert links == [[pipeline.uri, "@trees"], [pipeline.uri, "@trees", pipeline.result("@trees")["file"]]]
    client.close()


def test_a_preview_of_a_large_source_says_that_it_is_a_sample(pipeline):
    (pipeline.folder / "large.csv").write_text("plot,height\n" + f"{'a' * 200},1\n" * 110_000)
    pipeline.client.change(pipeline.uri, PIPELINE.replace("trees.csv", "large.csv"))
    assert pipeline.result("@trees")["remarks"] == ["These are only some of the rows, since a source is large."]


def test_no_preview_is_guessed_past_a_mistake(pipeline):
    pipeline.client.change(pipeline.uri, PIPELINE.replace("height > 10", "hieght > 10"))
    stacked = pipeline.result("@all")
    assert stacked["path"] is None
    assert stacked["remarks"] == ["There is no preview until the problem in @tall is mended."]


def test_a_block_of_ones_own_is_named_as_why_there_is_no_preview(pipeline):
    (blocks := pipeline.folder / "own/blocks").mkdir(parents=True)
    ports = "inputs: {}\noutputs: {table: {type: file, format: Parquet}}"
    (blocks / "trees.yaml").write_text(f"id: own.trees\nversion: 1.0.0\n{ports}\n")
    pipeline.client.change(pipeline.uri, PIPELINE.replace("table.read\n    args: {uri: trees.csv}", "own.trees"))
    pipeline.client.notify("textDocument/didSave", textDocument={"uri": pipeline.uri})
    assert pipeline.result("@all")["remarks"] == ["There is no preview, since only a run can tell what @trees gives."]


def test_a_block_that_saves_shows_its_file_until_that_is_changed(pipeline):
    pipeline.run()
    assert pipeline.result("@saved")["files"] == ["out/all.csv", "receipt.json"]
    assert len(pipeline.cells("@saved")) == 3
    (pipeline.folder / "out/all.csv").write_text(TREES.replace("21", "99"))
    assert pipeline.result("@saved")["files"] == ["receipt.json"]


def test_a_failed_item_is_marked_and_keeps_its_earlier_result(pipeline):
    text = PIPELINE.replace('"@trees"]\n    args: {uri: out/all.csv}', '"@each"]\n    args: {uri: "${item.plot}.csv"}')
    pipeline.client.change(pipeline.uri, text)
    pipeline.run()
    (pipeline.folder / "plot 9.csv").write_text("changed by hand")
    run = pipeline.client.command("spade.run", pipeline.uri, {"keepGoing": True})
    assert pipeline.client.response(run)["result"]["status"] == "failed"
    saved = pipeline.result("@saved")
    assert ([each["failed"] for each in saved["items"]], saved["item"]) == ([True, False], ["plot 10"])
    remarks = pipeline.result("@saved", item=["plot 9"])["remarks"]
    assert (remarks[0], "overwrite" in remarks[1]) == ("It has failed since, and this is an earlier result.", True)


def test_after_a_run_of_one_item_that_item_is_shown(pipeline):
    pipeline.run()
    pipeline.client.response(pipeline.client.command("spade.run", pipeline.uri, {"items": ["plot 10"]}))
    tall = pipeline.result("@tall")
    assert (tall["item"], len(tall["items"])) == (["plot 10"], 2)
    assert tall["remarks"] == ["The last run was of item plot 10 alone."]


def test_a_deleted_result_says_so(pipeline):
    pipeline.run()
    shutil.rmtree(Path(pipeline.result("@trees")["path"]).parent)
    trees = pipeline.result("@trees")
    assert (trees["path"], trees["remarks"]) == (None, ["Its result has been removed or changed since."])


@pytest.mark.new_processes
def test_results_outlast_the_server_and_its_scratch_files_do_not(server, tmp_path):
    first = Pipeline(Client(), tmp_path)
    first.cells("@tall")
    first.run()
    processes = [first.client.process.pid, *(each.pid for each in psutil.Process(first.client.process.pid).children())]

    def scratch():
        return [each for pid in processes for each in Path(tempfile.gettempdir()).glob(f"spade-lsp-data-{pid}-*")]

    assert scratch()
    first.client.close()
    assert not scratch()
    assert Pipeline(server, tmp_path).result("@tall")["origin"] == "run"


def test_a_refusal_names_its_cause(pipeline):
    refusal = pipeline.client.refusal("spade/result", uri=pipeline.uri, block="@other")
    assert refusal == "Cannot be shown: the pipeline has no block @other."
    assert "not open" in pipeline.client.refusal("spade/result", uri="file:///closed.spade.yaml", block="@tall")


def test_nothing_is_read_in_an_untrusted_workspace(tmp_path):
    untrusted = Pipeline(Client(options={"trusted": False}), tmp_path)
    assert "untrusted" in untrusted.client.refusal("spade/result", uri=untrusted.uri, block="@trees")
    assert "untrusted" in untrusted.client.refusal("spade/rows", path=str(tmp_path / "trees.csv"))
    untrusted.client.close()
