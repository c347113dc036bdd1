"""The server with its data worker, both as real processes."""

import os
import signal
import sys
import time

import psutil
import pytest

from tests.cli.running import Pipeline
from tests.data.project import TABLES, Project, chain, mutate, read, select, where
from tests.server import buffers
from tests.server.client import PATIENCE

RUNAWAY = "LPAD(state, 2000000000, 'x') = ''"


@pytest.fixture(autouse=True)
def tables(tmp_path):
    Project(tmp_path).write(TABLES)


def await_codes(client, uri, *expected):
    """Until the latest diagnostics are these."""
    deadline = time.monotonic() + PATIENCE
    while (found := [each["code"] for each in client.diagnostics(uri) if each["code"] != "not-portable"]) != [
        *expected
    ]:
        assert time.monotonic() < deadline, found
        time.sleep(0.02)
    return [each for each in client.diagnostics(uri) if each["code"] != "not-portable"]


def open_at(client, uri, marked):
    text = marked.replace("$0", "")
    client.open(uri, text)
    return text, buffers.position(text, marked.index("$0"))


def worker_of(client):
    [worker] = psutil.Process(client.process.pid).children()
    return worker


def test_an_unsaved_typo_is_found_and_fixed(client, uri):
    client.open(uri, chain(read(), where("age > 3")))
    client.change(uri, text := chain(read(), where("state != '😀' AND agee > 3")))
    [found] = await_codes(client, uri, "unknown-column")
    assert (buffers.covered(text, found["range"]), found["severity"]) == ("agee", 2)
    fix = client.actions(uri, found["range"], ["quickfix"])[0]
    client.change(uri, buffers.edited(text, fix["edit"]["changes"][uri]))
    assert (fix["title"], client.codes(uri)) == ("Change to age", [])


@pytest.mark.new_processes
def test_the_first_request_waits_for_the_worker(client, uri):
    text, place = open_at(client, uri, chain(read(), where("for$0 > 1 AND state = 'ME'")))
    item = next(each for each in client.ask("completion", uri, place)["items"] if each["label"] == "forest acres")
    completed = buffers.edited(text, [item["textEdit"], *item["additionalTextEdits"]])
    assert (item["detail"], completed) == ("Int64", chain(read(), where("""'"forest acres" > 1 AND state = ''ME'''""")))


def test_a_number_that_is_being_typed_is_completed_only_on_request(client, uri):
    _, place = open_at(client, uri, chain(read(), where("age = 4$0")))
    asked, typed_on = (client.ask("completion", uri, place, context={"triggerKind": kind}) for kind in (1, 3))
    assert ([each["label"] for each in asked["items"]], asked["isIncomplete"], typed_on["items"]) == (["40"], True, [])


def test_values_hovers_and_hints(client, uri):
    text, place = open_at(client, uri, chain(read(), where("state = $0'ME'")))
    assert [each["label"] for each in client.ask("completion", uri, place)["items"]][:3] == ["ME", "NH", "VT"]

    def hover(word):
        return client.ask("hover", uri, buffers.position(text, text.index(word)))["contents"]["value"]

    assert "`ME` (2), `NH` (1), `VT` (1)" in hover("state =")
    assert all(part in hover("@kept") for part in ("7 columns, 2 rows", "Int64", "pine"))
    assert [label for _, label in client.hints(uri) if "rows" in label] == ["4 rows", "4 → 2 rows"]
    client.wait(lambda message: message.get("method") == "workspace/inlayHint/refresh")


def test_definition_references_and_rename(client, uri, tmp_path):
    text, place = open_at(client, uri, chain(read(), mutate(old="$0age > 50"), where("old"), select("old, age")))
    definition = client.ask("definition", uri, place)
    assert (definition["uri"], buffers.covered(TABLES["trees.csv"], definition["range"])) == (
        (tmp_path / "trees.csv").as_uri(),
        "age",
    )
    assert len(client.ask("references", uri, place, context={"includeDeclaration": True})) == 3
    position = dict(zip(("line", "character"), place, strict=True))
    assert "comes from the file" in client.refusal(
        "textDocument/prepareRename", textDocument={"uri": uri}, position=position
    )
    edits = client.ask("rename", uri, buffers.position(text, text.index("old")), newName="aged")["changes"][uri]
    assert buffers.edited(text, edits) == text.replace("old", "aged")


def test_a_file_that_appears_changes_or_goes_is_noticed_without_the_editor(client, uri, tmp_path):
    client.open(uri, chain(read("new.csv"), select("n")))
    await_codes(client, uri, "missing-file")
    for header, codes in (("m", ["unknown-column"]), ("n", [])):
        (tmp_path / "new.csv").write_text(f"{header}\n1\n")
        await_codes(client, uri, *codes)
    (tmp_path / "new.csv").unlink()
    await_codes(client, uri, "missing-file")


def test_columns_are_known_after_a_run_until_something_before_them_changes(client, uri, tmp_path):
    Pipeline(tmp_path).add("own", 'printf "a,b\\n1,2\\n" | result made.csv', "trees")
    text = chain(read(), ("own", "kit.own"), select("a"))
    client.open(uri, text.replace("columns: a", "columns: c"))
    assert "columns" not in client.ask("hover", uri, buffers.position(text, text.index("@own")))["contents"]["value"]
    assert client.codes(uri) == []
    assert client.response(client.command("spade.run", uri, {"until": "@own"}))["result"]["status"] == "succeeded"
    await_codes(client, uri, "unknown-column")
    (tmp_path / "kit/own.sh").write_text('printf "c\\n1\\n" | result made.csv')
    await_codes(client, uri)


@pytest.mark.parametrize("options", [{"trusted": False}, {"data": False}])
def test_no_data_is_read_when_it_must_not_be(connect, uri, tmp_path, options):
    client = connect(tmp_path, options=options)
    _, place = open_at(client, uri, chain(read(), select("$0nothing"), where("age >"), read("gone.csv", "gone")))
    await_codes(client, uri, "invalid-sql")
    assert client.ask("completion", uri, place)["items"] == []
    assert [label for _, label in client.hints(uri) if "rows" in label] == []


def test_pipelines_that_open_together_are_all_checked(client, uri):
    uris = [uri.replace("p.spade", f"p{number}.spade") for number in range(3)]
    for each in uris:
        document = {"uri": each, "languageId": "yaml", "version": 1, "text": chain(read(), select("nothing"))}
        client.notify("textDocument/didOpen", textDocument=document)
    client.hints(uris[-1])
    for each in uris:
        await_codes(client, each, "unknown-column")


def test_the_setting_takes_effect_at_once(client, uri):
    client.open(uri, chain(read(), select("nothing")))
    for reads_data, codes in ((True, ["unknown-column"]), (False, []), (True, ["unknown-column"])):
        client.notify("workspace/didChangeConfiguration", settings={"spade": {"data": reads_data}})
        await_codes(client, uri, *codes)


def test_a_pipe_is_never_opened(client, uri, tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    client.open(uri, chain(read("pipe.csv"), select("a")))
    assert "is a device, pipe or socket" in await_codes(client, uri, "unreadable-file")[0]["message"]


@pytest.mark.new_processes
def test_a_runaway_query_is_given_up_and_the_other_blocks_are_checked(client, uri):
    client.open(uri, chain(read(), where(RUNAWAY), read("plots.csv", "plots"), select("nothing")))
    await_codes(client, uri, "not-checked", "unknown-column")


@pytest.mark.new_processes
def test_typing_goes_on_while_the_worker_hangs_and_after_it_dies(client, uri):
    client.open(uri, chain(read(), select("nothing")))
    await_codes(client, uri, "unknown-column")
    (worker := worker_of(client)).suspend()
    client.change(uri, chain(read(), where("age >"), ("last", "base.nothing")))
    assert client.codes(uri) == ["unknown-block"]
    worker.send_signal(signal.SIGKILL)
    await_codes(client, uri, "invalid-sql", "unknown-block")


def test_only_the_worker_loads_polars_and_it_ends_with_the_server(connect, uri, tmp_path):
    client = connect(tmp_path, command=[sys.executable, "-X", "importtime", "-m", "spade_lsp"])
    text, place = open_at(client, uri, chain(read(), where("state = $0")))
    assert client.ask("completion", uri, place)["items"][0]["label"] == "ME"
    assert client.ask("hover", uri, buffers.position(text, text.index("@trees")))
    imported = {line.rpartition("|")[2].strip() for line in client.stderr().splitlines()}
    assert imported & {"polars", "spade_lsp.workspace.data_reader"} == {"spade_lsp.workspace.data_reader"}
    worker = worker_of(client)
    client.process.kill()
    client.process.wait()
    deadline = time.monotonic() + PATIENCE
    while worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE:
        assert time.monotonic() < deadline
        time.sleep(0.02)
