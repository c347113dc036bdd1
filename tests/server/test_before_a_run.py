"""What a plug-in asks before a run, and what keeps one from starting."""

import pytest

from tests.server.client import CAPABLE
from tests.server.test_running import TABLE, _project, run, start_noisy  # noqa: F401
from tests.sources import block, pipeline


@pytest.fixture
def client(connect, tmp_path):
    capabilities = CAPABLE | {"experimental": {"spade": {"runStatus": True, "refusals": True}}}
    return connect(tmp_path, capabilities=capabilities, options={"data": False})


def test_a_run_needs_its_data_manifests_and_code_saved_and_nothing_else(client, uri, tmp_path):
    text = pipeline(
        block("one", "table.read", args='{uri: "${params.file}"}')
        + block("many", "data.read_collection", args='{uri: "d/**/*.{csv,tsv}", format: CSV, max_items: 0}')
        + block("years", "base.map_list", args="{values: '[2024]'}")
        + block("year", "table.read", '["@years"]', '{uri: "years/${item.key}.csv"}')
        + block("all", "base.reduce_collection", '["@year"]')
        + block("saved", "table.write", '["@one"]', "{uri: out.csv}")
        + block("own", "x.noisy")
    )
    client.open(uri, text + "params: {file: t.csv}\n")
    (tmp_path / "x" / "README.md").write_text("")
    used = ["t.csv", "d/a.csv", "d/e/b.tsv", "years/2024.csv", "x/x", "x/blocks/noisy.yaml"]
    unused = ["u.csv", "out.csv", "years/notes.txt", "x/README.md", "x/blocks/fail.yaml", "p.spade.yaml"]
    names = {(tmp_path / name).as_uri(): name for name in used + unused}

    def needed(options):
        return [names[each] for each in client.request("spade/neededFiles", uri=uri, files=[*names], options=options)]

    assert needed(None) == used
    assert needed({"until": "@one", "params": {"file": "u.csv"}}) == ["u.csv"]
    assert needed({"until": "@none"}) == []
    assert "Invalid" in client.refusal("spade/neededFiles", uri=uri)


def test_a_refusal_has_the_place_of_the_error(client, uri):
    refusal = run(client, client.open(uri, TABLE.replace("data.stat", "data.stta")))["refusal"]
    assert refusal["message"].startswith("Not started: the pipeline has 1 error. Line 6: ")
    assert (refusal["range"]["start"]["line"], client.sent("window/showMessage")) == (5, [])


@pytest.mark.new_processes
def test_the_same_request_twice_is_a_double_click(connect, tmp_path, uri):
    request, _ = start_noisy(client := connect(tmp_path), uri)
    assert (run(client, uri)["status"], client.sent("window/showMessage")) == ("refused", [])
    run(client, uri, {"keepGoing": True})
    assert client.sent("window/showMessage") == [{"type": 3, "message": "Not started: it is already running."}]
    client.command("spade.cancel", uri)
    assert client.response(request)["result"]["status"] == "cancelled"


def test_a_pipeline_is_called_by_its_folder_too_where_its_name_says_too_little(client, tmp_path):
    names = ["north/pipeline.spade.yaml", "north/a.spade.yaml", "south/a.spade.yaml", "south/b.spade.yaml"]
    uris = [client.open((tmp_path / name).as_uri(), "blocks: []\n") for name in names]
    assert [client.request("spade/graph", uri=each)["name"] for each in uris] == [*names[:3], "b.spade.yaml"]


def test_a_block_begins_at_the_comment_that_leads_it(client, uri):
    text = """blocks:
  - name: x.noisy
    id: "@a"
    # Still of the first.

  # Of the second,

  # as is this.
  - id: "@b"
    name: x.noisy
# Of the third.
  -
    id: "@c"
"""
    for each in (text, text.replace("\n", "\r\n")):
        client.open(uri, each)
        assert [block["firstLine"] for block in client.request("spade/graph", uri=uri)["blocks"]] == [1, 5, 10]
