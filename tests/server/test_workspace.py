"""Which files are ours, and following manifests, lockfiles, folders and settings."""

import pytest

from tests.server.client import CAPABLE
from tests.sources import block, pipeline
from tests.tools import write_manifest

USES_X = pipeline(block("a", "x.a"))
FOREIGN = {
    "pipeline.yaml": "version: v1.0\nname: CI\nblocks:\n  - name: build.linux\n    task:\n      jobs: []\n",
    "slack.yaml": 'blocks:\n  - type: section\n    block_id: "@here"\n',
    "p.spade.lock.yaml": 'bindings:\n  "@a": nonsense\n',
    "blocks/hero.yaml": "name: Hero\nfields: []\n",
    "compose.yaml": "services: [",
}


def changed(client, path, kind):
    client.notify("workspace/didChangeWatchedFiles", changes=[{"uri": path.as_uri(), "type": kind}])


def test_other_tools_yaml_is_left_alone(client, tmp_path):
    for name, text in FOREIGN.items():
        uri = client.open((tmp_path / name).as_uri(), text)
        answers = client.diagnostics(uri), client.ask("codeLens", uri), client.ask("completion", uri, (1, 0))
        assert answers == (None, None, None), name


def test_a_file_becomes_ours_as_it_is_typed_and_stays_so(connect, tmp_path):
    client = connect(tmp_path, capabilities={"experimental": {"spade": {"documentKind": True}}})
    uri = client.open((tmp_path / "new.yaml").as_uri(), "")
    client.change(uri, USES_X)
    client.change(uri, "")
    assert client.codes(uri) == ["invalid-structure"]
    assert [each["kind"] for each in client.sent("spade/documentKind")] == ["other", "pipeline"]


def test_settings_override_both_ways(connect, tmp_path, uri):
    client = connect(tmp_path, options={"include": ["flows/"]})
    included = client.open((tmp_path / "flows" / "a.yaml").as_uri(), "steps: []")
    client.open(uri, USES_X)
    assert ("unknown-key" in client.codes(included), client.codes(uri)) == (True, ["unknown-block"])
    client.notify("workspace/didChangeConfiguration", settings={"spade": {"include": [], "exclude": ["p.*"]}})
    assert (client.diagnostics(included), client.diagnostics(uri)) == ([], [])


def test_settings_are_pulled_and_a_bad_one_is_named(connect, tmp_path, uri):
    write_manifest(tmp_path / ".private", "x.a")
    client = connect(tmp_path, capabilities=CAPABLE | {"workspace": {"configuration": True}})
    client.open(uri, pipeline(block("a", "x.a", args="{b: 1}")))
    assert client.codes(uri) == ["unknown-block"]
    client.configuration = {"blocks": [".private"], "ignore": ["unknown-arg"], "run": {"jobs": "many"}}
    client.notify("workspace/didChangeConfiguration", settings=None)
    complaint = client.wait(lambda message: message.get("method") == "window/showMessage")["params"]["message"]
    assert complaint.startswith("The setting spade.run.jobs is ignored.")
    assert client.codes(uri) == []


def test_a_manifest_that_is_added_changed_or_deleted_rechecks_the_pipeline(client, tmp_path, uri):
    client.open(uri, USES_X)
    assert client.codes(uri) == ["unknown-block"]
    assert (
        client.sent("client/registerCapability")[0]["registrations"][0]["method"] == "workspace/didChangeWatchedFiles"
    )
    changed(client, path := write_manifest(tmp_path / "x", "x.a"), 1)
    assert client.codes(uri) == []
    changed(client, write_manifest(tmp_path / "x", "x.a", "inputs: {n: {type: number}}\noutputs: {}\n"), 2)
    assert client.codes(uri) == ["missing-arg"]
    path.unlink()
    changed(client, path, 3)
    assert client.codes(uri) == ["unknown-block"]


def test_without_file_watching_a_save_finds_new_manifests(connect, tmp_path, uri):
    client = connect(tmp_path, capabilities={})
    client.open(uri, USES_X)
    assert client.codes(uri) == ["unknown-block"]
    write_manifest(tmp_path / "x", "x.a")
    client.notify("textDocument/didSave", textDocument={"uri": uri})
    assert client.codes(uri) == []


@pytest.mark.parametrize("is_saved", [True, False])
def test_an_open_manifest_counts_as_it_stands_in_the_editor(client, tmp_path, uri, is_saved):
    path = write_manifest(tmp_path / "x", "x.a")
    text = path.read_text()
    if not is_saved:
        path.unlink()
    client.open(uri, USES_X)
    manifest = client.open(path.as_uri(), text)
    assert client.codes(uri) == []
    client.change(manifest, text + "kind: mpa\n")
    assert client.codes(uri) == client.codes(manifest) == ["invalid-manifest"]
    assert client.diagnostics(uri)[0]["relatedInformation"][0]["location"]["uri"] == manifest
    assert "fans out" in client.ask("hover", manifest, (4, 1))["contents"]["value"]
    client.notify("textDocument/didClose", textDocument={"uri": manifest})
    assert client.codes(uri) == ([] if is_saved else ["unknown-block"])


def test_a_collection_far_down_a_large_workspace_is_found_in_the_background(text_client, tmp_path, uri):
    for number in range(1000):
        (tmp_path / f"crowd{number}").mkdir()
    write_manifest(tmp_path / "z" / "base", "data.stat", "inputs: {}\noutputs: {}\n")
    text_client.open(uri, pipeline(block("a", "data.stat", args="{uri: /a}")))
    published = text_client.wait(lambda message: (message.get("params") or {}).get("diagnostics"))
    assert [each["code"] for each in published["params"]["diagnostics"]] == ["unknown-arg"]


def test_workspace_folders_come_and_go(connect, tmp_path):
    write_manifest(tmp_path / "tools", "x.a")
    client, tools = connect(tmp_path / "work"), [{"uri": (tmp_path / "tools").as_uri(), "name": "tools"}]
    uri = client.open((tmp_path / "work" / "p.yaml").as_uri(), USES_X)
    for added, removed, codes in ((tools, [], []), ([], tools, ["unknown-block"])):
        client.notify("workspace/didChangeWorkspaceFolders", event={"added": added, "removed": removed})
        assert client.codes(uri) == codes


def test_a_broken_lockfile_is_pointed_to(text_client, tmp_path, uri):
    text_client.open(uri, pipeline(block("a", "data.stat", args="{uri: /a}")))
    (lockfile := tmp_path / "p.spade.lock.yaml").write_text("bindings: [")
    changed(text_client, lockfile, 1)
    (found,) = text_client.diagnostics(uri)
    assert (found["code"], found["relatedInformation"][0]["location"]["uri"]) == ("invalid-lockfile", lockfile.as_uri())


def test_workspace_symbols_cover_closed_files_and_unsaved_text(client, tmp_path, uri):
    (tmp_path / "closed.yaml").write_text(pipeline(block("tiles_closed", "x.a") + block("other", "x.a")))
    (tmp_path / "p.spade.yaml").write_text(pipeline(block("tiles_stale", "x.a")))
    client.open(uri, pipeline(block("tiles_open", "x.a")))
    assert [each["name"] for each in client.request("workspace/symbol", query="TLs")] == [
        "@tiles_open",
        "@tiles_closed",
    ]


@pytest.mark.parametrize(("text", "has_neighbour"), [("id: x.b\n", False), ("", True), ("id: b\n", True)])
def test_a_manifest_that_is_just_begun_gets_help(client, tmp_path, text, has_neighbour):
    if has_neighbour:
        write_manifest(tmp_path / "x", "x.a")
    uri = client.open((tmp_path / "x" / "blocks" / "b.yaml").as_uri(), text)
    assert "version" in [item["label"] for item in client.ask("completion", uri, (1, 0))["items"]]


def test_the_first_file_of_a_new_collection_is_offered_the_skeleton(client, tmp_path):
    uri = client.open((tmp_path / "words" / "blocks" / "longest.yaml").as_uri(), "")
    for typed in ("", "i"):
        client.change(uri, typed)
        texts = [item["textEdit"]["newText"] for item in client.ask("completion", uri, (0, len(typed)))["items"]]
        assert any("words.longest" in text and "outputs:" in text for text in texts)
        assert client.codes(uri) == []
    client.change(uri, "id: words.longest\n")
    assert set(client.codes(uri)) == {"invalid-manifest"}


def test_an_empty_file_that_turns_out_to_be_another_tools_is_left_alone(client, tmp_path):
    uri = client.open((tmp_path / "blocks" / "hero.yaml").as_uri(), "")
    for typed in ("name", "name:", FOREIGN["blocks/hero.yaml"]):
        client.change(uri, typed)
    assert (client.diagnostics(uri), client.ask("completion", uri, (2, 0))) == ([], None)
    (tmp_path / "blocks").mkdir()
    (tmp_path / "blocks" / "hero.yaml").write_text(FOREIGN["blocks/hero.yaml"])
    changed(client, tmp_path / "blocks" / "hero.yaml", 1)
    assert client.diagnostics(client.open((tmp_path / "blocks" / "footer.yaml").as_uri(), "")) is None
