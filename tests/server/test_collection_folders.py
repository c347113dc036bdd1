"""A collection's folder is moved, renamed, deleted or restored while pipelines use it."""

import shutil

import pytest

from spade_lsp.workspace.walking import patterns_of
from tests.sources import block, pipeline
from tests.tools import write_manifest

USES_X = pipeline(block("a", "x.a"))
CREATED, DELETED = 1, 3
WATCH_KINDS = {CREATED: 1, DELETED: 4}


def report(client, *changes):
    """As VS Code does: only the folder itself, and only if a watcher's glob matches that very path."""
    (registration,) = client.sent("client/registerCapability")[0]["registrations"]
    watched = [
        {"uri": path.as_uri(), "type": change}
        for path, change in changes
        if any(
            patterns_of([watcher["globPattern"]]).match_file(path.name) and watcher.get("kind", 7) & WATCH_KINDS[change]
            for watcher in registration["registerOptions"]["watchers"]
        )
    ]
    if watched:
        client.notify("workspace/didChangeWatchedFiles", changes=watched)


def move(client, old, new):
    old.rename(new)
    report(client, (new, CREATED), (old, DELETED))


def manifest_in_use(client, uri):
    return client.ask("definition", uri, (3, USES_X.splitlines()[3].index("x.a")))["uri"]


@pytest.mark.parametrize(
    ("collection", "old", "new"),
    [("x", "x", "y"), ("x-1.2", "x-1.2", "x-1.3"), ("group/x", "group", "team"), ("x", "x", "tools/x")],
)
def test_a_moved_collection_is_followed(client, tmp_path, uri, collection, old, new):
    (tmp_path / "tools").mkdir()
    path = write_manifest(tmp_path / collection, "x.a")
    client.open(uri, USES_X)
    assert manifest_in_use(client, uri) == path.as_uri()
    move(client, tmp_path / old, tmp_path / new)
    moved = tmp_path / new / path.relative_to(tmp_path / old)
    assert (client.codes(uri), manifest_in_use(client, uri)) == ([], moved.as_uri())


@pytest.mark.parametrize("name", ["x", "x-1.2", ".named"])
def test_a_collection_is_lost_and_restored(connect, tmp_path, uri, name):
    write_manifest(folder := tmp_path / name, "x.a")
    client = connect(tmp_path, options={"blocks": [".named"]})
    client.open(uri, USES_X)
    assert client.codes(uri) == []
    move(client, folder, tmp_path / ".trash")
    assert client.codes(uri) == ["unknown-block"]
    move(client, tmp_path / ".trash", folder)
    assert client.codes(uri) == []
    shutil.rmtree(folder)
    report(client, (folder, DELETED))
    assert client.codes(uri) == ["unknown-block"]


def test_a_tab_that_is_left_at_the_old_place_does_not_hide_the_new_one(client, tmp_path, uri):
    path = write_manifest(tmp_path / "x", "x.a")
    client.open(uri, USES_X)
    left = client.open(path.as_uri(), path.read_text())
    assert manifest_in_use(client, uri) == left
    move(client, tmp_path / "x", tmp_path / "y")
    assert (manifest_in_use(client, uri), client.codes(left)) == ((tmp_path / "y/blocks/a.yaml").as_uri(), [])


def test_without_file_watching_one_save_follows_a_move(connect, tmp_path, uri):
    write_manifest(tmp_path / "x", "x.a")
    client = connect(tmp_path, capabilities={})
    client.open(uri, USES_X)
    assert client.codes(uri) == []
    (tmp_path / "x").rename(tmp_path / "y")
    client.notify("textDocument/didSave", textDocument={"uri": uri})
    assert (client.codes(uri), manifest_in_use(client, uri)) == ([], (tmp_path / "y/blocks/a.yaml").as_uri())


def test_what_a_run_writes_rechecks_nothing(client, tmp_path, uri):
    write_manifest(tmp_path / "x", "x.a")
    client.open(uri, USES_X)
    before = client.sent("textDocument/publishDiagnostics")
    write_manifest(tmp_path / ".spade" / "copy", "x.a")
    (tmp_path / "results" / "p").mkdir(parents=True)
    report(client, *((tmp_path / name, CREATED) for name in (".spade", ".spade/copy", "results", "results/p")))
    assert client.sent("textDocument/publishDiagnostics") == before
