"""Where manifests come from, and which wins."""

import os
from pathlib import Path

import pytest

from spade_lsp.syntax.source import Source
from spade_lsp.workspace.checking import Checker
from spade_lsp.workspace.library import Library
from tests.sources import pipeline
from tests.tools import write_manifest


def origin(library, folder, name="x.a", version=None):
    found = library.catalog_for(folder).find(name, version)
    return found and Path(found.source.path).parent.parent


def test_the_order_of_precedence(tmp_path, monkeypatch):
    monkeypatch.setenv("SPADE_DIR", str(tmp_path / "home"))
    project = tmp_path / "repository" / "project"
    (tmp_path / "repository" / ".git").mkdir(parents=True)
    places = [
        tmp_path / "named/base",
        project / "deep/er",
        project.parent / "other",
        tmp_path / "home/blocks/base/1.0.0",
    ]
    files = [write_manifest(place, "base.join") for place in places]
    for place, file in zip(places, files, strict=True):
        assert origin(Library([tmp_path / "named"]), project, "base.join") == place
        file.unlink()
    assert Library().catalog_for(project).find("base.join").provenance == "bundled"


def test_the_newest_installed_version_unless_one_is_pinned(tmp_path, monkeypatch):
    monkeypatch.setenv("SPADE_DIR", str(tmp_path))
    for version in ("0.9.0", "0.10.0", "0.10.0-rc1"):
        write_manifest(tmp_path / "blocks" / "x" / version, "x.a")
    assert [origin(Library(), None, version=pin).name for pin in (None, "0.9.0", "7")] == ["0.10.0", "0.9.0", "0.10.0"]


@pytest.mark.parametrize("folder", [".hidden", "node_modules/x", "build/x", "env/lib", "sub/generated"])
def test_hidden_ignored_and_dependency_folders_are_skipped(tmp_path, folder):
    write_manifest(tmp_path / folder, "x.a")
    write_manifest(tmp_path / "sub" / "kept", "x.b")
    (tmp_path / ".gitignore").write_text("!\n/build/\n")
    (tmp_path / "sub" / ".gitignore").write_text("generated\n")
    (tmp_path / "env").mkdir(exist_ok=True)
    (tmp_path / "env" / "pyvenv.cfg").touch()
    assert (origin(Library(), tmp_path), origin(Library(), tmp_path, "x.b")) == (None, tmp_path / "sub" / "kept")


def test_link_loops_pipes_and_broken_manifests_hide_nothing(tmp_path):
    folder = write_manifest(tmp_path / "x", "x.a").parent
    (tmp_path / "loop").symlink_to(tmp_path)
    (folder / "self.yaml").symlink_to(folder / "self.yaml")
    os.mkfifo(folder / "pipe.yaml")
    (folder / "binary.yaml").write_bytes(b"\xff\xfe\x00")
    (folder / "b.yaml").write_text("id: x.b\ninputs: [\n")
    visible = Library().catalog_for(tmp_path).visible
    assert {name: bool(each.manifest) for name, each in visible.items() if name.startswith("x.")} == {
        "x.a": True,
        "x.b": False,
        "x.binary": False,
    }


def test_a_type_is_not_called_unknown_while_the_search_goes_on(tmp_path):
    for number in range(600):
        (tmp_path / f"crowd{number}").mkdir()
    write_manifest(tmp_path / "z" / "far", "x.a")
    library = Library(blocking_search=False)
    assert origin(library, tmp_path) is None
    source = Source(pipeline('- {id: "@a", name: x.a}\n'))
    assert Checker(tmp_path / "p.yaml").analyze(source, "pipeline", library).diagnostics == []


def test_a_catalog_is_kept_until_a_manifest_changes(tmp_path):
    file, library = write_manifest(tmp_path, "x.a"), Library()
    first = library.catalog_for(tmp_path)
    library.refresh()
    assert library.catalog_for(tmp_path) is first
    file.write_text(file.read_text() + "description: New.\n")
    library.refresh()
    assert library.catalog_for(tmp_path).find("x.a").manifest.description == "New."


@pytest.mark.parametrize("is_named", [False, True])
def test_a_clone_hides_an_installed_collection_only_once_it_is_built(tmp_path, monkeypatch, is_named):
    monkeypatch.setenv("SPADE_DIR", str(tmp_path / "home"))
    clone, installed = tmp_path / "project/x", tmp_path / "home/blocks/x/1.0.0"
    write_manifest(clone, "x.a")
    write_manifest(clone, "x.new")
    write_manifest(installed, "x.a")
    (clone / "go.mod").write_text("module x")
    library = Library([clone] * is_named)
    catalog = library.catalog_for(clone.parent)
    assert (origin(library, clone.parent), origin(library, clone.parent, "x.new")) == (installed, clone)
    assert (
        catalog.clone_notice(catalog.find("x.a")) == f"{clone} is not built, so the installed {installed} runs instead"
    )
    (clone / "x").touch(0o755)
    library.refresh()
    catalog = library.catalog_for(clone.parent)
    assert (origin(library, clone.parent), catalog.clone_notice(catalog.find("x.a"))) == (clone, None)
