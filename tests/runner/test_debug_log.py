"""A bug of ours says that it is one and keeps its traceback, and a run can log each step."""

import pytest

from spade_runner import events
from spade_runner.scheduling.scheduler import Scheduler
from tests.tools import with_bug


def log_of(report):
    return report[0].logs / "debug.log"


def assert_reported_as_ours(report, function):
    [failure] = report.of(events.Failure)
    assert failure.message.startswith("internal error in spade-lsp, not a fault of your pipeline (KeyError: ")
    assert failure.message.endswith(f"with the traceback in {log_of(report)}")
    assert "Traceback" not in failure.stderr_tail
    assert f"in {function}\n" in log_of(report).read_text()
    assert report.progress[failure.block].state == "failed"
    return failure


@pytest.mark.parametrize(
    ("broken", "caller"),
    [
        ("spade_blocks.base.fan_out.write_expansion", "_expand_values"),
        ("spade_runner.invocation.staging.stage", "_run_job"),
    ],
)
def test_a_bug_in_a_worker(project, monkeypatch, tmp_path, broken, caller):
    monkeypatch.setenv("PYTHONPATH", with_bug(tmp_path, broken))
    project.bundled("list", "base.map_list", {"values": "[1]"})
    assert assert_reported_as_ours(project.attempt(), caller).invocation == "list"


@pytest.mark.parametrize("broken", ["stat", "download"])
def test_a_bug_in_storage_is_no_failure_to_read_and_shows_no_credentials(project, monkeypatch, tmp_path, broken):
    monkeypatch.setenv("PYTHONPATH", with_bug(tmp_path, f"spade_blocks.storage.local:LocalResource.{broken}"))
    (project.folder / "a.csv").touch()
    project.bundled("read", "data.read", {"uri": "a.csv"})
    report = project.attempt()
    failure = assert_reported_as_ours(report, {"stat": "stat_file", "download": "read"}[broken])
    assert "https://host/a" in failure.message
    assert "hunter2" not in failure.message + log_of(report).read_text()


def test_a_bug_in_the_engine(project, monkeypatch):
    monkeypatch.setattr(Scheduler, "finish", lambda *_: {}["gone"])
    project.add("say", "echo | result")
    assert assert_reported_as_ours(project.attempt(), "_finish").block == "@say"


def test_a_bug_in_a_preview_fails_no_run(project, monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", with_bug(tmp_path, "spade_blocks.tables.preview._cell"))
    project.add("table", r"printf 'n\n1\n' | result t.csv")
    report = project.run()
    assert report.of(events.Outputs)[0].artifacts[0].table is None
    assert "in preview_table\n" in log_of(report).read_text()


def test_a_users_fault_leaves_no_log(project):
    project.bundled("list", "base.map_list", {"values": "[1"})
    report = project.attempt()
    assert report.of(events.Failure)[0].message.startswith("`values` is not valid JSON")
    assert not log_of(report).exists()


def test_the_log_has_each_step_and_no_args_or_secrets(project, monkeypatch):
    monkeypatch.setenv("SPADE_SECRET_DB", "hunter2")
    project.add("say", "echo | result", args={"token": "hunter2"}, fields={"secrets": {"db": "db"}})
    first = log_of(project.run(debug=True, env={"A": "hunter2"})).read_text()
    report = project.run(debug=True, env={"A": "hunter2"})
    assert report.notices == [f"the debug log is {log_of(report)}"]
    assert [step in first for step in ("Python 3.", "@say is kit.say", "say runs;", "say is done")] == [True] * 4
    assert "say is cached in" in log_of(report).read_text()
    assert "hunter2" not in first
