import os
import socket
import sys

import pytest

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
