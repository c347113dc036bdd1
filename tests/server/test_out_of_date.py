"""What the editor shows of earlier runs, and when it calls their results out of date."""

import os
import shutil
import subprocess

import pytest

from tests.blocks.web_server import web_server
from tests.server.client import CAPABLE
from tests.server.test_running import eventually, run
from tests.sources import block, pipeline
from tests.tools import SPADE_LSP, write_manifest

SCRIPT = """#!/bin/sh
case $1 in
  check) grep -q torn inputs/item/* && { echo 'it is torn' >&2; exit 3; }; cp -rL inputs/item outputs/out ;;
  save) echo $$ > "$(grep -o '/.*txt' params.yaml)" ;;
esac
"""
TABLE = (
    pipeline(
        block("read", "table.read", args="{uri: t.csv}")
        + block("rows", "base.filter_rows", '["@read"]', '{expression: "n > ${params.least}"}')
        + block("some", "base.select_columns", '["@rows"]', "{columns: n, mode: keep}")
        + block("other", "table.read", args="{uri: u.csv}")
    )
    + "params: {least: 1, unused: 1}\n"
)
FILES = pipeline(
    block("files", "data.read_collection", args='{uri: "d/*.txt", format: text, max_items: 0}')
    + block("each", "base.map_files", '["@files"]')
    + block("check", "x.check", '["@each"]')
    + block("all", "base.reduce_collection", '["@check"]')
)


@pytest.fixture
def start(connect, tmp_path, uri):
    write_manifest(tmp_path / "x", "x.check", "inputs: {item: {type: file}}\noutputs: {out: {type: file}}\n")
    write_manifest(tmp_path / "x", "x.save", "inputs: {to: {type: string}}\noutputs: {}\n")
    (tmp_path / "x" / "x").write_text(SCRIPT)
    (tmp_path / "x" / "x").chmod(0o755)
    (tmp_path / "t.csv").write_text("n\n1\n2\n")
    (tmp_path / "u.csv").write_text("n\n3\n")
    (tmp_path / "d").mkdir()
    for name in ("east", "north", "west"):
        (tmp_path / "d" / f"{name}.txt").write_text(name)

    def opened(text, **options):
        capabilities = CAPABLE | {"experimental": {"spade": {"runStatus": True}}}
        client = connect(tmp_path, capabilities=capabilities, options=options)
        (tmp_path / "p.spade.yaml").write_text(text)
        client.open(uri, text)
        return client

    return opened


def runs(client, uri):
    """`spade/lastRun` waits for the comparison."""
    client.request("spade/lastRun", uri=uri)
    return {each["id"]: each["run"] for each in client.request("spade/graph", uri=uri)["blocks"] if each["run"]}


def reasons(client, uri):
    return {label: each["outOfDate"] for label, each in runs(client, uri).items() if each["outOfDate"]}


def test_a_fault_in_a_map_is_not_taken_for_another_result(start, uri):
    client = start(FILES)
    run(client, uri)
    client.change(uri, FILES.replace('["@files"]', '"[["@files"]'))
    found = reasons(client, uri)
    assert "@check" in found
    assert "another result" not in str(found)


def test_an_edit_puts_its_block_and_those_after_it_out_of_date(start, uri):
    client = start(TABLE)
    run(client, uri)
    follows = {"@some": ["@rows is out of date"]}
    for old, new, expected in [
        ("n > $", "n >= $", {"@rows": ["`expression` changed"], **follows}),
        ("least: 1", "least: 0", {"@rows": ["the parameter `least` changed"], **follows}),
        ('["@read"]', '["@other"]', {"@rows": ["its input `table` is wired differently"], **follows}),
        ("base.filter_rows", "base.mutate", {"@rows": ["its type changed"], **follows}),
        ("base.select_columns", "base.selec", {"@some": ["it now has an error"]}),
        ("least: 1", "least: 1", {}),
        ("unused: 1", "unused: 2", {}),
        ("blocks:\n", "blocks:\n  # A comment.\n", {}),
        ("{columns: n, mode: keep}", "{ mode: 'keep', columns: \"n\" }", {}),
        ("${params.least}", "1", {}),
        ("@rows", "@renamed", {}),
    ]:
        client.change(uri, TABLE.replace(old, new))
        assert reasons(client, uri) == expected, new
        assert len(runs(client, uri)) == 4


def test_the_reason_shows_on_the_block_and_the_client_is_told(start, uri, tmp_path):
    client = start(TABLE)
    run(client, uri)
    told = len(client.sent("spade/resultsChanged"))
    (tmp_path / "t.csv").write_text("n\n1\n5\n")
    eventually(lambda: client.sent("spade/resultsChanged")[told:] == [{"uri": uri}])
    assert (3, "· out of date: t.csv changed") in client.hints(uri)
    assert "Out of date: `t.csv` changed" in client.ask("hover", uri, (3, 12))["contents"]["value"]
    assert client.request("spade/lastRun", uri=uri)["summary"].endswith(" (3 blocks out of date)")

    run(client, uri, {"until": "@read"})
    assert reasons(client, uri) == {
        "@rows": ["@read has given another result since"],
        "@some": ["@rows is out of date"],
    }
    (tmp_path / "t.csv").write_text("n\n1\n2\n")
    run(client, uri, {"until": "@read"})
    assert reasons(client, uri) == {}


def test_data_and_code_count_by_their_content(start, uri, tmp_path):
    client = start(FILES)
    run(client, uri)
    for path in (tmp_path / "d" / "east.txt", tmp_path / "x" / "x"):
        os.utime(path)
    (tmp_path / "x" / "README.md").write_text("For people.")
    assert reasons(client, uri) == {}

    (tmp_path / "x" / "x").write_text(SCRIPT + "# more\n")
    assert reasons(client, uri) == {"@check": ["the code in `x` changed"], "@all": ["@check is out of date"]}
    (tmp_path / "x" / "x").write_text(SCRIPT)
    (tmp_path / "d" / "east.txt").write_text("EAST")
    (tmp_path / "d" / "south.txt").write_text("south")
    (tmp_path / "d" / "west.txt").unlink()
    assert reasons(client, uri)["@files"] == ["`d/east.txt` changed", "`d/south.txt` is new", "`d/west.txt` is gone"]


def test_a_file_that_an_item_names_counts_and_a_url_is_not_asked_for(start, uri, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with web_server() as web:
        text = pipeline(
            block("web", "data.read", args=f"{{uri: '{web.serve('/a.txt', b'a')}', format: text}}")
            + block("sides", "base.map_list", args="""{values: '["east", "west"]'}""")
            + block("read", "data.read", '["@sides"]', '{uri: "d/${item.key}.txt", format: text}')
            + block("all", "base.reduce_collection", '["@read"]')
        )
        assert run(start(text), uri)["status"] == "succeeded"
        web.requests.clear()
        (tmp_path / "d" / "west.txt").write_text("far west")
        assert reasons(start(text), uri) == {
            "@read": ["`d/west.txt` changed, for 1 of 2 items"],
            "@all": ["@read is out of date"],
        }
        assert web.requests == []


def test_a_new_file_counts_in_an_empty_subfolder_and_in_an_items_folder(start, uri, tmp_path):
    for name in ("parts/2023", "east", "west"):
        (tmp_path / name).mkdir(parents=True)
        shutil.copy(tmp_path / "t.csv", tmp_path / name)
    (tmp_path / "parts" / "2024").mkdir()
    client = start(
        pipeline(
            block("parts", "table.read", args="{uri: parts}")
            + block("sides", "base.map_list", args="""{values: '["east", "west"]'}""")
            + block("read", "table.read", '["@sides"]', '{uri: "${item.key}"}')
            + block("all", "base.reduce_collection", '["@read"]')
        )
    )
    assert (run(client, uri)["status"], reasons(client, uri)) == ("succeeded", {})
    shutil.copy(tmp_path / "u.csv", tmp_path / "parts" / "2024")
    assert reasons(client, uri) == {"@parts": ["`parts/2024/u.csv` is new"]}
    shutil.copy(tmp_path / "u.csv", tmp_path / "west")
    assert reasons(client, uri)["@read"] == ["`west/u.csv` is new, for 1 of 2 items"]


def test_a_saved_file_that_is_deleted_puts_its_block_out_of_date(start, uri, tmp_path):
    client = start(
        pipeline(
            block("read", "table.read", args="{uri: t.csv}")
            + block("saved", "table.write", '["@read"]', "{uri: out.csv}")
            + block("parts", "table.split", '["@read"]', "{by: n}")
            + block("part", "table.write", '["@parts"]', "{uri: '${item.key}.csv'}")
            + block("all", "base.reduce_collection", '["@parts"]')
        )
    )
    assert (run(client, uri)["status"], reasons(client, uri)) == ("succeeded", {})
    (tmp_path / "out.csv").unlink()
    assert reasons(client, uri) == {"@saved": ["`out.csv` is gone"]}


def test_a_block_that_reads_what_another_saves_follows_it(start, uri):
    text = pipeline(
        block("read", "table.read", args="{uri: t.csv}")
        + block("saved", "table.write", '["@read"]', "{uri: out.csv}")
        + block("again", "table.read", '["@saved"]', "{uri: out.csv}")
    )
    client = start(text)
    assert (run(client, uri)["status"], reasons(client, uri)) == ("succeeded", {})
    client.change(uri, text.replace("{uri: t.csv}", "{uri: u.csv}"))
    assert reasons(client, uri)["@again"] == ["@saved is out of date"]


def test_a_file_that_a_block_writes_is_not_its_source(start, uri, tmp_path):
    client = start(pipeline(block("save", "x.save", args=f"{{to: {tmp_path}/saved.txt}}")), run={"sandbox": False})
    for _ in range(2):
        run(client, uri)
        assert (runs(client, uri)["@save"]["state"], reasons(client, uri)) == ("done", {})
    assert (tmp_path / "saved.txt").exists()


def test_a_result_with_other_parameters_says_so_and_is_current(start, uri):
    client = start(TABLE)
    run(client, uri, {"params": {"least": "0"}})
    assert (runs(client, uri)["@rows"]["text"].endswith(", with least=0"), reasons(client, uri)) == (True, {})


def test_failures_survive_the_tab_and_the_server_and_a_run_of_another_item(start, uri, tmp_path):
    for name in ("east", "west"):
        (tmp_path / "d" / f"{name}.txt").write_text("torn")
    client = start(FILES)
    run(client, uri, {"keepGoing": True})
    before = client.diagnostics(uri), runs(client, uri)["@check"]
    assert before[1]["text"] == "failed for east and west (2 of 3)"
    client.notify("textDocument/didClose", textDocument={"uri": uri})
    client.open(uri, FILES)
    assert (client.diagnostics(uri), runs(client, uri)["@check"]) == before

    client = start(FILES)
    eventually(lambda: client.diagnostics(uri) == before[0])
    assert runs(client, uri)["@check"] == before[1]
    assert client.request("spade/lastRun", uri=uri)["summary"] == "failed (2 failures)"

    (tmp_path / "d" / "east.txt").write_text("mended")
    assert run(client, uri, {"items": ["east"]})["status"] == "succeeded"
    last = client.sent("spade/runStatus")[-1]
    [failure] = last["earlierFailures"]
    assert (last["summary"].endswith(" (only item east, 1 earlier failure)"), failure["keys"]) == (True, ["west"])
    assert "it is torn" in subprocess.run([failure["repeat"]], capture_output=True, text=True, check=False).stderr
    assert runs(client, uri)["@check"]["text"].endswith(", only item east; still failed for west")
    [found] = [each for each in client.diagnostics(uri) if each["code"] == "run-failed"]
    assert found["message"].startswith("@check.2 (item west) failed")

    (tmp_path / "d" / "west.txt").write_text("mended")
    run(client, uri)
    assert (client.codes(uri), runs(client, uri)["@check"]["text"].endswith(", ran west, 2 cached")) == ([], True)


def test_after_one_item_only_the_others_are_out_of_date(start, uri, tmp_path):
    client = start(FILES)
    run(client, uri)
    (tmp_path / "x" / "x").write_text(SCRIPT + "# more\n")
    run(client, uri, {"items": ["east"]})
    assert reasons(client, uri)["@check"] == ["the code in `x` changed, for 2 of 3 items"]


def test_a_renamed_block_keeps_what_the_next_run_does_not_reach(start, uri):
    client = start(FILES)
    run(client, uri)
    for name, options in (("@second", {"until": "@files"}), ("@third", {"items": ["east"]})):
        client.change(uri, FILES.replace("@check", name))
        run(client, uri, options)
        assert (list(runs(client, uri)), reasons(client, uri)) == (["@files", "@each", name, "@all"], {})


def test_a_run_and_a_clean_in_a_terminal_count(start, uri, tmp_path):
    client = start(TABLE)
    for command, states in (("run", {"done"}), ("run", {"cached"}), ("clean", set())):
        subprocess.run([*SPADE_LSP, command, "p.spade.yaml"], cwd=tmp_path, capture_output=True, check=True)
        eventually(lambda: {label.split()[1] for _, label in client.hints(uri)} & {"done", "cached"} == states)  # noqa: B023


def test_a_copied_project_keeps_its_runs(start, connect, uri, tmp_path, tmp_path_factory):
    run(start(TABLE), uri)
    copy = shutil.copytree(tmp_path, tmp_path_factory.mktemp("elsewhere") / "copy", symlinks=True)
    client = connect(copy)
    moved = client.open((copy / "p.spade.yaml").as_uri(), TABLE)
    assert (len(runs(client, moved)), reasons(client, moved)) == (4, {})
    assert client.request("spade/lastRun", uri=moved)["results"][0]["path"].startswith(str(copy))


def test_a_damaged_store_and_an_untrusted_one_show_nothing(start, uri, tmp_path):
    run(start(TABLE), uri)
    assert runs(start(TABLE, trusted=False), uri) == {}
    stored = tmp_path / ".spade" / "v1" / "outcomes" / "p.spade.yaml"
    client, text = start(TABLE), stored.read_text()
    for damaged in (text[:100], "[]", text.replace('"recipes"', '"lost"'), '{"folder": "/", "blocks": {"@read": 1}}'):
        stored.write_text(damaged)
        assert runs(client, uri) == {}
    stored.write_text(text.replace('{"uri": ', '{"url": ', 2).replace('{"url": ', '{"uri": ', 1))
    assert len(runs(client, uri)) == 4
