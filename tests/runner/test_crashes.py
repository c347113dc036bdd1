"""After a kill or a full disk, nothing is half written and the next run is right."""

import random
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from spade_runner import events
from tests.runner.project import Report, is_alive, tree, wait_for

ITEMS = 8
SIZE = 400_000


def build(project, destination, version):
    project.map("items", f"expand_words $(seq -f {version}%g {ITEMS})")
    project.add("each", f'yes "$(cat inputs/src/*)" | head -c {SIZE} | result', src="items")
    project.bundled("all", "base.reduce_collection", items="each")
    project.bundled("write", "data.write_collection", {"uri": str(destination), "overwrite": True}, files="all")
    project.add("copy", "cp -RL inputs/src outputs/out", outputs={"out": "collection"}, src="all")
    return {f"{n:03}.txt": (f"{version}{n}\n" * SIZE)[:SIZE].encode() for n in range(1, ITEMS + 1)}


def visible(folder):
    return {name: data for name, data in tree(folder).items() if not name.startswith(".")}


@pytest.mark.parametrize("seed", range(3))
def test_killed_at_random_moments(project, tmp_path, seed):
    chance = random.Random(seed)
    destinations = [tmp_path / "written", project.out / "copy/out"]
    old = build(project, destinations[0], "a")
    project.run()
    new = build(project, destinations[0], "b")
    for _ in range(4):
        with project.start() as runner:
            for _ in range(chance.randrange(1, 36)):
                runner.stdout.readline()
            doomed = []
            with suppress(psutil.NoSuchProcess):  # It has finished already.
                doomed = psutil.Process(runner.pid).children(recursive=True)
            runner.kill()
            # As in a power cut, with no chance for the workers to tidy up.
            for process in doomed if chance.random() < 0.5 else []:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        wait_for(lambda doomed=doomed: not any(map(is_alive, doomed)))
        for destination in destinations:
            assert all(data in (old[name], new[name]) for name, data in visible(destination).items())
    assert project.run().notices == []
    assert [visible(destination) for destination in destinations] == [new, new]


FILL_THEN_FREE = """
import os, shutil, sys, threading
from spade_runner.plan import Plan
from spade_runner.run import run_plan

plan = Plan.model_validate_json(sys.stdin.read())
with open(plan.folder / "filler", "wb") as filler:
    filler.write(bytes(shutil.disk_usage(plan.folder).free - int(sys.argv[1])))
for attempt in ("full", "freed"):
    run_plan(plan, lambda event: print(event.model_dump_json()), threading.Event())
    for name in ("written", "results/copy/out"):
        if (plan.folder / name).exists():
            shutil.copytree(plan.folder / name, os.path.join(sys.argv[2], attempt, name))
    (plan.folder / "filler").unlink(missing_ok=True)
"""


@pytest.mark.usefixtures("bubblewrap")
@pytest.mark.parametrize("stages_with_room", [0, 0.01, 0.5, 1.5, 2.6])
def test_a_full_disk(project, tmp_path, stages_with_room):
    expected = build(project, project.folder / "written", "a")
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", str(8 * ITEMS * SIZE), "--tmpfs", project.folder]
    room = str(int(stages_with_room * ITEMS * SIZE))
    command = [*small_disk, sys.executable, "-c", FILL_THEN_FREE, room, tmp_path / "seen"]
    done = subprocess.run(command, input=project.plan().model_dump_json(), capture_output=True, text=True, check=True)
    report = Report.read(done.stdout.splitlines())
    assert [finished.status for finished in report.of(events.Finished)] == ["failed", "succeeded"]
    [failure] = report.of(events.Failure)
    assert any(cause in failure.message + failure.stderr_tail for cause in ("No space left", "disk is full"))
    assert done.stderr == ""
    for name in ("written", "results/copy/out"):
        assert visible(tmp_path / "seen/full" / name).items() <= expected.items()
        assert tree(tmp_path / "seen/freed" / name) == expected
