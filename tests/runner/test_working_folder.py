"""What a block is given, and what it must leave."""

import json
import math

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from spade_blocks.conventions.yaml_text import yaml_text
from spade_runner.jobs import MapItem, StoredFile
from spade_runner.scheduling.dataflow import gather
from tests.runner.project import tree

TEXT = st.text(max_size=12) | st.sampled_from(["on", "No", "y", "~", "01003", "1e3", "2024-01-01", "<<", "12:30", "="])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXT,
    lambda children: st.lists(children, max_size=3) | st.dictionaries(TEXT, children, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(TEXT, VALUES, max_size=4))
def test_parameters_read_the_same_in_both_versions_of_yaml(args):
    text = yaml_text(args)
    assert repr(yaml.safe_load(text)) == repr(YAML(typ="safe", pure=True).load(text)) == repr(args)


def test_parameters_keep_their_types(project):
    project.add("show", "result < params.yaml", args={"big": 1e6, "huge": 1e21, "on": "no", "nan": math.nan})
    project.run()
    assert project.result("show") == 'big: 1000000.0\nhuge: 1.0e+21\n"on": "no"\nnan: .nan\n'


def test_the_environment_holds_only_what_is_promised(project, monkeypatch):
    for name in ("TZ", "PRIVATE", "AWS_ACCESS_KEY_ID", "https_proxy"):
        monkeypatch.setenv(name, "x")
    script = 'touch "$XDG_CACHE_HOME/x"; test -f "$SPADE_BLOCK_MANIFEST"; env | cut -d= -f1 | result'
    project.add("offline", script)
    project.add("online", script, fields={"network": True})
    project.run()
    offline, online = (set(project.result(block).split()) for block in ("offline", "online"))
    assert {"PATH", "TZ", "SPADE_SECRETS"} <= offline
    assert {"AWS_ACCESS_KEY_ID", "https_proxy"} <= online - offline
    assert "PRIVATE" not in online


@pytest.mark.parametrize(
    ("kind", "script", "cause"),
    [
        ("file", "true", "without writing the folder outputs/out/"),
        ("collection", "true", "without writing the folder outputs/out/"),
        ("json", "mkdir outputs/out", "without writing a file in outputs/out/"),
        ("file", "mkdir outputs/out; ln -s gone outputs/out/x", "outputs/out/x is a link that leads nowhere"),
        ("directory", "mkdir outputs/out; ln -s .. outputs/out/x", "in a circle"),
        ("file", "mkdir outputs/out; mkfifo outputs/out/x", "neither a file nor a folder"),
        ("file", "kill -SEGV $$", "signal 11"),
    ],
)
def test_a_block_that_does_not_deliver_is_the_one_that_fails(project, kind, script, cause):
    project.add("lazy", script, outputs={"out": kind})
    project.add("next", src="lazy")
    failure = project.fail()
    assert failure.block == "@lazy"
    assert cause in failure.message


def test_an_empty_collection_is_fine(project):
    project.add("none", "mkdir outputs/out", outputs={"out": "collection"})
    project.add("count", "ls inputs/src | result", src="none")
    project.run()
    assert project.result("count") == ""


@pytest.mark.parametrize("link", ["ln -s", "ln"])
def test_a_linked_output_becomes_a_copy(project, tmp_path, link):
    (mine := tmp_path / "mine").write_text("old")
    before = mine.stat().st_mtime_ns
    project.add("linker", f"mkdir outputs/out; {link} {mine} outputs/out/result.txt")
    logs = project.run()[0].logs
    assert mine.stat().st_mtime_ns == before
    mine.write_text("new")
    assert tree(logs / "linker/outputs") == {"out/result.txt": b"old"}


@pytest.mark.parametrize(
    ("names", "gathered"),
    [
        ("tile.v2.tif", "001.tif"),
        ("README", "001"),
        ("a.dbf a.shp a.shp.xml", "001.dbf 001.shp 001.shp.xml"),
        ("a.tif b.tif", "001_a.tif 001_b.tif"),
        ("a.zarr/0 a.zarr/1", "001.zarr/0 001.zarr/1"),
    ],
)
def test_gathered_names(names, gathered):
    item = MapItem("key", [StoredFile(name, "", "digest", 0, 0) for name in names.split()], False)
    assert [file.name for file in gather([item])] == gathered.split()


def test_text_order_is_item_order_past_999():
    names = [file.name for file in gather([MapItem("", [StoredFile("x.tif", "", "digest", 0, 0)], False)] * 1000)]
    assert (names[0], names[-1], names) == ("0001.tif", "1000.tif", sorted(names))


def expansion(project, text, before=""):
    (project.collection / "expansion").write_bytes(text if isinstance(text, bytes) else text.encode())
    project.map("items", f'mkdir outputs/out; {before}\ncp "${{0%/*}}/expansion" outputs/out/expansion.yaml')
    project.add("each", "(cd inputs/src; grep -R . | sort) | result", src="items")
    project.reduce("all", src="each")


def test_item_paths_start_at_the_working_folder_or_the_output(project):
    make = "echo 1 > a; echo 2 > outputs/out/b; mkdir -p d/e; echo 3 > d/e/f; echo 4 > d/g"
    expansion(project, "items: [&a {path: ./a, key: 12:30}, {path: b, key: 007}, {path: d/, key: ../..}, *a]", make)
    report = project.run()
    assert project.result("all") == "a:1;b:2;e/f:3\ng:4;a:1;"
    keys = {event.name: event.keys for event in report if event.event == "invocation"}
    assert [keys[f"each.{index}"] for index in range(3)] == [["12:30"], ["007"], ["../.."]]


def test_names_and_keys_may_be_any_text(project):
    name = "-é 😀 $(x) [b]"
    expansion(project, json.dumps({"items": [{"path": name, "key": "\ud800\n😀"}]}), f"echo 1 > './{name}'")
    report = project.run()
    assert project.result("all") == f"{name}:1;"
    assert any('"keys":["\ufffd\\n😀"]' in event.model_dump_json() for event in report)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("items: [{path: gone, key: k}]", "'gone' is neither in"),
        ("items: [{path: ../../../../../.gitignore, key: k}]", "leads outside"),
        ("items: [{path: /bin/sh, key: k}]", "leads outside"),
        ("items: [{path: way-out, key: k}]", "leads outside"),
        ("items: [{path: d, key: k}]", "leads outside"),
        ("items: [{path: loop, key: k}]", "in a circle"),
        ('items: [{path: "a\\0b", key: k}]', "is neither in"),
        ("items: [{key: k}]", "needs a `path`"),
        ("items: 3", "must hold `items`"),
        ("", "must hold `items`"),
        ("items: [", "not valid YAML"),
        (b"\xff\x00\x01", "not valid YAML"),
        pytest.param("[" * 100_000, "nested deeper", id="deep"),
    ],
)
def test_a_bad_expansion_fails_the_map(project, text, cause):
    expansion(project, text, "mkdir d loop; ln -s /bin/sh outputs/out/way-out; ln -s /bin/sh d/sh; ln -s . loop/self")
    failure = project.fail()
    assert failure.block == "@items"
    assert cause in failure.message


def test_each_expansion_of_a_map_gives_its_own_item(project):
    script = "expand_words a b; mv outputs/out outputs/other; printf n | result; mv outputs/out outputs/note"
    project.map(
        "pairs", f"{script}; expand_words x y", outputs={"out": "expansion", "other": "expansion", "note": "file"}
    )
    project.add("each", a="pairs.other", b="pairs.out", c="pairs.note")
    project.reduce("all", src="each")
    project.run()
    assert project.result("all") == "axn;byn;"
