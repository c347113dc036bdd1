"""What the plug-ins are told about a run."""

from pathlib import Path

import psutil
import pytest

from tests.server.client import CAPABLE
from tests.server.test_running import FAILING, TABLE, _project, run  # noqa: F401


@pytest.fixture
def client(connect, tmp_path):
    return connect(tmp_path, capabilities=CAPABLE | {"experimental": {"spade": {"runStatus": True}}})


def test_a_status_is_worded_and_has_the_results(client, uri):
    answer = run(client, client.open(uri, TABLE))
    first, *_, last = statuses = client.sent("spade/runStatus")
    assert (first["state"], first["summary"], first["results"]) == ("running", "running, 0/3 blocks", [])
    assert (last["state"], last["out"], last["logs"]) == ("succeeded", answer["out"], answer["logs"])
    assert last["headline"] == f"p.spade.yaml {last['summary']}"
    table, other = last["results"]
    assert (table["block"], table["output"], table["size"]) == ("@rows", "result", "1 row, 2 columns")
    assert table["preview"] == "n      name\nInt64  String\n─────  ──────\n2      <b>|x"
    assert (Path(other["path"]).name, other["preview"]) == ("metadata.json", None)
    log = "\n".join(status["log"] for status in statuses if status["log"]).splitlines()
    assert (log[:2], len(log), log[-1][:8]) == (["── p.spade.yaml ──", "Running 3 blocks"], 8, "Done in ")
    assert [client.sent(method) for method in ("spade/runEvent", "window/showMessage", "window/logMessage")] == [[]] * 3


def test_a_failure_comes_with_its_place_and_its_log(client, uri):
    run(client, client.open(uri, FAILING))
    last = client.sent("spade/runStatus")[-1]
    [failure] = last["failures"]
    assert (last["state"], last["headline"], last["out"]) == ("failed", "p.spade.yaml failed at @each", None)
    assert failure["headline"] == f"@each.1 (item NH) failed: {failure['cause']}"
    assert (failure["range"]["start"]["line"], failure["stderr"]) == (4, ["the tile is torn"])
    assert Path(failure["logs"], "stderr.log").read_text() == "the tile is torn\n"


@pytest.mark.new_processes
def test_the_server_shows_tables_without_loading_polars(client, uri):
    run(client, client.open(uri, TABLE))
    assert "Int64" in client.ask("hover", uri, (4, 12))["contents"]["value"]
    libraries = " ".join(each.path for each in psutil.Process(client.process.pid).memory_maps())
    assert ("pydantic_core" in libraries, "polars" in libraries) == (True, False)


def test_a_preview_counts_the_rows_that_it_leaves_out(client, uri, tmp_path):
    (tmp_path / "t.csv").write_text("n\n" + "2\n" * 1205)
    run(client, client.open(uri, TABLE))
    assert client.sent("spade/runStatus")[-1]["results"][0]["preview"].endswith("\n2\n… and 1,200 more rows")
