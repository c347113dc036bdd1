"""Collections in each language, as their authors write them."""

import json
import os
import shutil
import subprocess

import pytest

from spade_runner.preparation.commands import build_notice, find_collection
from tests.runner.collection_files import PYTHON_BLOCK, use, write
from tests.runner.project import PRELUDE
from tests.tools import missing, require


@pytest.mark.parametrize(
    ("folder", "executable", "project_file"),
    [
        ("installed/tools/1.2.0", "tools", {}),
        ("checkout", "target/release/crate", {"Cargo.toml": '[package]\nname = "crate"'}),
        ("checkout", "tool", {"go.mod": "module example.org/me/tool"}),
        ("checkout", "tool", {"package.json": '{"name": "@me/tool"}'}),
    ],
)
def test_an_executable_gets_the_entry(project, tmp_path, folder, executable, project_file):
    use(project, tmp_path / folder, "stem", fields={"entrypoint": "entry"})
    for word in ("old", "new"):
        script = PRELUDE.replace('. "${0%/*}/$1.sh"', f"echo {word} $1 | result")
        write(tmp_path / folder, {executable: script, **project_file})
        project.run(sandbox=True)
        assert project.result("stem") == f"{word} entry\n"


@pytest.mark.parametrize(
    ("entry", "module"),
    [
        (None, "src/my_tools/stem.py"),
        ("other", "my_tools/other.py"),
        ("deep.inside", "src/deep/inside.py"),
        ("src/tiles/enumerate.py", "src/tiles/enumerate.py"),
    ],
)
def test_python_without_dependencies_needs_no_environment(project, tmp_path, entry, module):
    folder = tmp_path / "python"
    use(project, folder, "stem", fields={"entrypoint": entry})
    for word in ("old", "new"):
        write(folder, {"pyproject.toml": '[project]\nname = "my-tools"', module: PYTHON_BLOCK.format(repr(word))})
        project.run(sandbox=True)
        assert project.result("stem") == word
    assert not (folder / ".venv").exists()


SPADELIB_EACH = """
import pathlib
from spadelib import File, get_secret, map_context, run

def handler(src: File, scale: float) -> File:
    [place] = map_context()
    text = pathlib.Path(src.path).read_text()
    pathlib.Path("x.txt").write_text(f"{text} {place.index} {place.key} {place.count} {scale!r} {get_secret('db')}")
    return File(path="x.txt")

run(handler)
"""
SPADELIB_ALL = """
import json, pathlib
from spadelib import File, FileCollection, reduction, run

def handler(src: FileCollection) -> File:
    texts = [pathlib.Path(path).read_text() for path in src.paths]
    gathered = reduction()
    items = [[item.ordinal, item.key, text] for item, text in zip(gathered.items, texts)]
    pathlib.Path("result.txt").write_text(json.dumps([gathered.closes, items]))
    return File(path="result.txt")

run(handler)
"""


def test_blocks_written_on_spadelib(project, tmp_path, monkeypatch):
    # pyenv puts the name on PATH even when that version is not selected.
    if subprocess.run([python := require("python3.12"), "-V"], capture_output=True).returncode:
        missing("a working python3.12")
    monkeypatch.setenv("UV_PYTHON", python)
    monkeypatch.setenv("SPADE_SECRET_STORED", "sesame")
    folder = tmp_path / "python"
    text = '[project]\nname = "tools"\nversion = "1"\nrequires-python = ">=3.12"\ndependencies = ["spadelib~=0.4.0"]'
    write(folder, {"pyproject.toml": text, "src/tools/each.py": SPADELIB_EACH, "src/tools/all.py": SPADELIB_ALL})
    project.map("items", "expand_words 01 no")
    use(project, folder, "each", src="items", args={"scale": 1e21}, fields={"secrets": {"db": "stored"}})
    use(project, folder, "all", src="each", kind="reduce")
    report = project.attempt(sandbox=True)
    if report.status == "failed" and "Failed to fetch" in report[-2].message:
        missing("a package index")
    assert report.status == "succeeded", report[-2]
    items = [[1, "01", "01 0 01 2 1e+21 sesame"], [2, "no", "no 1 no 2 1e+21 sesame"]]
    assert json.loads(project.result("all")) == ["kit.items", items]


R_BLOCK = """
params <- yaml::read_yaml("params.yaml")
values <- scan(list.files("inputs/src", full.names = TRUE), quiet = TRUE)
dir.create("outputs/out")
writeLines(paste(params$on, mean(values) * params$scale), "outputs/out/result.txt")
"""


def test_an_r_block(project, tmp_path):
    if subprocess.run([require("Rscript"), "-e", "library(yaml)"], capture_output=True).returncode:
        missing("R's yaml package")
    write(tmp_path / "stats", {"R/mean.R": R_BLOCK})
    project.add("values", "seq 4 | result")
    use(project, tmp_path / "stats", "mean", src="values", args={"on": "01003", "scale": 1e6})
    project.run(sandbox=True)
    assert project.result("mean") == "01003 2500000\n"


@pytest.fixture(scope="module")
def r_libraries(tmp_path_factory):
    """For each version, a library with the package `probe`, whose one function gives that version."""
    libraries = {version: tmp_path_factory.mktemp("library") for version in ("1.0", "2.0")}
    for version, library in libraries.items():
        source = tmp_path_factory.mktemp("probe")
        description, code = f"Package: probe\nVersion: {version}\n", f"said <- function() '{version}'"
        write(source, {"DESCRIPTION": description, "NAMESPACE": "export(said)", "R/a.R": code})
        command = [require("R"), "CMD", "INSTALL", "--no-test-load", f"--library={library}", source]
        subprocess.run(command, check=True, capture_output=True)
    return libraries


@pytest.mark.parametrize("layout", ["", "{}", "linux-debian-any/{}"])
def test_r_finds_the_packages_in_renv_before_the_users(project, tmp_path, monkeypatch, r_libraries, layout):
    ask = 'cat(sprintf("R-%s/%s", getRversion()[, 1:2], R.version$platform))'
    build = subprocess.run([require("Rscript"), "-e", ask], capture_output=True, text=True).stdout
    library = tmp_path / "stats/renv/library" / layout.format(build)
    # renv links each package to its cache.
    shutil.copytree(r_libraries["2.0"], tmp_path / "cache/probe")
    library.mkdir(parents=True)
    (library / "probe").symlink_to(tmp_path / "cache/probe/probe")
    other = tmp_path / "stats/renv/library/R-3.6/x86_64-pc-linux-gnu" if layout else tmp_path / "own"
    shutil.copytree(r_libraries["1.0"], other)
    monkeypatch.setenv("R_LIBS", str(other))
    write(
        tmp_path / "stats", {"R/say.R": 'dir.create("outputs/out"); cat(probe::said(), file="outputs/out/result.txt")'}
    )
    use(project, tmp_path / "stats", "say")
    project.run(sandbox=True)
    assert project.result("say") == "2.0"


def test_r_comes_from_the_collections_environment(project, tmp_path):
    rscript = PRELUDE.replace('. "${0%/*}/$1.sh"', "echo its own R | result")
    write(tmp_path / "stats", {"R/say.R": "", ".venv/conda-meta/history": "", ".venv/bin/Rscript": rscript})
    use(project, tmp_path / "stats", "say")
    project.run(sandbox=True)
    assert project.result("say") == "its own R\n"


@pytest.mark.parametrize(
    ("folder", "files", "edited", "advice"),
    [
        ("a", {"Cargo.toml": '[package]\nname = "x"', "target/release/x": "#!"}, "src/deep/a.rs", "cargo build"),
        ("a", {"go.mod": "module x", "x": "#!"}, "main.go", "go build"),
        ("a", {"package.json": '{"name": "x"}', "x": "#!"}, "src/index.ts", "bun build"),
        ("a", {"go.mod": "module x", "x": "#!"}, "main_test.go", None),
        ("a", {"go.mod": "module x", "x": "#!"}, "blocks/a.yaml", None),
        ("x/1.2.0", {"go.mod": "module x", "x": "#!"}, "main.go", None),
    ],
)
def test_an_executable_that_is_older_than_its_source_gets_a_notice(tmp_path, folder, files, edited, advice):
    write(tmp_path / folder, {edited: "", **files})
    collection = find_collection(tmp_path / folder)
    assert build_notice(collection) is None
    os.utime(tmp_path / folder / edited, (0, collection.executable.stat().st_mtime + 5))
    notice = build_notice(collection)
    assert f"is older than {edited}: run `{advice}" in notice if advice else notice is None


def test_a_manifest_with_nothing_to_execute_falls_back_on_the_bundled_block(project, tmp_path):
    fields = {"name": "base.map_list"}
    use(
        project,
        tmp_path / "base",
        "list",
        kind="map",
        outputs={"manifest": "expansion"},
        args={"values": "[7]"},
        fields=fields,
    )
    project.reduce("all", src="list")
    [notice] = project.run().notices
    assert "the bundled base.map_list runs instead" in notice
    assert project.result("all") == '{"value":7};'


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "nothing to execute"),
        ({"Cargo.toml": '[package]\nname = "crate"'}, "cargo build --release"),
        ({"go.mod": "module tool"}, "go build"),
        ({"pyproject.toml": '[project]\nrequires-python = "three"'}, "`requires-python` must be a range"),
        ({"pyproject.toml": "[project"}, "not valid TOML"),
        ({"pyproject.toml": "project = 3"}, "must be a table"),
        ({"R/other.R": ""}, "R/late.R does not exist"),
    ],
)
def test_a_block_that_cannot_start_is_refused_before_any_other_runs(project, tmp_path, files, cause):
    project.add("early", "echo | result")
    write(tmp_path / "broken", files)
    use(project, tmp_path / "broken", "late", src="early")
    report = project.attempt()
    assert (report.ran, report[-2].block) == ([], "@late")
    assert cause in report[-2].message
