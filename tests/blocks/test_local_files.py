import hashlib
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.blocks.harness import command_for
from tests.blocks.versions import source_fingerprint


@pytest.fixture
def tree(tmp_path):
    for name in ("in/a.csv", "in/ab.txt", "in/.b.csv", "in/B.CSV", "in/[x]?.csv", "in/abc/d.csv", "inner.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "in/abc/loop").symlink_to(tmp_path / "in")
    (tmp_path / "in/dangling.csv").symlink_to("nowhere")
    return tmp_path


def test_ways_to_name_a_file(run, tmp_path, monkeypatch):
    (file := tmp_path / "a b%20#?.csv").write_text("x")
    (tmp_path / "sub").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path))
    for uri in (
        str(file),
        file.as_uri(),
        "FILE://localhost" + file.as_uri()[7:],
        f"sub/../{file.name}",
        f"~/{file.name}",
    ):
        outcome = run("data.read", uri=uri, format="")
        assert outcome.files("file") == {file.name: b"x"}
        assert not outcome.output(f"file/{file.name}").samefile(file)


@pytest.mark.parametrize(
    ("uri", "message"),
    [
        ("in/nope.csv", "nope.csv: not found"),
        ("in", "is a folder"),
        ("pipe", "not a file"),
        ("file://in/a.csv", "write file:///absolute/path"),
        ("nope://a/b", "no fsspec driver is installed for nope://"),
        ("memory://a", "not found"),
    ],
)
@pytest.mark.parametrize("block", ["data.read", "data.stat"])
def test_what_cannot_be_read(run, tree, block, uri, message):
    os.mkfifo(tree / "pipe")
    assert message in run(block, uri=uri).error
    assert source_fingerprint(block, {"uri": uri}, tree) is None


@pytest.mark.parametrize(
    ("uri", "package"), [("gcs://b/k", "gcsfs"), ("az://c/k", "adlfs"), ("webdav://h/k", "webdav4")]
)
def test_a_missing_driver_is_named(run, monkeypatch, uri, package):
    monkeypatch.setitem(sys.modules, package, None)
    assert f"pip install '{package}'" in run("data.read", uri=uri).error


@pytest.mark.parametrize(
    ("uri", "names"),
    [
        ("in/", [".b.csv", "B.CSV", "[x]?.csv", "a.csv", "ab.txt"]),
        ("in", [".b.csv", "B.CSV", "[x]?.csv", "a.csv", "ab.txt"]),
        ("in/*.csv", [".b.csv", "[x]?.csv", "a.csv"]),
        ("in/*b*t", ["ab.txt"]),
        ("in/[x]?*", ["[x]?.csv"]),
        ("in/a", ["a.csv", "ab.txt"]),
        ("*/a.csv", []),
        ("nope/", []),
    ],
)
def test_read_collection(run, tree, uri, names):
    outcome = run("data.read_collection", uri=uri, max_items=0)
    assert outcome.files("files") == {name: f"in/{name}".encode() for name in names}
    assert any("no file matches" in line for line in outcome.warnings) == (not names)


def test_a_file_that_a_pattern_misses_only_by_case_is_named(run, tmp_path):
    for name in ("a.csv", "b.CSV", "c.txt"):
        (tmp_path / name).write_text("x")
    outcome = run("data.read_collection", uri="*.csv")
    assert outcome.files("files") == {"a.csv": b"x"}
    assert outcome.warnings == ['left out "b.CSV", since "*.csv" minds case']


def test_a_link_to_nothing_that_a_pattern_matches_is_named(run, tmp_path):
    (tmp_path / "a.csv").write_text("x")
    for name in ("b.csv", "c.txt"):
        (tmp_path / name).symlink_to("unmounted")
    assert run("data.read_collection", uri="*.csv").warnings == ['left out "b.csv", since each is a link to nothing']


def test_read_collection_refusals(run, tree):
    assert "`**` is not supported" in run("data.read_collection", uri="**/a.csv").error
    too_many = run("data.read_collection", uri="in/", max_items=4)
    assert too_many.error.startswith("5 files match")
    assert not (too_many.folder / "outputs").exists()
    assert len(run("data.read_collection", uri="in/", max_items=5).files("files")) == 5


@pytest.mark.parametrize(
    ("uri", "recursive", "names"),
    [("in/a", False, ["a.csv", "ab.txt"]), ("in/a", True, ["a.csv", "ab.txt", "abc/d.csv"]), ("in/*", True, [])],
)
def test_list(run, tree, uri, recursive, names):
    listing = run("data.list", uri=uri, recursive=recursive).json("listing")
    assert [(entry["key"], entry["size"]) for entry in listing] == [(f"{tree}/in/{n}"[1:], len(n) + 3) for n in names]


def test_stat(run, tree):
    os.utime(tree / "in/a.csv", (0, 86400))
    assert run("data.stat", uri="in/a.csv").output("metadata/metadata.json").read_text() == (
        '{\n  "content_type": null,\n  "etag": null,\n'
        f'  "key": "{str(tree)[1:]}/in/a.csv",\n  "last_modified": "1970-01-02T00:00:00+00:00",\n  "size": 8\n}}\n'
    )


@pytest.mark.parametrize(
    ("block", "uri"),
    [("data.read", "in/a.csv"), ("data.stat", "in/a.csv"), ("data.read_collection", "in/*.csv"), ("data.list", "in")],
)
def test_a_fingerprint_sees_an_edit_that_keeps_size_and_time(tree, block, uri):
    def settled():
        for _ in range(200):
            if fingerprint := source_fingerprint(block, {"uri": uri}, tree):
                return fingerprint
            time.sleep(0.02)
        pytest.fail("the fingerprint never settled")

    before, status = settled(), (tree / "in/a.csv").stat()
    assert settled() == before
    (tree / "in/a.csv").write_text("IN/A.CSV")
    os.utime(tree / "in/a.csv", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert settled() != before


def test_what_always_runs_and_what_never_needs_to(tree, monkeypatch):
    assert source_fingerprint("base.join", {}, tree) == ()
    assert source_fingerprint("data.write", {"uri": "a"}, tree) is None
    assert source_fingerprint("data.read", {}, tree) is None
    monkeypatch.setattr(time, "time_ns", lambda: (tree / "in/a.csv").stat().st_ctime_ns + 1000)
    assert source_fingerprint("data.read", {"uri": "in/a.csv"}, tree) is None


def test_write_may_repeat_itself_but_not_overwrite_unasked(run, tmp_path):
    receipt = {"bytes": 3, "sha256": hashlib.sha256(b"one").hexdigest(), "uri": "new/a.txt"}
    for _ in range(2):
        assert run("data.write", {"file": "one"}, uri="new/a.txt", overwrite=False).json("receipt") == receipt
    assert "set `overwrite: true`" in run("data.write", {"file": "two"}, uri="new/a.txt").error
    assert (tmp_path / "new/a.txt").read_text() == "one"
    assert os.listdir(tmp_path / "new") == ["a.txt"]


def test_overwriting_keeps_links_and_permissions(run, tmp_path):
    (real := tmp_path / "real").write_text("one")
    real.chmod(0o640)
    (tmp_path / "link").symlink_to(real)
    assert run("data.write", {"file": "two"}, uri="link", overwrite=True).status == 0
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("two", 0o640)


@pytest.mark.parametrize(
    ("uri", "message"),
    [
        ("out/", "end `uri` with a file name"),
        ("in", "a folder has that name"),
        ("inner.csv/a", "is a file"),
        ("pipe", "not a file"),
    ],
)
def test_where_one_cannot_write(run, tree, uri, message):
    os.mkfifo(tree / "pipe")
    assert message in run("data.write", {"file": "x"}, uri=uri, overwrite=True).error


def test_sidecars_travel_with_their_file(run, tmp_path):
    shapefile = {f"roads.{ending}": ending for ending in ("cpg", "dbf", "shp", "shp.xml", "shx")}
    assert run("data.write", {"file": shapefile}, uri="ways.v2.shp").json("receipt")["bytes"] == 3
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        f"ways.v2.{e}": e for e in shapefile.values()
    }


def test_a_shapefile_read_alone_is_announced(run, tmp_path):
    (tmp_path / "roads.shp").touch()
    assert "without its .dbf" in run("data.read", uri="roads.shp").warnings[0]


def test_write_collection_names_what_a_longer_one_left(run, tmp_path):
    (tmp_path / "notes.txt").touch()
    assert run("data.write_collection", {"files": {"001.csv": "a", "002.csv": "b"}}, uri=".").lines == []
    assert 'also holds "002.csv",' in run("data.write_collection", {"files": {"001.csv": "a"}}, uri=".").warnings[0]
    assert (tmp_path / "002.csv").exists()


def test_write_collection_finds_every_clash_first(run, tmp_path):
    (tmp_path / "b").write_text("old")
    files = {"files": {"a": "1", "b": "2"}}
    assert "exists with other content" in run("data.write_collection", files, uri=".").error
    assert os.listdir(tmp_path) == ["b"]
    receipts = run("data.write_collection", files, uri="./", overwrite=True).json("receipts")
    assert [receipt["uri"] for receipt in receipts] == [(tmp_path / name).as_uri() for name in "ab"]
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == files["files"]
    assert run("data.write_collection", {"files": {}}, uri="empty").json("receipts") == []


@pytest.mark.parametrize("killed", [False, True])
def test_a_write_that_is_cut_short_leaves_the_destination_alone(run, tmp_path, killed):
    """A limit on file size stops the copy midway: with an error as on a full disk, or by killing the process."""
    (tmp_path / "a").write_text("old")
    inputs, args = {"file": "x" * 100_000}, {"uri": "a", "overwrite": True}
    limit = "import resource, signal; resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))"
    death = "; resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); signal.signal(signal.SIGXFSZ, signal.SIG_DFL)"
    command = command_for("data.write", run.stage(inputs, args), tmp_path, before=limit + death * killed)
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == (-signal.SIGXFSZ if killed else 1)
    assert process.stderr == ("" if killed else f"cannot write {tmp_path}/a: File too large\n")
    assert len(os.listdir(tmp_path)) == 1 + killed
    assert run("data.read_collection", uri=".").files("files") == {"a": b"old"}

    assert run("data.write", inputs, **args).status == 0
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a": inputs["file"]}
