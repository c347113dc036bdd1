"""`check` and `run` report what the editor does, with the worker as a real process."""

import json
import os
import socket
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.cli.running import Pipeline
from tests.data.project import STACK, TABLES, Project, chain, convert, read, select, where
from tests.runner.project import tree
from tests.tools import FIXTURES, spade_lsp, with_bug


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path).write(TABLES)


def check(project, text, *options, **how):
    project.file.write_text(text)
    done = spade_lsp("check", "--format=json", "--ignore=not-portable", *options, project.file, **how)
    lines = text.splitlines()
    return [
        (each["code"], lines[each["line"] - 1][each["column"] - 1 : each["end_column"] - 1])
        for each in json.loads(done.stdout)
    ]


def run(project, text, *options):
    project.file.write_text(text)
    return spade_lsp("run", project.file, *options)


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_no_data_leaves_only_what_needs_none(project):
    text = chain(read(), select("agee"), where("age >"))
    assert check(project, text) == [("unknown-column", "agee"), ("invalid-sql", ">")]
    assert check(project, text, "--no-data") == [("invalid-sql", ">")]


def test_run_prints_the_warning_before_anything_starts(project):
    assert run(project, chain(read(), select("agee"))).stderr.startswith(
        f"{project.file}:14:16: warning[unknown-column]"
    )
    assert "unknown-column" not in run(project, chain(read(), select("agee")), "--no-data").stderr


def test_the_examples_have_no_warning():
    assert spade_lsp("check", "--strict", FIXTURES / "examples").returncode == 0


def test_checking_runs_no_block_writes_nothing_and_opens_no_connection(project, tmp_path):
    Pipeline(tmp_path).add("own", f"touch {tmp_path}/ran", "trees")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.csv"
        query = where(f"plot IN (SELECT 1 FROM read_csv('{url}'))")
        save = ("save", "data.write", "uri: out/a.csv", "overwrite: true")
        text = chain(read(), ("own", "kit.own"), save, read(url, "far"), convert(), read(name="near"), query)
        project.file.write_text(text)
        before = tree(tmp_path)
        assert [code for code, _ in check(project, text)] == ["invalid-sql"]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert tree(tmp_path) == before


def test_the_items_of_a_users_map_are_known_after_a_run(project, tmp_path):
    script = """
        mkdir -p outputs/out
        printf 'a,b\\n1,2\\n' > outputs/out/x.csv; printf 'a\\n1\\n' > outputs/out/y.csv
        expand x.csv y.csv
    """
    Pipeline(tmp_path).add("split", script, "trees", kind="map")

    def steps(columns):
        return chain(read(), ("split", "kit.split"), select(columns), STACK)

    assert check(project, steps("b")) == []
    assert run(project, steps("a")).returncode == 0
    assert check(project, steps("b")) == [("unknown-column", "b")]
    assert 'item `y.csv` has no column "b"' in spade_lsp("check", project.file).stdout
    project.write({"trees.csv": "plot\n1\n"})
    assert check(project, steps("b")) == []


def test_a_remote_source_is_known_after_a_run_without_asking_for_it_again(project, tmp_path):
    with serving(tmp_path) as address:
        text = chain(read(f"{address}/trees.csv"), select("age"))
        assert check(project, text.replace("age", "agee")) == []
        assert run(project, text).returncode == 0
    assert check(project, text.replace("age", "agee")) == [("unknown-column", "agee")]
    assert spade_lsp("clean", tmp_path).returncode == 0
    assert check(project, text.replace("age", "agee")) == []


def test_a_bug_in_the_worker_costs_only_its_block(project, tmp_path):
    environment = os.environ | {"PYTHONPATH": with_bug(tmp_path, "spade_lsp.data_worker.lints.check_values")}
    text = chain(read(), where("age > 1"), read("gone.csv", "gone"))
    assert check(project, text, env=environment) == [("not-checked", '"@kept"'), ("missing-file", "gone.csv")]
