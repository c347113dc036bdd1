import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.runner.collection_files import PYTHON_BLOCK, use, write
from tests.runner.project import tree


@pytest.mark.usefixtures("bubblewrap")
def test_a_block_writes_only_to_its_folder_and_the_paths_that_it_is_given(project, tmp_path):
    for name in ("folder", "parent", "other"):
        (tmp_path / name).mkdir()
    project.add("source", "printf good | result")
    targets = [tmp_path / "folder/a", tmp_path / "parent/b", tmp_path / "other/c", project.folder / "d"]
    targets += [project.collection / "e", "inputs/src/result.txt"]
    script = f"for f in {' '.join(map(str, targets))}; do echo evil | tee $f || true; done; cat inputs/src/* | result"
    args = {
        "a": str(tmp_path / "folder"),
        "b": str(tmp_path / "parent/b"),
        "c": "/",
        "d": str(project.folder / ".spade"),
    }
    project.add("writer", script, src="source", args=args)
    assert project.run(sandbox=True).notices == []
    assert {name for name, data in tree(tmp_path).items() if data == b"evil\n"} == {"folder/a", "parent/b"}
    assert project.result("writer") == "good"


@pytest.mark.usefixtures("bubblewrap")
def test_a_block_has_the_network_only_if_its_manifest_says_so(project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        probe = f"import socket; print(socket.socket().connect_ex({server.getsockname()}) == 0)"
        for name, network in (("offline", False), ("online", True)):
            project.add(name, f'{sys.executable} -c "{probe}" | result', fields={"network": network})
        project.run(sandbox=True)
    assert (project.result("offline"), project.result("online")) == ("False\n", "True\n")


def test_where_bubblewrap_cannot_start_that_is_said_once(project, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/bwrap").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    project.map("items", "expand_words a b c")
    project.add("each", src="items")
    [notice] = project.run(sandbox=True).notices
    assert "unconfined" in notice
    assert project.run(sandbox=False, cache=False).notices == []


@pytest.mark.parametrize(
    ("pretence", "wanted"),
    [
        ("sandbox.HAS_NAMESPACES = False", "blocks run unconfined, since the sandbox needs Linux"),
        ("sandbox._APPARMOR_SWITCH = '{}/switch'", "sysctl kernel.apparmor_restrict_unprivileged_userns=0`"),
    ],
)
def test_the_notice_fits_the_system(project, tmp_path, monkeypatch, pretence, wanted):
    hook = f"from spade_runner.invocation import sandbox\n{pretence.format(tmp_path)}"
    write(tmp_path, {"bin/bwrap": "#!/bin/sh\nexit 1\n", "switch": "1\n", "hook/sitecustomize.py": hook})
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "hook"))
    project.add("one", "echo | result")
    [notice] = project.run(sandbox=True).notices
    assert notice.endswith(wanted)


@pytest.mark.usefixtures("bubblewrap")
def test_a_block_writes_beside_a_file_that_it_is_given_but_not_to_its_code(project, tmp_path):
    with closing(sqlite3.connect(tmp_path / "plots.gpkg")) as database:
        database.execute("create table plots (id)")
    write(tmp_path, {"kit/table.csv": ""})
    insert = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript('insert into plots values (7)')"
    targets = [tmp_path / "plots.gpkg.aux.xml", project.collection / "new", project.folder / ".spade/v1/new"]
    script = f"""{sys.executable} -c "{insert}" "$(param file)"
        for f in {" ".join(map(str, targets))}; do echo written | tee $f || true; done | result"""
    project.add("edit", script, args={"file": str(tmp_path / "plots.gpkg"), "own": str(tmp_path / "kit/table.csv")})
    project.run(sandbox=True)
    assert [target.exists() for target in targets] == [True, False, False]
    with closing(sqlite3.connect(tmp_path / "plots.gpkg")) as database:
        assert database.execute("select * from plots").fetchall() == [(7,)]


@pytest.fixture
def under_tmp():
    """A folder that the sandbox's own /tmp covers."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Path(folder)


@pytest.mark.usefixtures("bubblewrap")
@pytest.mark.parametrize("name", ["PATH", "LD_LIBRARY_PATH", "R_LIBS_USER", "PYTHONPATH", "PROJ_DATA", "MODELS"])
def test_what_a_variable_names_under_tmp_can_be_read_and_not_written(project, under_tmp, monkeypatch, name):
    write(under_tmp, {"real/plain": "a", "store/target": "b", "unnamed/file": ""})
    (under_tmp / "given").symlink_to("real")
    (under_tmp / "hop").symlink_to(under_tmp / "store")
    (under_tmp / "real/link").symlink_to("../hop/target")
    monkeypatch.setenv(name, f"/nowhere:{under_tmp}/given" + ":/usr/bin:/bin" * (name == "PATH"))
    script = f"cd {under_tmp}; test ! -e unnamed; if touch given/new; then exit 1; fi; cd -"
    project.add("read", f"{script}; cat {under_tmp}/given/* | result", fields={"env": ["PYTHONPATH", "MODELS"]})
    project.run(sandbox=True)
    assert project.result("read") == "ba"


@pytest.mark.usefixtures("bubblewrap")
def test_a_file_that_is_named_through_a_link_under_tmp_is_found(project, under_tmp):
    write(under_tmp, {"disk/data/dem.tif": "heights"})
    (under_tmp / "data").symlink_to("disk/data")
    project.add("read", 'cat "$(param dem)" | result', args={"dem": f"{under_tmp}/data/dem.tif"})
    project.run(sandbox=True)
    assert project.result("read") == "heights"


@pytest.mark.usefixtures("bubblewrap")
def test_editable_and_linked_code_under_tmp_can_be_imported(project, tmp_path, under_tmp):
    folder = tmp_path / "python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", under_tmp / "env"], check=True)
    write(under_tmp, {"checkout/src/editable.py": "A = 'a'", "shared/linked.py": "B = 'b'", "more/given.py": "C = 'c'"})
    write(next(under_tmp.glob("env/lib/*/site-packages")), {"editable.pth": f"{under_tmp}/checkout/src\n"})
    block = "import editable, given, tools.linked" + PYTHON_BLOCK.format("editable.A + tools.linked.B + given.C")
    write(folder, {"pyproject.toml": '[project]\nname = "tools"', "tools/say.py": block})
    (folder / ".venv").symlink_to(under_tmp / "env")
    (folder / "tools/linked.py").symlink_to(under_tmp / "shared/linked.py")
    use(project, folder, "say")
    project.run(sandbox=True, env={"PYTHONPATH": f"{under_tmp}/more"})
    assert project.result("say") == "abc"


@pytest.mark.usefixtures("bubblewrap")
def test_an_invocation_finds_nothing_of_the_one_before(project):
    project.map("items", "expand_words a b c")
    script = "test ! -e /tmp/left; test ! -e /dev/shm/left; touch /tmp/left /dev/shm/left; cat inputs/*/* | result"
    project.add("each", script, src="items")
    project.reduce("all", src="each")
    project.run(sandbox=True, jobs=1)
    assert project.result("all") == "a;b;c;"
