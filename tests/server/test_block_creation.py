"""The quick fix that creates an unknown block type."""

import subprocess
import sys

import pytest

from spade_lsp.ide.starter_block import SCRIPTS
from spade_lsp.server.documents import path_of
from spade_lsp.workspace.library import Library
from spade_lsp.workspace.new_blocks import new_blocks
from tests.server.buffers import edited
from tests.server.client import CAPABLE
from tests.server.test_editing import line
from tests.sources import block, pipeline
from tests.tools import require, spade_lsp, write_manifest

CREATING = CAPABLE | {"workspace": {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}}}
TABLE = 'site,tree height,note\n007,1.5,"Zürich, ""old"""\n012,2.5,\n'


def using(name):
    return pipeline(
        block("trees", "table.read", args="{uri: trees.csv}")
        + block("own", name, '["@trees"]')
        + block("tall", "base.filter_rows", '["@own"]', """{expression: '"tree height" > 1'}""")
        + block("saved", "table.write", '["@tall"]', "{uri: saved.csv}")
    )


def apply(edit):
    for change in edit["documentChanges"]:
        if change.get("kind") == "create":
            (path := path_of(change["uri"])).parent.mkdir(parents=True, exist_ok=True)
            path.touch(exist_ok=False)
        else:
            path = path_of(change["textDocument"]["uri"])
            path.write_text(edited(path.read_text(), change["edits"]))


def offered(folder, name):
    found = new_blocks(name, folder, Library().catalog_for(folder))
    return {each.language: sorted(path.relative_to(folder).as_posix() for path in each.files) for each in found}


@pytest.mark.parametrize(("name", "language"), [("stats.trend", "Python"), ("site.my-map", "Python"), ("a.b", "R")])
def test_a_created_block_runs_as_it_is(connect, tmp_path, uri, name, language):
    if language == "R":
        require("Rscript")
    (tmp_path / "trees.csv").write_text(TABLE, encoding="utf-8")
    path_of(uri).write_text(using(name))
    client = connect(tmp_path, capabilities=CREATING, options={"data": False})
    client.open(uri, using(name))
    action = next(
        each for each in client.actions(uri, line(4)) if each["title"] == f"Create block {name} in {language}"
    )
    apply(action["edit"])
    client.response(client.command(action["command"]["command"], *action["command"]["arguments"]))
    [shown] = client.sent("window/showDocument")
    assert "inputs/table" in path_of(shown["uri"]).read_text()

    ran = spade_lsp("run", path_of(uri))
    assert (ran.returncode, "warning" in ran.stdout + ran.stderr) == (0, False), ran.stderr
    assert (tmp_path / "saved.csv").read_text(encoding="utf-8-sig") == TABLE


@pytest.mark.parametrize("language", SCRIPTS)
@pytest.mark.parametrize("table", ["h\n1\n\n3\n", "a,a,b\n1,2,3\n", f"shape,n\n{'1 ' * 70_000},1\n"], ids=len)
def test_a_created_script_loses_nothing(tmp_path, language, table):
    for name, text in {"inputs/table/a.csv": table, "outputs/.keep": "", "script": SCRIPTS[language]}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    subprocess.run([require("Rscript") if language == "R" else sys.executable, "script"], cwd=tmp_path, check=True)
    assert (tmp_path / "outputs/result/result.csv").read_text().replace('"', "") == table


def test_a_spelling_comes_first_and_creating_needs_the_capability(connect, tmp_path, uri):
    def titles(capabilities):
        client = connect(tmp_path, capabilities=capabilities, options={"data": False})
        client.open(uri, pipeline(block("a", "tabel.read") + block("b", "tabel.read")))
        return [(each["title"], each.get("isPreferred")) for each in client.actions(uri, line(3), only=["quickfix"])]

    spellings = titles(CAPABLE)
    assert spellings[0][1]
    assert not any("Create" in title for title, _ in spellings)
    assert titles(CREATING) == [*spellings, *((f"Create block tabel.read in {each}", None) for each in ("Python", "R"))]


def test_a_new_collection_goes_beside_the_pipeline(tmp_path):
    assert offered(tmp_path, "my-trees.fit") == {
        "Python": ["my-trees/blocks/fit.yaml", "my-trees/my_trees/fit.py", "my-trees/pyproject.toml"],
        "R": ["my-trees/R/fit.R", "my-trees/blocks/fit.yaml"],
    }


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        (["R/old.R"], {"R": ["lib/x/R/new.R", "lib/x/blocks/new.yaml"]}),
        (["pyproject.toml"], {"Python": ["lib/x/blocks/new.yaml", "lib/x/x/new.py"]}),
        (["pyproject.toml", "src/x/old.py"], {"Python": ["lib/x/blocks/new.yaml", "lib/x/src/x/new.py"]}),
        (["R/new.R"], {}),
        (["R/old.R", "blocks/new.yaml/in-the-way"], {}),
        (["pyproject.toml", "x"], {}),
        (["Cargo.toml"], {}),
    ],
)
def test_a_collection_keeps_its_place_its_language_and_its_files(tmp_path, files, wanted):
    write_manifest(tmp_path / "lib/x", "x.old")
    for name in files:
        (path := tmp_path / "lib/x" / name).parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    assert offered(tmp_path, "x.new") == wanted


@pytest.mark.parametrize(
    "name", ["base.mine", "data.fia", "table.mine", "mine", "", "a.b.c", "../a.b", "a.b c", "a.b\n"]
)
def test_no_block_is_created_in_a_bundled_collection_or_under_an_unfit_name(tmp_path, name):
    assert offered(tmp_path, name) == {}
