"""Collections in each language, as their authors write them."""

import json
import subprocess
import zipfile

import pytest
from filelock import FileLock

from spade_runner import events
from tests.runner.project import PRELUDE
from tests.tools import missing, require

PYTHON_BLOCK = """
import pathlib, sys
pathlib.Path("outputs/out").mkdir()
pathlib.Path("outputs/out/result.txt").write_text({})
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        if text.startswith("#!"):
            (folder / name).chmod(0o755)


def use(project, folder, name, *, fields=None, **more):
    write(folder, {f"blocks/{name}.yaml": f"id: other.{name}\noutputs:\n  out: {{type: file}}\n"})
    project.add(name, None, fields={"manifest": folder / f"blocks/{name}.yaml", **(fields or {})}, **more)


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


def python_project(folder, wheels, version):
    """Depends on a package that only a local folder has."""
    wheels.mkdir(exist_ok=True)
    with zipfile.ZipFile(wheels / f"helper-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr("helper.py", f"VERSION = '{version}'")
        info = f"helper-{version}.dist-info"
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: helper\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    settings = f'[tool.uv]\nno-index = true\nfind-links = ["{wheels}"]\n'
    text = f'[project]\nname = "tools"\nversion = "1"\ndependencies = ["helper=={version}"]\n{settings}'
    write(folder, {"pyproject.toml": text, "tools/say.py": PYTHON_BLOCK.format("__import__('helper').VERSION")})


def test_python_gets_its_own_environment_and_keeps_it_current(project, tmp_path):
    use(project, tmp_path / "python", "say")
    # Of unequal length, since Python trusts bytecode whose source has the same size and was written in the same second.
    for version in ("1", "20"):
        python_project(tmp_path / "python", tmp_path / "wheels", version)
        assert any("installing" in notice for notice in project.run(sandbox=True).notices)
        assert project.result("say") == version
        again = project.run()
        assert (again.ran, again.notices) == ([], [])


def test_a_block_counts_as_running_during_a_long_installation(project, tmp_path):
    use(project, tmp_path / "python", "say")
    python_project(tmp_path / "python", tmp_path / "wheels", "1")
    with FileLock(tmp_path / "python/.venv/spade.lock"), project.start() as runner:
        progress = next(event for event in map(events.parse_event, runner.stdout) if event.event == "progress")
        runner.stdin.close()
        runner.wait()
    assert (progress.block, progress.state) == ("@say", "running")


def test_a_failed_installation_says_why_and_is_tried_again(project, tmp_path):
    use(project, tmp_path / "python", "say")
    python_project(tmp_path / "python", tmp_path / "wheels", "1")
    [wheel] = (tmp_path / "wheels").iterdir()
    wheel.rename(tmp_path / "away")
    message = project.fail().message
    assert "`uv sync` failed" in message
    assert "helper" in message
    (tmp_path / "away").rename(wheel)
    project.run()
    assert project.result("say") == "1"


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
