import subprocess
import sys

import pytest

from spade_runner import events, limits
from spade_runner.scheduling.scheduler import Scheduler
from tests.forking.popen import Caps
from tests.runner.project import Report


def refusal(project):
    """Runs under caps on processor time and memory, which expanding everything would break."""
    caps = Caps(RLIMIT_CPU=10, RLIMIT_DATA=2**29) if sys.platform == "linux" else Caps(RLIMIT_CPU=10)
    command = [sys.executable, "-m", "spade_runner"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, preexec_fn=caps) as runner:
        runner.stdin.write(project.plan().model_dump_json().encode() + b"\n")
        runner.stdin.flush()
        [failure] = Report.read(runner.stdout).of(events.Failure)
    assert failure.block == "@items"
    return failure.message


def expand_to(project, count, then=""):
    lines = f"echo items:; yes -- '- {{path: a, key: k}}' | head -n {count}; {then}"
    project.map("items", f"touch a; ({lines}) | result expansion.yaml")


def test_too_many_items(project):
    expand_to(project, limits.ITEMS_PER_EXPANSION + 1)
    assert "more items than the limit of 1,000,000" in refusal(project)


def test_too_many_items_by_alias(project):
    lines = "echo items:; echo '- &a {path: a}'; yes -- '- *a' | head -n 20000000"
    project.map("items", f"touch a; ({lines}) | result expansion.yaml")
    assert "more items than the limit of 1,000,000" in refusal(project)


def test_a_fault_at_the_end_of_a_long_expansion(project):
    expand_to(project, 200_000, then="echo '- ['")
    assert "not valid YAML" in refusal(project)


def test_too_large_an_expansion(project):
    project.map("items", "mkdir outputs/out; dd if=/dev/null of=outputs/out/expansion.yaml bs=1048576 seek=1000")
    assert "larger than the limit of 256 MiB" in refusal(project)


def test_too_many_invocations(project):
    expand_to(project, 4000)
    for number in range(500):
        project.add(f"each{number}", src="items")
    assert "2,000,001 invocations, and the limit is 2,000,000" in refusal(project)


def add_chain(project, length):
    """After the block `b0`."""
    project.add("b1", "exec cp -RL inputs/src outputs/out", src="b0")
    fields = {"name": "kit.b1", "manifest": project.blocks["@b1"].manifest}
    for number in range(2, length):
        project.add(f"b{number}", None, src=f"b{number - 1}", fields=fields)


def test_a_chain_of_20000_blocks_meets_no_recursion_limit(project):
    """Its map has no items, so all of it completes in one step, and no process need start."""
    project.map("b0", "expand")
    add_chain(project, 20_000)
    project.reduce("all", src="b19999")
    assert (len(project.run().progress), project.result("all")) == (20_001, "")


def test_a_file_passes_through_more_blocks_than_python_can_recurse(project):
    project.add("b0", "echo end | result")
    add_chain(project, length := sys.getrecursionlimit() + 100)
    project.run()
    assert project.result(f"b{length - 1}") == "end\n"


def test_scheduling_takes_steps_in_proportion_to_the_invocations(project):
    project.map("outer", "")
    project.map("inner", "", src="outer")
    project.add("each", src="inner", shared="outer")
    project.reduce("scene", src="each")
    project.reduce("all", src="scene")

    def lines_executed(items):
        count = 0

        def trace(*_):
            nonlocal count
            count += 1
            return trace

        scheduler = Scheduler(list(project.blocks.values()))
        earlier = sys.gettrace()
        sys.settrace(trace)
        try:
            while invocation := scheduler.take():
                scheduler.finish(invocation, range(items if invocation.block == "@outer" else 3))
        finally:
            sys.settrace(earlier)
        assert len(scheduler.complete) == 5
        return count

    assert lines_executed(1000) <= 10 * lines_executed(100)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"depends_on": ["@gone"]}, "does not come before it"),
        ({"depends_on": []}, "no output of a dependency"),
        ({"context": ["@first"]}, "context"),
        ({"kind": "map"}, "no expansion"),
        ({"id": "@first"}, "appears twice"),
        ({"id": "@../up"}, "cannot be the name of a folder"),
    ],
)
def test_a_plan_that_contradicts_itself_is_refused(project, fields, cause):
    project.add("first")
    project.add("second", src="first", fields=fields)
    assert cause in project.fail().message
