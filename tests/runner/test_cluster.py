import asyncio
import os
import shutil
import socket
import sys
from contextlib import closing

import pytest

from spade_runner import events
from tests.runner.dask_cluster import Cluster
from tests.runner.project import Report, is_alive, sleepers, tree, wait_for
from tests.runner.test_nesting import nest
from tests.runner.test_process import STUBBORN


def test_the_same_bytes_events_and_cache_as_a_local_run(project, cluster):
    nest(project, "p q r", "", "s")
    project.bundled("kept", "base.reduce_collection", items="R2")
    remote = project.run(scheduler=cluster.address, jobs=None, sandbox=True)
    made = tree(project.out / "R1"), tree(project.out / "kept")
    assert project.run(sandbox=True).ran == []
    shutil.rmtree(project.out)
    assert project.run(cache=False).ran == remote.ran
    assert (tree(project.out / "R1"), tree(project.out / "kept")) == made


def test_every_thread_of_the_cluster_is_used(project, cluster, tmp_path):
    (here := tmp_path / "here").mkdir()
    project.map("items", "expand_words a b")
    meet = f"touch {here}/$$; until [ $(ls {here} | wc -l) = 2 ]; do sleep 0.02; done; ps -o ppid= -p $PPID | result"
    project.add("meet", meet, src="items")
    project.reduce("all", "cat inputs/src/* | result", src="meet")
    project.run(scheduler=cluster.address, jobs=None)
    assert set(map(int, project.result("all").split())) == {worker.pid for worker in cluster.workers()}


def test_a_lost_workers_invocation_runs_again_in_a_fresh_folder(project, cluster, tmp_path):
    nest(project, "p q r", "s")
    stall = f"if [ -e inputs/src/q ] && mkdir {tmp_path}/once; then echo half | result stale; sleep 600; fi"
    project.add("X", f"{stall}; cat inputs/src/* | result", src="M2")
    with project.start(scheduler=cluster.address, jobs=None) as runner:
        [sleeper] = sleepers(os.getpid(), 1)
        [worker] = set(cluster.workers()) & set(sleeper.parents())
        worker.kill()
        report = Report.read(runner.stdout)
    assert (report.status, project.result("R1")) == ("succeeded", "p;q;r;;s;;")
    assert sorted(report.named("done")) == report.ran
    assert tree(report[0].logs / "X.0.1~2/outputs") == {"out/result.txt": b"q"}
    assert len(list((project.folder / ".spade/v1/keys").iterdir())) == len(report.ran)
    assert wait_for(lambda: not is_alive(sleeper))


@pytest.mark.parametrize("how", ["cancelled", "failed", "killed"])
def test_remote_blocks_end_with_the_run(project, cluster, tmp_path, how):
    project.add("slow", STUBBORN)
    project.add("bad", f"until [ -e {tmp_path}/go ]; do sleep 0.02; done; echo why; exit 7")
    with project.start(scheduler=cluster.address) as runner:
        remote = sleepers(os.getpid(), 3)
        {"cancelled": runner.stdin.close, "failed": (tmp_path / "go").touch, "killed": runner.kill}[how]()
        report = Report.read(runner.stdout)
    if how == "killed":
        wait_for(lambda: not any(map(is_alive, remote)))
    else:
        assert report.status == how
    assert not any(map(is_alive, remote))
    assert [(f.exit_status, f.stdout_tail) for f in report.of(events.Failure)] == [(7, "why")] * (how == "failed")


def test_a_frozen_worker_does_not_hold_up_a_cancel(project, cluster):
    project.add("slow", "sleep 600")
    with project.start(scheduler=cluster.address) as runner:
        [sleeper] = sleepers(os.getpid(), 1)
        [worker] = set(cluster.workers()) & set(sleeper.parents())
        worker.suspend()
        try:
            runner.stdin.close()
            assert runner.wait(60) == 130
        finally:
            worker.resume()
    assert wait_for(lambda: not is_alive(sleeper))


def test_secrets_are_resolved_on_the_worker(project, cluster, monkeypatch):
    monkeypatch.setenv("SPADE_SECRET_DB", "known to the runner")
    project.add("use", 'printf %s "$SPADE_SECRETS" | result', fields={"secrets": {"db": "db"}})
    project.run(scheduler=cluster.address)
    assert project.result("use") == '{"db": "known to workers"}'


def refusal_with_worker(project, cluster, **how):
    project.add("say", "echo | result")
    odd = cluster.add_worker(**how)
    try:
        cluster.wait_for_workers(3)
        report = project.attempt(scheduler=cluster.address)
    finally:
        cluster.end(odd)
        cluster.wait_for_workers(2)
    assert report.ran == []
    return report.of(events.Failure)[0].message


@pytest.mark.usefixtures("bubblewrap")
def test_a_worker_that_cannot_see_the_folder_is_named(project, cluster):
    message = refusal_with_worker(
        project, cluster, wrapper=["bwrap", "--dev-bind", "/", "/", "--tmpfs", project.folder]
    )
    assert message.startswith("worker tcp://127.0.0.1:")
    assert f"cannot see {project.folder}" in message


@pytest.mark.parametrize(("version", "has"), [("Version: 0.0.1", "0.0.1"), ("", "none")])
def test_a_worker_without_our_version_is_named(project, cluster, tmp_path, version, has):
    (tmp_path / "spade_lsp-0.0.1.dist-info").mkdir()
    (tmp_path / "spade_lsp-0.0.1.dist-info/METADATA").write_text(f"Name: spade-lsp\n{version}")
    message = refusal_with_worker(project, cluster, variables={"PYTHONPATH": str(tmp_path)})
    assert "needs spade-lsp" in message
    assert message.endswith(f"and has {has}")


def test_a_scheduler_without_workers_and_one_that_dies(project, tmp_path):
    project.add("slow", "sleep 600")
    with closing(Cluster(tmp_path)) as cluster:
        assert "has no workers" in project.fail(scheduler=cluster.address).message
        cluster.add_worker()
        cluster.wait_for_workers(1)
        cluster.client.close()
        with project.start(scheduler=cluster.address, jobs=None) as runner:
            [sleeper] = sleepers(os.getpid(), 1)
            cluster.end(cluster.scheduler)
            [failure] = Report.read(runner.stdout).of(events.Failure)
        assert "connection to the Dask scheduler was lost" in failure.message
        assert wait_for(lambda: not is_alive(sleeper))


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("tcp://127.0.0.1:{}", "nothing answers there"),
        ("odd://127.0.0.1:{}", "unknown address"),
        ("127.0.0.1:x", "invalid"),
    ],
)
def test_an_unreachable_scheduler(project, address, cause):
    project.add("say", "echo | result")
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = address.format(reserved.getsockname()[1])
        message = project.fail(scheduler=address).message
    assert message.startswith(f"cannot reach a Dask scheduler at {address}: {cause}")


def test_an_attempt_that_timed_out_is_worded_like_one_that_was_refused(project, monkeypatch):
    def time_out(*_, **__):
        try:
            asyncio.run(asyncio.wait_for(asyncio.sleep(600), 0.01))
        except TimeoutError as error:
            raise OSError("Timed out trying to connect") from error

    monkeypatch.setattr("spade_runner.executors.cluster.Client", time_out)
    project.add("say", "echo | result")
    assert project.fail(scheduler="tcp://127.0.0.1:0").message.endswith(": nothing answers there")


def test_without_dask_the_extra_is_named(project, monkeypatch):
    monkeypatch.delitem(sys.modules, "spade_runner.executors.cluster", raising=False)
    monkeypatch.setitem(sys.modules, "distributed", None)
    project.add("say", "echo | result")
    assert "needs the `dask` extra" in project.fail(scheduler="tcp://127.0.0.1:0").message
