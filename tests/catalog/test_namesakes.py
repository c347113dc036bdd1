"""Two manifests with one id."""

import json
import shutil

import pytest

from tests.catalog.checked import findings
from tests.tools import spade_lsp, write_manifest


def test_check_reports_both_and_offers_the_copy_its_own_id(tmp_path):
    first = write_manifest(tmp_path / "x", "x.a")
    copy = shutil.copy(first, first.with_name("b.yaml"))
    text = first.read_text()
    assert findings(first) == [("duplicate-manifest", "x.a", [])]
    assert findings(copy) == [("duplicate-manifest", "x.a", [text.replace("x.a", "x.b")])]
    result = spade_lsp("check", ".", "--format", "json", cwd=tmp_path)
    assert result.returncode == 0
    assert [each["message"] for each in json.loads(result.stdout)] == [
        f"`x.a` is also the id of `{name}`, and a pipeline gets only one of them" for name in ("b.yaml", "a.yaml")
    ]


@pytest.mark.parametrize(("folder", "ids"), [("y", ["y.a"]), ("x copy", [])])
def test_a_copy_in_the_next_collection_is_reported_there(tmp_path, folder, ids):
    first, copy = write_manifest(tmp_path / "x", "x.a"), write_manifest(tmp_path / folder, "x.a")
    fixed = [first.read_text().replace("x.a", each) for each in ids]
    assert (findings(first), findings(copy)) == ([], [("duplicate-manifest", "x.a", fixed)])


@pytest.mark.parametrize("folders", [("one/x", "two/x"), ("one", "two"), ("x/1.0.0", "x/1.1.0"), ("x", "study/x")])
def test_projects_and_releases_may_each_have_their_own(tmp_path, folders):
    paths = [write_manifest(tmp_path / folder, "x.a") for folder in folders]
    assert list(map(findings, paths)) == [[], []]


def test_a_link_to_a_collection_is_no_second_one(tmp_path):
    path = write_manifest(tmp_path / "x-1.2", "x.a")
    (tmp_path / "x").symlink_to("x-1.2")
    assert findings(path) == []
