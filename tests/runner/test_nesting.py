"""Fan-outs, broadcasts and gathering."""

import psutil
import pytest
import yaml

from spade_runner import events
from tests.runner.project import tree

WORDS = "expand_words $(cat inputs/src/*)"
LIST = "(cd inputs/src; find -L . ! -name . | sort) | result"


def nest(project, *fan_outs):
    project.map(
        "M1",
        "".join(f"echo {words} > {key}\n" for key, words in zip("abc", fan_outs, strict=False))
        + "expand "
        + " ".join("abc"[: len(fan_outs)]),
    )
    project.map("M2", WORDS, src="M1")
    project.add("X", src="M2")
    project.reduce("R2", src="X")
    project.reduce("R1", src="R2")


def test_a_ragged_fan_out_runs_exactly_these(project):
    nest(project, "p q r", "s")
    report = project.run()
    assert report.ran == sorted(["M1", "M2.0", "M2.1", "X.0.0", "X.0.1", "X.0.2", "X.1.0", "R2.0", "R2.1", "R1"])
    assert project.result("R1") == "p;q;r;;s;;"
    assert {event.name: event.keys for event in report.of(events.Invocation)}["X.0.2"] == ["a", "r"]
    assert {block: (p.state, p.done, p.total) for block, p in report.progress.items()} == {
        f"@{block}": ("done", count, count) for block, count in {"M1": 1, "M2": 2, "X": 4, "R2": 2, "R1": 1}.items()
    }


@pytest.mark.parametrize(
    ("fan_outs", "ran", "result"),
    [
        ((), ["M1", "R1"], ""),
        (("",), ["M1", "M2.0", "R1", "R2.0"], ";"),
        (("", "s"), ["M1", "M2.0", "M2.1", "R1", "R2.0", "R2.1", "X.1.0"], ";s;;"),
    ],
)
def test_an_empty_fan_out_runs_its_reduce_at_once(project, fan_outs, ran, result):
    nest(project, *fan_outs)
    report = project.run()
    assert (report.ran, project.result("R1")) == (ran, result)
    assert {progress.state for progress in report.progress.values()} == {"done"}


def test_a_broadcast_reaches_only_the_items_under_it(project):
    nest(project, "p q", "s")
    project.add("model", "printf m | result")
    project.add("reference", "tr -d ' \n' < inputs/src/$(ls inputs/src) | result", src="M1")
    project.add("Y", "cat inputs/a/* inputs/b/* inputs/c/* | result", a="X", b="reference", c="model")
    project.reduce("scene", src="Y")
    project.reduce("all", src="scene")
    report = project.run()
    assert project.result("all") == "ppqm;qpqm;;ssm;;"
    assert [name for name in report.ran if name.startswith(("model", "ref"))] == ["model", "reference.0", "reference.1"]


def test_there_is_no_barrier_between_stages(project, tmp_path):
    """The slow item ends only once the quick one has been through its own inner reduce."""
    nest(project, "slow", "quick")
    gate = tmp_path / "gate"
    project.add(
        "X", f"[ -e inputs/src/quick ] || until [ -e {gate} ]; do sleep 0.02; done; cat inputs/src/* | result", src="M2"
    )
    project.reduce("R2", f"touch {gate}; cat inputs/src/* | result", src="X")
    done = project.run().named("done")
    assert done.index("X.1.0") < done.index("X.0.0")


@pytest.mark.parametrize("jobs", [1, 3])
def test_exactly_jobs_invocations_run_at_once(project, tmp_path, jobs):
    (here := tmp_path / "here").mkdir()
    project.map("items", "expand_words a b c d e f")
    meet = f"touch {here}/$$; until [ $(ls {here} | wc -l) -ge {jobs} ]; do sleep 0.02; done; echo | result"
    project.add("meet", meet, src="items")
    running = most = 0
    for event in project.run(jobs=jobs).of(events.Invocation):
        running += 1 if event.state == "running" else -1
        most = max(most, running)
    assert most == jobs


def test_a_reference_that_wires_nothing_is_waited_for(project, tmp_path):
    project.map("items", "expand_words a b")
    project.add("side", f"sleep 0.2; touch {tmp_path}/side-$(ls inputs/src); echo | result", src="items")
    project.reduce(
        "all", f"cd {tmp_path}; found=$(echo side-*); cd -; echo $found | result", src="items", after=["side"]
    )
    project.run(jobs=4)
    assert project.result("all") == "side-a side-b\n"


def test_items_reach_a_reduce_in_item_order(project):
    project.map("items", "expand_words $(seq 0 11)")
    project.add("copy", src="items")
    project.reduce("all", src="copy")
    project.run()
    assert project.result("all") == "0;1;2;3;4;5;6;7;8;9;10;11;"


def test_a_map_wired_to_a_reduce_delivers_its_items(project):
    project.map("items", "mkdir -p d/e; echo > d/e/f; echo > z.tif; echo > a.csv.gz; expand z.tif d a.csv.gz")
    project.reduce("all", LIST, src="items")
    project.run()
    assert project.result("all").split() == ["./001.tif", "./002", "./002/e", "./002/e/f", "./003.csv.gz"]


def test_a_reduce_outside_any_map_is_an_ordinary_block(project):
    project.add("files", "echo | result a; echo | result b", outputs={"out": "collection"})
    project.reduce("all", f"test ! -e reduction.yaml; {LIST}", src="files")
    project.run()
    assert project.result("all").split() == ["./a", "./b"]


def test_a_failure_at_any_depth_halts_everything(project):
    nest(project, "p q r", "s")
    project.add("X", "echo said; echo moaned >&2; [ ! -e inputs/src/q ] || exit 3; cat inputs/src/* | result", src="M2")
    report = project.attempt(jobs=1)
    [failure] = report.of(events.Failure)
    assert (failure.block, failure.invocation, failure.keys, failure.exit_status) == ("@X", "X.0.1", ["a", "q"], 3)
    assert (failure.stdout_tail, failure.stderr_tail) == ("said", "moaned")
    assert tree(failure.logs) == {"stdout.log": b"said\n", "stderr.log": b"moaned\n"}
    assert report.named("running")[-1] == "X.0.1"
    assert (report.progress["@X"].state, report.progress["@X"].failed) == ("failed", 1)
    assert report.progress["@R1"].state == "stopped"


def test_a_failure_stops_the_blocks_that_are_running(project, tmp_path):
    project.add("slow", f"echo $$ > {tmp_path}/pid; exec sleep 600")
    project.add("bad", f"until [ -s {tmp_path}/pid ]; do sleep 0.02; done; exit 1")
    assert project.fail().block == "@bad"
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


def test_a_block_is_told_where_it_stands(project):
    nest(project, "p", "007 s")
    project.add("X", "result < invocation.yaml", src="M2")
    project.reduce("R2", "result < reduction.yaml; cp inputs/src/001.txt outputs/out/first", src="X")
    del project.blocks["@R1"]
    project.run()
    uuids = {block.id: block.uuid for block in project.blocks.values()}
    assert yaml.safe_load(project.result("R2", "002/first")) == {
        "block": {"id": "kit.X", "version": "1.0.0"},
        "invocation_id": uuids["@X"] + ".1.0",
        "inputs": {"src": {"type": "file", "format": ""}},
        "map_context": [
            {"map_block": "kit.M1", "map_id": uuids["@M1"], "index": 1, "key": "b", "count": 2},
            {"map_block": "kit.M2", "map_id": uuids["@M2"] + ".1", "index": 0, "key": "007", "count": 2},
        ],
    }
    assert yaml.safe_load(project.result("R2", "002/result.txt")) == {
        "closes": "kit.M2",
        "map_id": uuids["@M2"] + ".1",
        "items": [{"ordinal": 1, "index": 0, "key": "007"}, {"ordinal": 2, "index": 1, "key": "s"}],
    }
