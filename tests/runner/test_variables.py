"""Which variables a block gets, with and without a conda prefix."""

import json
import shutil

import pytest

from spade_runner.plan import Options
from spade_runner.preparation.variables import keyed_variables, passed_variables
from tests.runner.collection_files import write
from tests.tools import FIXTURES, ROOT, missing, spade_lsp

GDAL = ROOT / ".tools" / "gdalwarp"
SHOW = "env | result"


def seen(project, block):
    return dict(line.partition("=")[::2] for line in project.result(block).splitlines())


def set_all(monkeypatch, **variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


def test_a_block_gets_settings_and_what_is_named(project, monkeypatch):
    given = {"GDAL_CACHEMAX": "1", "PROJ_DATA": "/p", "OMP_NUM_THREADS": "2", "ASKED": "a", "NAMED": "n"}
    set_all(monkeypatch, **given, OTHER="o", TZ="UTC", SPADE_SECRET_DB="s")
    project.add("show", SHOW, fields={"env": ["ASKED", "UNSET", "SPADE_SECRET_DB"]})
    project.run(sandbox=True, env={"NAMED": None, "TZ": "Asia/Tokyo", "EMPTY": ""})
    variables = seen(project, "show")
    assert variables.items() >= (given | {"TZ": "Asia/Tokyo", "EMPTY": ""}).items()
    assert not variables.keys() & {"OTHER", "UNSET", "SPADE_SECRET_DB"}


@pytest.mark.parametrize(
    "name", ["GDAL_HTTP_USERPWD", "GDAL_HTTP_BEARER", "GDAL_HTTP_HEADERS", "GDAL_HTTP_PROXY", "AWS_SECRET_ACCESS_KEY"]
)
def test_a_credential_needs_the_network_and_is_neither_sent_nor_keyed(project, monkeypatch, name):
    monkeypatch.setenv(name, "dummy")
    project.add("offline", SHOW)
    project.add("online", SHOW, fields={"network": True, "env": [name]})
    project.run()
    assert (seen(project, "offline").get(name), seen(project, "online").get(name)) == (None, "dummy")
    block = project.blocks["@online"]
    passed = passed_variables(block, Options())
    assert "dummy" not in repr([passed, keyed_variables(block, passed)])


def test_settings_travel_and_those_of_the_machine_do_not_but_both_are_keyed(project, monkeypatch):
    set_all(monkeypatch, TZ="UTC", GDAL_CACHEMAX="1", GDAL_NUM_THREADS="2", R_LIBS="/r", TMPDIR="/t", ASKED="a")
    project.add("show", SHOW, fields={"env": ["ASKED", "HOME"]})
    block, options = project.blocks["@show"], Options(env={"SET": "s"})
    passed = passed_variables(block, options)
    keyed = keyed_variables(block, passed)
    assert passed.explicit == {"ASKED": "a", "SET": "s"}
    assert passed.inherited.keys() & {"TZ", "GDAL_CACHEMAX", "GDAL_NUM_THREADS", "R_LIBS"} == {"TZ", "GDAL_CACHEMAX"}
    assert keyed.keys() >= {"TZ", "GDAL_CACHEMAX", "GDAL_NUM_THREADS", "R_LIBS", "ASKED", "SET"}
    assert not keyed.keys() & {"HOME", "PATH", "TMPDIR"}


@pytest.mark.parametrize("env", [{"A=B": "c"}, {"": "c"}, {"A": "\0"}])
def test_what_cannot_be_a_variable_is_refused(project, env):
    project.add("show", SHOW)
    assert "cannot be set as an environment variable" in project.fail(env=env).message


@pytest.fixture
def prefix(project, tmp_path):
    folder = tmp_path / "a prefix"
    write(folder, {"conda-meta/history": "", "share/proj/proj.db": ""})
    (project.collection / ".venv").symlink_to(folder)
    return folder


def test_a_conda_prefix_is_activated_once(project, prefix, tmp_path, monkeypatch):
    script = f"""echo chatter; echo run >> {tmp_path}/count
        export PROJ_DATA="$CONDA_PREFIX/share/proj" GDAL_CACHEMAX=script LATER="$STATE" KEPT=script
        unset GDAL_SKIP; false"""
    write(
        prefix,
        {
            "etc/conda/activate.d/a.sh": script,
            "etc/conda/activate.d/a.csh": "exit 1",
            "etc/conda/env_vars.d/a.json": json.dumps({"PACKAGE": "p", "STATE": "p", "GONE": "p"}),
            "conda-meta/state": json.dumps({"env_vars": {"STATE": "s", "GONE": "***unset***"}}),
        },
    )
    set_all(monkeypatch, CONDA_PREFIX="/other", GDAL_DATA="/other/share/gdal", PROJ_LIB="/usr/share/proj")
    set_all(monkeypatch, GDAL_CACHEMAX="user", GDAL_SKIP="user", GDAL_PAM_ENABLED="NO")
    project.add("first", SHOW)
    project.add("show", SHOW, after=["first"], fields={"network": True})
    project.run(sandbox=True, jobs=1, env={"KEPT": "explicit"})
    variables = seen(project, "show")
    wanted = {"CONDA_PREFIX": str(prefix), "PROJ_DATA": f"{prefix}/share/proj", "PACKAGE": "p", "LATER": "s"}
    wanted |= {"GDAL_CACHEMAX": "script", "KEPT": "explicit", "GDAL_PAM_ENABLED": "NO"}
    assert variables.items() >= wanted.items()
    assert variables["PATH"].startswith(f"{prefix}/bin:")
    assert not variables.keys() & {"GDAL_DATA", "PROJ_LIB", "GDAL_SKIP", "GONE", "VIRTUAL_ENV"}
    assert (tmp_path / "count").read_text() == "run\n"


def test_proj_fetches_grids_only_where_it_can(project, prefix):
    write(prefix, {"etc/conda/activate.d/proj.sh": "export PROJ_NETWORK=ON"})
    project.add("offline", SHOW)
    project.add("online", SHOW, fields={"network": True})
    project.run()
    assert [seen(project, block)["PROJ_NETWORK"] for block in ("offline", "online")] == ["OFF", "ON"]


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("etc/conda/activate.d/a.sh", "echo no licence; exit 3", "exited with status 3: no licence"),
        ("etc/conda/activate.d/a.sh", "exit 0", "cannot activate"),
        ("conda-meta/state", "{", "conda-meta/state is not a JSON object"),
        ("etc/conda/env_vars.d/a.json", "[]", "a.json is not a JSON object"),
    ],
)
def test_a_failed_activation_says_why(project, prefix, file, text, cause):
    write(prefix, {file: text})
    project.add("show", SHOW)
    assert cause in project.fail().message


def test_a_link_to_a_prefix_that_is_gone_is_refused(project, prefix):
    shutil.rmtree(prefix)
    project.add("show", SHOW)
    assert "neither an environment nor a link to one" in project.fail().message


@pytest.mark.usefixtures("bubblewrap")
def test_conda_forges_gdal_reprojects(tmp_path, monkeypatch):
    if not (GDAL / "bin/gdalwarp").exists():
        missing(f"conda-forge's libgdal-core in {GDAL}")
    shutil.copytree(FIXTURES / "gdal", tmp_path, dirs_exist_ok=True)
    (tmp_path / "projection/.venv").symlink_to(GDAL)
    # The user is in another environment, whose PROJ is of another version.
    write(tmp_path, {"other/proj.db": "not a database"})
    set_all(monkeypatch, PROJ_DATA=f"{tmp_path}/other", PROJ_LIB=f"{tmp_path}/other", GDAL_DATA=f"{tmp_path}/other")
    set_all(monkeypatch, PROJ_NETWORK_ENDPOINT="http://127.0.0.1:9")
    run = spade_lsp("run", tmp_path / "albers.spade.yaml")
    assert run.returncode == 0, run.stdout + run.stderr
    info = json.loads((tmp_path / "results/albers/warp/info/info.json").read_text())
    assert info["stac"]["proj:epsg"] == 5070
    # From NAD27, PROJ's best route needs a grid that it does not have. Without the datum shift, x is 35 m away.
    assert info["cornerCoordinates"]["upperLeft"] == pytest.approx([-338425.7, 2006014.2], abs=10)
