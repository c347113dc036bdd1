"""The store holds equal bytes once, all that is in use, and little else."""

import os
import stat
import subprocess
import sys
import threading

import pytest

from spade_runner.run import run_plan
from spade_runner.state import eviction
from spade_runner.state.store import disk_use
from spade_runner.system import files
from tests.cli.running import Pipeline
from tests.runner.project import Report, sleepers, wait_for

MB = 10**6


def make(project, name="make", seed=1, pause=0):
    project.add(
        name,
        f'sleep "$(param pause)"; yes "$(param seed)" | head -c {MB} | result',
        args={"seed": f"{name}{seed}", "pause": str(pause)},
    )


def megabytes(project):
    return disk_use(project.folder / ".spade") // MB


def test_equal_files_are_stored_once(project):
    make(project)
    project.add("copy", src="make")
    project.add("link", "mkdir outputs/out; ln -s ../../inputs/src/result.txt outputs/out", src="copy")
    for cache in (True, False):
        project.run(cache=cache)
        assert megabytes(project) == 1
    assert project.run().ran == []
    assert (project.out / "link/out/result.txt").stat().st_nlink == 1


def test_a_shared_file_that_a_block_alters_is_not_shared_again(project):
    make(project)
    project.add("vandal", "printf evil 1<> inputs/src/result.txt; echo | result", src="make")
    project.fail()
    del project.blocks["@vandal"]
    project.run()
    assert project.result("make").startswith("make1")


@pytest.mark.parametrize(("size", "kept"), [(0, 1), (2.5 * MB, 3), (None, 5)])
def test_what_is_not_in_use_stays_within_the_size(project, size, kept):
    for seed in range(5):
        make(project, seed=seed)
        project.run(**{} if size is None else {"cache_size": int(size)})
    assert (megabytes(project), project.run(cache_size=0).ran) == (kept, [])
    store = project.folder / ".spade/v1"
    assert [len(os.listdir(store / part)) for part in ("keys", "objects", "latest")] == [1, 1, 1]


def test_what_is_cheap_to_make_goes_first(project):
    for seed in (1, 2):
        make(project, "slow", seed, pause=0.5)
        make(project, "quick", seed)
        project.run(cache_size=int(1.5 * MB))
    make(project, "slow", pause=0.5)
    make(project, "quick")
    assert project.run().ran == ["quick"]


def test_a_file_that_is_in_use_costs_an_unused_result_nothing(project):
    make(project)
    for version in "12":
        project.add("copy", src="make", args={"version": version})
        project.run(cache_size=MB // 2)
    project.add("copy", src="make", args={"version": "1"})
    assert project.run().ran == []


def test_each_pipeline_keeps_its_latest_results_while_its_file_exists(project):
    def run(file, seed):
        make(project, seed=seed)
        (project.folder / file).touch()
        plan = project.plan(cache_size=0).model_copy(update={"file": file})
        run_plan(plan, (report := Report()).append, threading.Event())
        return report.ran

    assert [run("p.yaml", 1), run("p.spade.yaml", 2), run("p.yaml", 1)] == [["make"], ["make"], []]
    (project.folder / "p.spade.yaml").unlink()
    assert (run("p.yaml", 1), megabytes(project)) == ([], 1)


def test_two_projects_can_link_to_one_store(project, tmp_path):
    (tmp_path / "store").mkdir()
    for seed, name, expected in [
        (1, "p.yaml", ["make"]),
        (2, "q.yaml", ["make"]),
        (3, "p.yaml", ["make"]),
        (1, "p.yaml", []),
    ]:
        project.folder = tmp_path / f"project-{seed}"
        if not project.folder.exists():
            project.folder.mkdir()
            (project.folder / ".spade").symlink_to(tmp_path / "store")
            (project.folder / name).touch()
        make(project, seed=seed)
        plan = project.plan(cache_size=0).model_copy(update={"file": name})
        run_plan(plan, (report := Report()).append, threading.Event())
        assert report.ran == expected


def test_a_run_that_ends_early_keeps_what_it_did_not_reach(project):
    make(project)
    project.add("copy", "(cat inputs/src/*; echo) | result", src="make")
    project.run(cache_size=0)
    blocks = list(project.blocks.values())
    until = project.plan(cache_size=0).model_copy(update={"blocks": blocks[:1], "left_out": ["@copy"]})
    assert run_plan(until, lambda _: None, threading.Event()).status == "succeeded"
    assert project.run().ran == []


def test_what_a_running_pipeline_took_from_the_cache_stays(project, tmp_path):
    script = f"[ ! -e {tmp_path}/hold ] || [ $(param step) = 2 ] || until [ -e {tmp_path}/go ]; do sleep 0.02; done"
    make(project)
    project.add(
        "use",
        f"touch {tmp_path}/$(param step); {script}; cksum < inputs/src/result.txt | result",
        src="make",
        args={"step": "0"},
    )
    project.run()
    (tmp_path / "hold").touch()
    project.change("use", args={"step": "1"})
    with project.start() as slow:
        wait_for((tmp_path / "1").exists)
        make(project, seed=2)
        project.change("use", args={"step": "2"})
        project.run(cache_size=0)
        eviction.remove_unused(project.folder)
        (tmp_path / "go").touch()
        report = Report.read(slow.stdout)
    assert (report.status, report.named("cached")) == ("succeeded", ["make"])


def test_a_run_that_starts_during_an_eviction_neither_waits_nor_loses_a_file(project, monkeypatch):
    for seed in (1, 2):
        make(project, seed=seed)
        project.run()
    make(project, seed=1)
    reports, remove = [], eviction._Eviction._remove

    def run_first(self, names):
        monkeypatch.undo()
        reports.append(project.run())
        remove(self, names)

    monkeypatch.setattr(eviction._Eviction, "_remove", run_first)
    eviction.remove_unused(project.folder)
    assert (reports[0].ran, project.run().ran) == ([], [])


def test_a_cancelled_run_evicts_nothing(project):
    for seed in (1, 2):
        make(project, seed=seed)
        project.run()
    project.add("slow", "sleep 600", src="make")
    with project.start(cache_size=0) as runner:
        sleepers(runner.pid, 1)
        runner.stdin.close()
        assert Report.read(runner.stdout).status == "cancelled"
    assert megabytes(project) == 2


@pytest.mark.parametrize("name", ["usage.json", "history/p", "source-digests/p"])
@pytest.mark.parametrize("damage", ["", "[1]", '{"a": 1}'])
def test_damaged_bookkeeping_costs_no_result(project, tmp_path, name, damage):
    (tmp_path / "a.txt").write_text("a")
    project.add("say", "echo | result", args={"path": str(tmp_path / "a.txt")})
    project.run()
    (project.folder / ".spade/v1" / name).write_text(damage)
    assert project.run(cache_size=0).ran == []


@pytest.mark.new_processes
@pytest.mark.parametrize(("reader", "hidden"), [("bundled", "in/a.csv"), ("own", "in/a.csv"), ("bundled", "in")])
def test_all_that_is_made_of_a_private_file_is_private(project, tmp_path, reader, hidden):
    (tmp_path / "in").mkdir()
    (tmp_path / "in").chmod(0o755)
    (source := tmp_path / "in/a.csv").write_text("name\n" + "confidential\n" * 1000)
    if reader == "bundled":
        project.bundled("read", "data.read", {"uri": str(source)})
    else:
        project.add("read", 'result a.csv < "$(param path)"', args={"path": str(source)})
    project.add("copy", "result a.csv < inputs/src/a.csv; chmod 644 outputs/out/*; cat outputs/out/*", src="read")
    project.bundled("save", "data.write", {"uri": str(project.folder / "saved.csv"), "overwrite": True}, file="read")

    def readable_copies():
        copies = [path for path in project.folder.rglob("*") if path.is_file() and not path.is_symlink()]
        copies = [path for path in copies if b"confidential" in path.read_bytes()]
        assert len(copies) >= 5
        return [path for path in copies if path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH)]

    usual = os.umask(0o022)
    try:
        source.chmod(0o644)
        project.run()
        assert readable_copies()
        (tmp_path / hidden).chmod(0o700)
        (project.folder / "saved.csv").unlink()
        project.run(cache_size=0)
        assert readable_copies() == []
    finally:
        os.umask(usual)


NO_LOCKS = """
import errno, fcntl

def flock(*_):
    raise OSError(errno.{0}, "no locks here")

fcntl.flock = flock
"""


@pytest.mark.parametrize("code", ["ENOLCK", "ENOSYS", "EOPNOTSUPP"])
def test_a_file_system_without_locks(project, tmp_path, monkeypatch, code):
    (tmp_path / "sitecustomize.py").write_text(NO_LOCKS.format(code))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    make(project)
    project.add("slow", f"[ -e {tmp_path}/go ] || sleep 600; echo | result", src="make")
    clean = [sys.executable, "-m", "spade_lsp", "clean", project.folder]
    with project.start() as runner:
        sleepers(runner.pid, 1)
        assert "is running" in subprocess.run(clean, capture_output=True, text=True).stderr
    (tmp_path / "go").touch()
    with project.start() as runner:
        report = Report.read(runner.stdout)
    assert (report.status, report.ran, report.notices) == ("succeeded", ["slow"], [])
    assert subprocess.run(clean, capture_output=True).returncode == 0
    (tmp_path / "cli").mkdir()
    (pipeline := Pipeline(tmp_path / "cli")).add("say", "echo | result")
    assert pipeline.report("--no-data").ran == ["say"]


DEEP = "import os\nfor _ in range(1200): os.mkdir('{0}'); os.chdir('{0}')\nopen('f', 'w')"


@pytest.mark.parametrize("name", ["d", "a-longer-name"])
@pytest.mark.parametrize("kind", ["standard", "map"])
def test_an_output_that_is_nested_too_deep_fails_and_can_be_removed(project, kind, name):
    script = f'mkdir -p outputs/out/x; (cd outputs/out/x; {sys.executable} -c "{DEEP.format(name)}"); expand x'
    project.add("deep", script, kind=kind, outputs={"out": "expansion" if kind == "map" else "directory"})
    first = project.fail()
    assert "has folders nested deeper than the limit of 100 levels" in first.message
    last = project.fail()
    assert not first.logs.parent.exists()
    assert eviction.remove_unused(project.folder) == 0
    files.remove(str(last.logs.parent))


@pytest.mark.parametrize(
    "links",
    [
        "ln -s . self",
        "ln -s a b; ln -s b a",
        "mkdir a b; ln -s ../b a/x; ln -s ../b a/y; ln -s ../a b/x; ln -s ../a b/y",
        "mkdir ../../a ../../b; ln -s ../b ../../a/x; ln -s ../b ../../a/y; ln -s ../a ../../b/x; ln -s ../../a a",
    ],
)
@pytest.mark.parametrize("kind", ["standard", "map"])
def test_an_output_with_a_loop_of_links_fails(project, kind, links):
    script = f"mkdir -p outputs/out; (cd outputs/out; {links}); expand outputs/out"
    project.add("loop", script, kind=kind, outputs={"out": "expansion" if kind == "map" else "directory"})
    message = project.fail().message
    assert "in a circle" in message or "which is not a file" in message
