"""Runs that go on after failures, are of one item, or are dry."""

import json
import subprocess
from pathlib import Path

import pytest

from spade_lsp.server.documents import path_of
from tests.server.client import CAPABLE, at
from tests.server.test_running import run
from tests.sources import block, pipeline
from tests.tools import write_manifest

SCRIPT = """#!/bin/sh
case $1 in
  wait) exec sleep 600 ;;
  check) [ -z "$MENDED" ] && grep -q torn inputs/item/* && { printf 'reading\\nit is torn\\n' >&2; exit 3; }
    cp -rL inputs/item outputs/out ;;
esac
"""
MARKUP = "torn [a](command:b)"


def tiles(*keys):
    return pipeline(
        block("tiles", "base.map_list", args=f"{{values: '{json.dumps(keys)}'}}")
        + block("check", "x.check", '["@tiles"]')
        + block("all", "base.reduce_collection", '["@check"]')
    )


TILES = tiles("a", "torn b", "c", MARKUP)


@pytest.fixture
def start(connect, tmp_path, uri):
    write_manifest(tmp_path / "x", "x.wait")
    write_manifest(tmp_path / "x", "x.check", "inputs: {item: {type: file}}\noutputs: {out: {type: file}}\n")
    (tmp_path / "x" / "x").write_text(SCRIPT)
    (tmp_path / "x" / "x").chmod(0o755)

    def opened(text=TILES, has_status=True, **settings):
        capabilities = CAPABLE | {"experimental": {"spade": {"runStatus": has_status}}}
        client = connect(tmp_path, capabilities=capabilities, options={"data": False, "run": settings})
        (tmp_path / "p.spade.yaml").write_text(text)
        client.open(uri, text)
        return client

    return opened


def status(client):
    return client.sent("spade/runStatus")[-1]


def log(client):
    return "\n".join(each["log"] for each in client.sent("spade/runStatus"))


def hint(client, uri, line):
    return [label for place, label in client.hints(uri) if place == line][-1].removeprefix("· ")


def hover(client, uri, line):
    return client.ask("hover", uri, (line, 12))["contents"]["value"]


def item_runs(client, uri, line=4):
    actions = client.actions(uri, {"start": at(line, 12), "end": at(line, 12)})
    return [each["command"] for each in actions if each["title"].startswith("Run only")]


def test_the_failures_of_a_block_are_one_diagnostic_with_a_script_to_repeat(start, uri):
    client = start(keepGoing=True)
    assert run(client, uri)["status"] == "failed"
    [found], last = client.diagnostics(uri), status(client)
    assert found["message"].startswith(f"@check failed for 2 items: torn b and {MARKUP}\n@check.1 (item torn b) failed")
    assert [each["keys"] for each in last["failures"]] == [["torn b"], [MARKUP]]
    assert (last["summary"], hint(client, uri, 4)) == (
        "failed (2 failures)",
        f"failed for {MARKUP} and torn b (2 of 4)",
    )
    script = last["failures"][0]["repeat"]
    assert script in found["message"]
    assert found["relatedInformation"][1]["location"]["uri"] == Path(script).as_uri()
    assert "it is torn" in subprocess.run([script], capture_output=True, text=True, check=False).stderr


def test_many_failures_stay_short_and_each_is_listed(start, uri):
    keys = [f"torn {number}" for number in range(200)]
    client = start(tiles(*keys), sandbox=False)
    run(client, uri, {"keepGoing": True})
    [found], (*earlier, last) = client.diagnostics(uri), client.sent("spade/runStatus")
    assert found["message"].startswith("@check failed for 200 items: torn 0, torn 1, ")
    assert (len(found["message"].splitlines()), len(found["relatedInformation"])) == (11, 10)
    assert len(client.sent("textDocument/publishDiagnostics")) < 100
    assert max(len(each["failures"]) for each in earlier) <= 10
    assert last["headline"] == "p.spade.yaml failed at @check (200 failures)"
    assert [each["keys"][0] for each in last["failures"]] == keys
    assert (last["failures"][-1]["stderr"], log(client).count("repeat it: ")) == (["it is torn"], 200)
    assert len(item_runs(client, uri)) == 10


def test_a_partial_result_is_marked_wherever_it_shows(start, uri):
    client = start(allowPartial=True)
    assert run(client, uri)["partial"]
    last = status(client)
    [result] = last["results"]
    assert (last["partial"], last["summary"]) == (True, "failed (2 failures, partial results)")
    assert (result["partial"], result["size"][:9], "all.partial" in result["path"]) == (True, "partial, ", True)
    assert hint(client, uri, 5).startswith("partial")
    assert "**Last run, partial**" in hover(client, uri, 5)
    assert "**Last run, partial, first item**" in hover(client, uri, 4)
    assert [each["run"]["partial"] for each in client.request("spade/graph", uri=uri)["blocks"]] == [False, True, True]
    assert log(client).endswith("Some results are partial.")

    assert not run(client, uri, {"keepGoing": False})["partial"]
    assert len(status(client)["failures"]) == 1


def test_a_plain_client_hears_what_a_run_left_out(start, uri):
    client = start(has_status=False)
    for arguments in ({"allowPartial": True}, {"items": ["a"]}, {"dryRun": True}):
        run(client, uri, arguments)
    partial, item, dry = (each["message"] for each in client.sent("window/showMessage"))
    assert partial.startswith("p.spade.yaml failed at @check (2 failures, partial results). @check.")
    assert (item[:20], dry[:16]) == ("Only item a. Done in", "Nothing was run.")


def test_an_action_runs_a_failed_item_as_it_ran_and_never_as_the_whole(start, uri):
    client = start()
    run(client, uri, {"keepGoing": True, "env": ["OTHER=1"]})
    client.change(uri, tiles("a", MARKUP))
    first, second = item_runs(client, uri)
    assert (first["title"], second["command"]) == ("Run only item torn b, up to @check", "spade.run")
    arguments = second["arguments"][1]
    assert arguments == {"keepGoing": True, "env": ["OTHER=1"], "until": "@check", "items": [MARKUP]}

    answer = run(client, uri, arguments | {"env": ["MENDED=1"]})
    assert (answer["status"], answer["partial"]) == ("succeeded", True)
    assert status(client)["headline"].endswith(f" (only item {MARKUP})")
    assert (hint(client, uri, 4).endswith(f", only item {MARKUP}"), "only" in hint(client, uri, 3)) == (True, False)
    assert r"**Last run, only item torn \[a\](command:b)**" in hover(client, uri, 4)
    assert (client.diagnostics(uri), item_runs(client, uri)) == ([], [])


def test_an_action_runs_an_item_of_nested_maps_with_the_same_parameters(start, uri):
    text = pipeline(
        block("read", "table.read", args='{uri: "${params.file}"}')
        + block("outer", "table.split", '["@read"]', "{by: a}")
        + block("inner", "table.split", '["@outer"]', "{by: b}")
        + block("rows", "base.filter_rows", '["@inner"]', "{expression: CAST(n AS INTEGER) > 0}")
        + block("some", "base.reduce_collection", '["@rows"]')
        + block("all", "base.reduce_collection", '["@some"]')
    )
    client = start(text + "params: {file: other.csv}\n")
    path_of(uri).with_name("t.csv").write_text("a,b,n\nx,p,1\nx,q,one\ny,q,2\n")
    run(client, uri, {"params": {"file": "t.csv"}})
    [command] = item_runs(client, uri, 6)
    assert run(client, *command["arguments"])["status"] == "failed"
    assert status(client)["summary"] == "failed (only item x > q, 1 warning)"
    assert hint(client, uri, 5).endswith(", only item x, with file=t.csv")


def test_a_dry_run_logs_forecasts_and_leaves_the_last_run_alone(start, uri):
    client = start()
    run(client, uri, {"allowPartial": True})

    def shown():
        return client.diagnostics(uri), client.hints(uri), hover(client, uri, 5), item_runs(client, uri)

    before = shown()
    assert run(client, uri, {"dryRun": True}) == {"status": "succeeded", "out": None, "logs": None, "partial": False}
    assert shown() == before
    assert status(client)["dryRun"]
    assert status(client)["headline"].startswith("p.spade.yaml dry run done in ")
    assert "@check: will run (2 of 4: " in log(client).partition("── p.spade.yaml, dry run ──")[2]


def test_variables_add_to_the_setting_and_the_reason_for_a_run_is_shown(start, uri):
    client = start(tiles("torn"), env=["MENDED=1"])
    assert [run(client, uri, {"env": env})["status"] for env in ([], ["OTHER=1"])] == ["succeeded"] * 2
    assert "Why it ran: the variable `OTHER` changed" in hover(client, uri, 4)
    assert "(the variable `OTHER` changed)" in log(client)
    assert run(client, uri, {"env": ["MENDED="]})["status"] == "failed"
    assert "@check: failed (the variable `MENDED` changed" in log(client)


@pytest.mark.parametrize(("size", "state"), [("", "cached"), ("0", "done")])
def test_the_size_of_the_cache_decides_whether_an_older_result_is_kept(start, uri, size, state):
    client = start(tiles("a"), cacheSize=size)
    for value in "121":
        run(client, uri, {"env": [f"OTHER={value}"]})
    assert hint(client, uri, 4).split()[0] == state


def test_a_time_limit_and_retries_apply_and_only_a_run_must_name_a_real_block(start, uri):
    client = start(pipeline(block("wait", "x.wait")), timeout=["1h", "@elsewhere=2h", "wait=0.2"], retries=5)
    assert run(client, uri, {"retries": 1})["status"] == "failed"
    assert "retry 1 of 1" in log(client)
    assert "time limit" in status(client)["failures"][0]["cause"]
    assert run(client, uri, {"timeout": "@wiat=1"})["status"] == "refused"
    assert "did you mean `@wait`?" in client.sent("window/showMessage")[-1]["message"]


def test_bad_arguments_are_named(start, uri):
    client = start()
    for name, value, reason in [
        ("items", "a", "It must be a list of strings"),
        ("dryRun", "no", "Input should be a valid boolean"),
        ("retries", "2", "Input should be a valid integer"),
        ("timeout", "soon", "soon is not a time limit"),
    ]:
        message = client.response(client.command("spade.run", uri, {name: value}))["error"]["message"]
        assert message.startswith(f"spade.run cannot use `{name}`. {reason}")
    assert run(client, uri, {"items": ["a", "b"]})["status"] == "refused"
    assert run(client, uri, {"items": ["torn"]})["status"] == "failed"
    assert 'has the key "torn"' in status(client)["failures"][0]["cause"]
