"""The runner as a process: its stream, and how it and its blocks end."""

import signal
import subprocess
import sys

import psutil
import pytest

from spade_runner import events
from tests.runner.project import Report, is_alive, sleepers, wait_for

DETACH = f"""{sys.executable} -c 'import os; os.setsid(); os.fork() or os.execlp("sleep", "sleep", "600")' """
STUBBORN = f"{DETACH}\ntrap '' TERM\nsleep 600 &\nsleep 600"

pytestmark = pytest.mark.new_processes


def test_only_events_reach_stdout(project):
    project.add("loud", "echo chatter; cat; echo 1 | result")
    with project.start() as runner:
        report = Report.read(runner.stdout)
        assert runner.wait() == 0
    assert isinstance(report[0], events.Started)
    assert report.status == "succeeded"
    assert (report[0].logs / "loud/logs/stdout.log").read_text() == "chatter\n"


@pytest.mark.parametrize("line", [b"", b"nonsense\n", b"\xff\n", b'{"version": 2}\n'])
def test_a_bad_plan_is_a_failure_event(line):
    runner = subprocess.run([sys.executable, "-m", "spade_runner"], input=line, capture_output=True)
    report = Report.read(runner.stdout.splitlines())
    assert (runner.returncode, runner.stderr, report.status) == (1, b"", "failed")
    assert report[0].message.startswith("invalid plan")


@pytest.mark.parametrize("how", ["end of input", signal.SIGINT, signal.SIGTERM])
def test_cancelling_ends_every_descendant(project, how):
    project.add("slow", STUBBORN)
    project.add("next", src="slow")
    with project.start() as runner:
        descendants = sleepers(runner.pid, 3) and psutil.Process(runner.pid).children(recursive=True)
        runner.stdin.close() if how == "end of input" else runner.send_signal(how)
        report = Report.read(runner.stdout)
        assert runner.wait() == 130
    assert report.status == "cancelled"
    assert [progress.state for progress in report.progress.values()] == ["stopped", "stopped"]
    assert not any(map(is_alive, descendants))


@pytest.mark.parametrize("sandbox", [False, True])
def test_blocks_do_not_outlive_a_killed_runner(project, sandbox, request):
    if sandbox:
        request.getfixturevalue("bubblewrap")
    project.add("slow", STUBBORN)
    with project.start(sandbox=sandbox) as runner:
        descendants = sleepers(runner.pid, 3) and psutil.Process(runner.pid).children(recursive=True)
        runner.kill()
    assert wait_for(lambda: not any(map(is_alive, descendants)))


def test_a_killed_worker_fails_its_block_and_leaves_nothing(project):
    project.add("slow", f"echo begun\n{STUBBORN}")
    with project.start() as runner:
        descendants = sleepers(runner.pid, 3)
        [worker] = psutil.Process(runner.pid).children()
        worker.kill()
        [failure] = Report.read(runner.stdout).of(events.Failure)
    assert "worker process was ended by signal 9" in failure.message
    assert (failure.invocation, failure.stdout_tail) == ("slow", "begun")
    assert not any(map(is_alive, descendants))


def test_what_a_block_leaves_in_the_background_ends_with_it(project):
    project.add("starter", "sleep 600 &\necho $! | result")
    project.add(
        "checker", 'if kill -0 "$(cat inputs/src/*)"; then echo alive; else echo gone; fi | result', src="starter"
    )
    project.run()
    assert project.result("checker") == "gone\n"


def test_a_stopped_block_that_exits_cleanly_is_not_cached(project, tmp_path):
    project.add(
        "polite", f"trap 'exit 0' TERM; echo half | result; [ -e {tmp_path}/go ] || sleep 600; echo all | result"
    )
    with project.start() as runner:
        sleepers(runner.pid, 1)
        runner.stdin.close()
        runner.stdout.read()
    (tmp_path / "go").touch()
    project.run()
    assert project.result("polite") == "all\n"
