"""A results folder holds the latest results of its pipeline, and a record of how they were made."""

import hashlib
import threading

import pytest
import yaml

from spade_runner import __version__
from spade_runner.run import run_plan
from tests.cli.running import Pipeline
from tests.runner.project import Report, tree, wait_for
from tests.tools import spade_lsp


@pytest.fixture
def pipeline(tmp_path):
    pipeline = Pipeline(tmp_path.resolve())
    (tmp_path / "in.txt").write_text("old")
    pipeline.add(
        "z", 'result < "$(param path)"', args=f"{{path: {pipeline.folder}/in.txt}}", scalars={"path": "string"}
    )
    return pipeline


def listing(folder):
    return sorted(path.name for path in folder.glob("[!.]*"))


def record(out):
    return yaml.safe_load((out / "provenance.yaml").read_text())["runs"]


@pytest.mark.parametrize("first", ["until", "before the block is added"])
def test_a_full_run_removes_what_is_no_longer_a_result(pipeline, first):
    if first == "until":
        pipeline.add("last", source="z")
    pipeline.report("--until=@z")
    (pipeline.folder / "in.txt").write_text("new")
    pipeline.add("last", source="z")
    pipeline.report()
    assert (listing(pipeline.folder / "results/p"), pipeline.result("last")) == (["last", "provenance.yaml"], "new")


def test_a_full_run_removes_what_a_renamed_pipeline_left(pipeline):
    pipeline.report()
    (pipeline.folder / "p.yaml").write_text(pipeline.file.read_text().replace('"@z"', '"@y"'))
    pipeline.file.unlink()
    assert spade_lsp("run", "p.yaml", cwd=pipeline.folder).returncode == 0
    assert listing(pipeline.folder / "results/p") == ["provenance.yaml", "y"]


def test_a_result_is_outdated_by_an_item_that_keeps_its_name(pipeline):
    pipeline.add("items", "expand inputs/src/result.txt", "z", kind="map")
    pipeline.add("all", "cat inputs/src/* | result", "items", kind="reduce")
    pipeline.report()
    (pipeline.folder / "in.txt").write_text("new")
    assert "out of date" in pipeline.report("--until=items").notices[0]


def test_a_result_that_the_user_edited_is_not_removed(pipeline):
    pipeline.report()
    (pipeline.folder / "results/p/z/out/result.txt").write_text("mine")
    pipeline.add("last", source="z")
    pipeline.report()
    assert pipeline.result("z") == "mine"


def test_a_run_up_to_a_block_says_which_results_it_has_outdated(pipeline):
    pipeline.add("last", source="z")
    pipeline.add("apart", "echo | result")
    pipeline.report()
    assert pipeline.report("--until=@z").notices == []
    (pipeline.folder / "in.txt").write_text("new")
    out = pipeline.folder / "results/p"
    assert pipeline.report("--until=@z").notices == [f"these results of an earlier run are out of date: {out}/last"]
    outdated = [{name: "outdated" in result for name, result in run["results"].items()} for run in record(out)]
    assert outdated == [{"z": False}, {"apart": False, "last": True}]


@pytest.mark.parametrize("order", [("p.yaml", "p.spade.yaml"), ("p.spade.yaml", "p.yaml")])
def test_two_pipelines_of_one_name_have_a_folder_each(pipeline, order):
    text = pipeline.file.read_text()
    pipeline.file.unlink()
    for name in (*order, *order):
        (pipeline.folder / f"{name}.txt").write_text(name)
        (pipeline.folder / name).write_text(text.replace("in.txt", f"{name}.txt"))
        assert spade_lsp("run", name, cwd=pipeline.folder).returncode == 0
    results = {name: data for name, data in tree(pipeline.folder / "results").items() if name.endswith(".txt")}
    assert results == {"p/z/out/result.txt": order[0].encode(), f"{order[1]}/z/out/result.txt": order[1].encode()}


def test_pipelines_that_share_an_out_folder_keep_each_others_results(pipeline):
    (pipeline.folder / "q.yaml").write_text(pipeline.file.read_text().replace('"@z"', '"@y"'))
    for name in ("p.spade.yaml", "q.yaml", "p.spade.yaml"):
        assert spade_lsp("run", name, "--out=out", cwd=pipeline.folder).returncode == 0
    assert listing(pipeline.folder / "out") == ["provenance.yaml", "y", "z"]
    assert [run["pipeline"]["file"] for run in record(pipeline.folder / "out")] == ["p.spade.yaml", "q.yaml"]


def test_an_older_and_slower_run_leaves_the_results_of_a_newer_one(project, tmp_path):
    script = f"touch {tmp_path}/begun; until [ -e {tmp_path}/$(param word) ]; do sleep 0.02; done; param word | result"
    project.add("say", script, args={"word": "old"})
    project.add("dropped", script, args={"word": "old"})
    with project.start() as older:
        wait_for((tmp_path / "begun").exists)
        (tmp_path / "new").touch()
        project.change("say", args={"word": "new"})
        del project.blocks["@dropped"]
        project.run()
        (tmp_path / "old").touch()
        report = Report.read(older.stdout)
    assert (report.status, project.result("say"), listing(project.out)) == (
        "succeeded",
        "new\n",
        ["provenance.yaml", "say"],
    )
    assert report.notices == [f"a newer run has put its results in {project.out}, and they stay"] * 2
    assert record(project.out)[0]["blocks"]["@say"]["args"] == {"word": "new"}


def test_the_record_has_the_pipeline_the_versions_and_the_hashes(pipeline):
    pipeline.report()
    out = pipeline.folder / "results/p"
    [run], text = record(out), (out / "provenance.yaml").read_text()
    old = hashlib.sha256(b"old").hexdigest()
    assert run["pipeline"] == {"file": "p.spade.yaml", "sha256": hashlib.sha256(pipeline.file.read_bytes()).hexdigest()}
    assert (run["versions"]["spade-lsp"], run["blocks"]["@z"]["version"]) == (__version__, "1.0.0")
    assert run["blocks"]["@z"]["sources"] == {"in.txt": {"bytes": 3, "sha256": old}}
    assert run["results"] == {"z": {"block": "@z", "sha256": {"out/result.txt": old}}}
    for options in ([], ["--no-cache"]):
        pipeline.report(*options)
        assert (out / "provenance.yaml").read_text() == text


def test_the_record_has_no_secret(project, monkeypatch):
    monkeypatch.setenv("SPADE_SECRET_DB", "hunter2")
    args = {
        "url": "postgres://ann:hunter3@127.0.0.1/db?sig=hunter4",
        "dsn": "host=db password='hunter 5' user=ann",
        "headers": [{"Api-Key": "hunter6"}, "Authorization: Bearer hunter7", '{"token": "hunter8"}'],
        "pasted": "a hunter2",
        "key": "fips",
        "password": "${params.db}",
    }
    project.add("say", "echo | result", args=args, fields={"secrets": {"db": "db"}})
    plan = project.plan(env={"MODEL": "hunter9"}).model_copy(
        update={"params": {"password": "hunter1", "least": 5, "db": "hunter0"}}
    )
    assert run_plan(plan, lambda _: None, threading.Event()).status == "succeeded"
    assert [name for name, data in tree(project.out).items() if b"hunter" in data] == []
    [run] = record(project.out)
    assert (run["params"], run["blocks"]["@say"]["args"]["key"]) == (
        {"password": "***", "least": 5, "db": "***"},
        "fips",
    )


def test_a_file_of_the_users_keeps_the_name_of_the_record(project):
    project.out.mkdir()
    (project.out / "provenance.yaml").write_text("mine")
    project.add("say", "echo | result")
    project.run()
    assert (project.out / "provenance.yaml").read_text() == "mine"
    assert list(record(project.out / ".spade-results")[0]["results"]) == ["say"]
