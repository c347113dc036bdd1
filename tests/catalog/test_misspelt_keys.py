import pytest

from spade_lsp.workspace.discovery import BUNDLED
from tests.catalog.checked import findings, with_input, written
from tests.tools import FIXTURES

FULL = """\
id: x.a
version: 1.0.0
kind: standard
network: true
description: A block.
entrypoint: a
env: [HOME]
inputs:
  scenes: {type: collection, item_type: file, optional: true}
  mode: {type: string, default: a, choices: [a, b]}
  bands:
    type: string
    syntax: json-records
    fields:
      name: {type:  number, optional: false}
outputs:
  image: {type:   file, format: COG}
"""


@pytest.mark.parametrize(
    ("right", "typo"),
    [
        ("kind:", "knid"),
        ("kind:", "Kind"),
        ("network:", "netwrok"),
        ("description:", "discripton"),
        ("entrypoint:", "entry_point"),
        ("env:", "envs"),
        ("optional: true", "optinal"),
        ("optional: true", "opitonl"),
        ("item_type:", "itemType"),
        ("item_type:", "item-type"),
        ("default:", "defualt"),
        ("choices:", "choice"),
        ("syntax:", "sytnax"),
        ("fields:", "feilds"),
        ("type:  number", "typ"),
        ("optional: false", "optinal"),
        ("format:", "fromat"),
    ],
)
def test_a_misspelt_key_is_respelt_at_every_level(tmp_path, right, typo):
    text = FULL.replace(right, typo + right[right.index(":") :])
    assert findings(written(tmp_path, text)) == [("unknown-key", typo, [FULL])]


@pytest.mark.parametrize(
    ("right", "typo"),
    [("id:", "ID"), ("version:", "verison"), ("inputs:", "input"), ("outputs:", "ouputs"), ("type:   file", "tpye")],
)
def test_the_error_of_a_missing_key_has_the_same_fix(tmp_path, right, typo):
    found = findings(written(tmp_path, FULL.replace(right, typo + right[right.index(":") :])))
    assert sorted((code, fixed) for code, _, fixed in found) == [("invalid-manifest", [FULL]), ("unknown-key", [FULL])]


def test_a_key_that_is_foreign_on_purpose_is_no_typo(tmp_path):
    port = (
        "type: file, options: [a], dtype: int, required: true, unit: m, min: 0, formula: a, yields: {a: b}, _format: a"
    )
    others = [
        "author",
        "license",
        "name",
        "tags",
        "venv",
        "find",
        "uid",
        "x-kind",
        "_kind",
        ".kind",
        "notebook",
        "é",
        '""',
    ]
    assert findings(written(tmp_path, with_input(port) + "".join(f"{key}: a\n" for key in others))) == []


def test_the_names_of_ports_are_free(tmp_path):
    assert findings(written(tmp_path, with_input("type: file").replace(" n:", " knid:"))) == []


def test_a_typo_that_ports_share_is_reported_once(tmp_path):
    text = "id: x.a\nversion: 1\nx-port: &p {type: file, optinal: true}\ninputs: {a: *p, b: {<<: *p}}\noutputs: {}\n"
    assert findings(written(tmp_path, text)) == [("unknown-key", "optinal", [text.replace("optinal", "optional")])]


def test_our_own_manifests_get_no_warning():
    folders = BUNDLED, FIXTURES / "collections", FIXTURES / "examples"
    paths = [path for folder in folders for path in folder.glob("**/blocks/*.yaml")]
    assert len(paths) > 30
    assert [(path, each) for path in paths for each in findings(path) if each[0] != "invalid-manifest"] == []
