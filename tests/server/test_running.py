"""Runs from the editor, with real block processes."""

import re
import time
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from tests.server.client import PATIENCE
from tests.sources import block, pipeline
from tests.tools import write_manifest

SCRIPT = """#!/bin/sh
case $1 in
  noisy) sleep 600 & while :; do echo 'Content-Length: 1'; echo noise >&2; sleep 0.001; done ;;
  fail) grep -q NH inputs/item/* && { echo 'the tile is torn' >&2; exit 3; }; cp -rL inputs/item outputs/out ;;
esac
"""
NOISY = pipeline(block("noisy", "x.noisy"))
TABLE = pipeline(
    block("read", "data.read", args="{uri: t.csv, format: CSV}")
    + block("rows", "base.filter_rows", '["@read"]', "{expression: n > 1}")
    + block("other", "data.stat", args="{uri: t.csv}")
)
FAILING = pipeline(
    block("states", "base.map_list", args="""{values: '["ME", "NH"]'}""")
    + block("each", "x.fail", '["@states"]')
    + block("all", "base.reduce_collection", '["@each"]')
)


@pytest.fixture(autouse=True)
def _project(tmp_path):
    write_manifest(tmp_path / "x", "x.noisy")
    write_manifest(tmp_path / "x", "x.fail", "inputs: {item: {type: file}}\noutputs: {out: {type: file}}\n")
    (tmp_path / "x" / "x").write_text(SCRIPT)
    (tmp_path / "x" / "x").chmod(0o755)
    (tmp_path / "t.csv").write_text("n,name\n1,a\n2,<b>|x\n")


def run(client, *arguments):
    return client.response(client.command("spade.run", *arguments))["result"]


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def start_noisy(client, uri):
    """The request, and the processes of the run once the block's own child is among them."""

    def processes():
        found = psutil.Process(client.process.pid).children(recursive=True)
        return found if ["sleep", "600"] in map(command_of, found) else None

    client.open(uri, NOISY)
    request = client.command("spade.run", uri)
    client.wait(lambda message: message.get("method") == "$/progress")
    return request, eventually(processes)


def command_of(process):
    try:
        return process.cmdline()
    except psutil.NoSuchProcess:
        return []


def have_ended(processes):
    return eventually(lambda: not any(map(command_of, processes)))


def states(client, uri):
    hints = [(line, label.removeprefix("· ")) for line, label in client.hints(uri)]
    return {line: label.split()[0] for line, label in hints if not re.match(r"→|per|gathers|[\d,→ ]+ rows?", label)}


def lenses(client, uri):
    return [each["command"]["title"] for each in client.ask("codeLens", uri)]


def test_state_and_results_last_until_they_are_outdated(client, uri):
    client.open(uri, TABLE)
    assert run(client, uri)["status"] == "succeeded"
    assert states(client, uri) == {3: "done", 4: "done", 5: "done"}
    preview = client.ask("hover", uri, (4, 12))["contents"]["value"]
    assert "1 row, 2 columns\n\n```text\nn      name\nInt64  String\n─────  ──────\n2      <b>|x\n```" in preview
    client.change(uri, "# A comment changes nothing.\n", (0, 0))
    assert states(client, uri) == {4: "done", 5: "done", 6: "done"}
    client.change(uri, TABLE.replace("format: CSV", "format: TSV"))
    assert states(client, uri) == {5: "done"}
    assert "Last run" not in client.ask("hover", uri, (4, 12))["contents"]["value"]
    percentages = [each["value"]["percentage"] for each in client.sent("$/progress")[:-1]]
    assert percentages == sorted(percentages)


def test_run_up_to_here_and_the_cache(client, uri):
    client.open(uri, TABLE)
    assert lenses(client, uri) == ["Run", "Show graph", *["Run up to here"] * 3]
    until = client.ask("codeLens", uri)[2]["command"]
    assert run(client, *until["arguments"])["status"] == "succeeded"
    assert states(client, uri) == {3: "done"}
    run(client, uri, None)
    assert states(client, uri) == {3: "cached", 4: "done", 5: "done"}


def test_a_failure_is_a_diagnostic_on_its_block(client, uri):
    client.open(uri, FAILING)
    assert run(client, uri)["status"] == "failed"
    (found,) = client.diagnostics(uri)
    assert (found["code"], found["range"]["start"]["line"]) == ("run-failed", 4)
    assert found["message"].startswith("@each.1 (item NH) failed: ")
    assert "the tile is torn" in found["message"]
    assert Path(urlsplit(found["relatedInformation"][0]["location"]["uri"]).path).read_text() == "the tile is torn\n"
    client.change(uri, FAILING.replace("NH", "VT"))
    assert client.diagnostics(uri) == []


@pytest.mark.new_processes
@pytest.mark.parametrize("how", ["command", "progress", "request"])
def test_editing_goes_on_during_a_noisy_run_and_cancelling_ends_its_processes(client, uri, how):
    request, processes = start_noisy(client, uri)
    client.change(uri, NOISY + "zooom: 1\n")
    assert (client.codes(uri), lenses(client, uri)) == (["unknown-key"], ["Cancel", "Show graph", "Cancel"])
    assert run(client, uri)["status"] == "refused"
    if how == "command":
        client.command("spade.cancel")
    elif how == "progress":
        client.notify("window/workDoneProgress/cancel", token=client.sent("$/progress")[0]["token"])
    else:
        client.notify("$/cancelRequest", id=request)
    answer = client.response(request)
    assert answer["error"]["code"] == -32800 if how == "request" else answer["result"]["status"] == "cancelled"
    assert have_ended(processes)
    assert eventually(lambda: client.sent("$/progress")[-1]["value"]["kind"] == "end")
    assert (states(client, uri), lenses(client, uri)[0]) == ({3: "stopped"}, "Run")


@pytest.mark.new_processes
@pytest.mark.parametrize("how", ["shutdown", "kill"])
def test_the_end_of_the_server_ends_the_run(client, uri, how):
    _, processes = start_noisy(client, uri)
    if how == "kill":
        client.process.kill()
    else:
        client.request("shutdown")
        client.notify("exit")
    assert client.process.wait(PATIENCE) == (-9 if how == "kill" else 0)
    assert have_ended(processes)


@pytest.mark.new_processes
def test_the_death_of_the_runner_is_a_failed_run(client, uri):
    request, processes = start_noisy(client, uri)
    processes[0].kill()
    assert client.response(request)["result"]["status"] == "failed"
    assert client.sent("window/showMessage")[-1]["message"] == "the runner ended unexpectedly"
    assert have_ended(processes)


def test_a_plain_client_gets_a_message_and_no_progress(connect, tmp_path):
    (tmp_path / "closed.yaml").write_text(TABLE)
    client = connect(capabilities={})
    result = run(client, (tmp_path / "closed.yaml").as_uri())
    assert client.sent("$/progress") == client.sent("window/workDoneProgress/create") == []
    assert client.sent("window/showMessage")[0]["message"].endswith(f"Results are in {result['out']}")


def test_an_unescaped_uri_still_means_the_buffer(client, tmp_path):
    (path := tmp_path / "é b.yaml").write_text(NOISY.replace("x.noisy", "x.gone"))
    client.open(path.as_uri(), TABLE)
    assert run(client, f"file://{path}")["status"] == "succeeded"


def test_an_untitled_buffer_runs_in_the_workspace_folder(client, tmp_path):
    assert run(client, client.open("untitled:Untitled-1", TABLE))["out"] == str(tmp_path / "results" / "untitled")


@pytest.mark.parametrize(
    ("options", "text", "arguments", "reason"),
    [
        ({"trusted": False}, TABLE, [], "this workspace is not trusted"),
        (
            {},
            TABLE.replace("@read", "@raed", 1),
            [],
            "the pipeline has 1 error. Line 5: no block has the id `@read`; did you mean `@raed`?",
        ),
        ({}, TABLE, [{"until": "@rwos"}], "no block has the id `@rwos`; did you mean `@rows`?"),
    ],
)
def test_refusals(connect, tmp_path, uri, options, text, arguments, reason):
    client = connect(tmp_path, options=options)
    assert run(client, client.open(uri, text), *arguments)["status"] == "refused"
    assert client.sent("window/showMessage")[0]["message"].rstrip(".") == f"Not started: {reason}"
    assert not (tmp_path / ".spade").exists()
    assert ("Run" in lenses(client, uri)) == (not options)


@pytest.mark.parametrize("arguments", [[], [None], [3], ["a", {"until": 3}], ["a", {}, {}]])
def test_arguments_are_validated_and_not_coerced(client, arguments):
    assert "takes a document's URI" in client.response(client.command("spade.run", *arguments))["error"]["message"]
