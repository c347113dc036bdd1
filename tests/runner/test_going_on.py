"""Failures in a fan-out: going on, partial results, retries and time limits. Each holds on a cluster too."""

import subprocess

import pytest
import yaml

from spade_blocks.args.declarations import read_declaration
from spade_runner import events
from tests.runner.project import COPY, Report, tree

FAIL_ON_BAD = f"! grep -q bad inputs/src/* || exit 3; {COPY}"


@pytest.fixture(params=["local", "cluster"])
def where(request):
    return {"scheduler": request.getfixturevalue("cluster").address} if request.param == "cluster" else {}


@pytest.fixture
def fan_out(project):
    project.map("items", "expand_words a bad1 c bad2")
    project.add("each", FAIL_ON_BAD, src="items")
    project.add("next", src="each")
    project.reduce("all", src="next")
    project.add("last", src="all")
    project.add("apart", "echo | result")
    return project


def failed_keys(report):
    assert report.status == "failed"
    return sorted(failure.keys for failure in report.of(events.Failure))


def published(project):
    return sorted(path.name for path in project.out.glob("[!.]*/"))


def test_keeping_going_runs_all_that_does_not_depend_on_a_failure(fan_out, where):
    report = fan_out.attempt(keep_going=True, **where)
    assert failed_keys(report) == [["bad1"], ["bad2"]]
    assert sorted(report.named("done")) == ["apart", "each.0", "each.2", "items", "next.0", "next.2"]
    states = {block: (each.state, each.done, each.failed) for block, each in report.progress.items()}
    assert [states[block] for block in ("@each", "@next", "@all")] == [
        ("failed", 2, 2),
        ("stopped", 2, 0),
        ("stopped", 0, 0),
    ]
    assert published(fan_out) == ["apart"]


def test_a_partial_result_is_marked_and_never_taken_for_the_whole(fan_out, where):
    fan_out.add("how", "result < reduction.yaml", kind="reduce", src="next")
    report = fan_out.attempt(allow_partial=True, **where)
    assert failed_keys(report) == [["bad1"], ["bad2"]]
    assert (published(fan_out), fan_out.result("last.partial")) == (["apart", "how.partial", "last.partial"], "a;c;")
    assert {each.block for each in report.of(events.Outputs) if each.partial} == {"@how", "@last"}
    reduction = yaml.safe_load(fan_out.result("how.partial"))
    assert (reduction["partial"], [(item["ordinal"], item["index"]) for item in reduction["items"]]) == (
        True,
        [(1, 0), (2, 2)],
    )
    assert fan_out.attempt(keep_going=True, **where).progress["@last"].state == "stopped"
    fan_out.add("each", src="items")
    fan_out.run(**where)
    assert (published(fan_out), fan_out.result("last")) == (["apart", "how", "last"], "a;bad1;c;bad2;")


def test_a_partial_result_is_not_saved_at_the_users_path(fan_out, tmp_path):
    fan_out.bundled("save", "data.write", {"uri": str(tmp_path / "saved.txt")}, file="last")
    fan_out.change("save", declarations={"uri": read_declaration({"type": "string", "syntax": "write-file"})})
    report = fan_out.attempt(allow_partial=True)
    assert (report.notices, (tmp_path / "saved.txt").exists()) == (
        ["not run, since what it would save is partial"],
        False,
    )


def test_two_inputs_of_a_partial_reduce_stay_in_step(fan_out):
    fan_out.reduce("pairs", "(cat inputs/whole/*; cat inputs/some/*) | result", whole="items", some="each")
    fan_out.attempt(allow_partial=True)
    assert fan_out.result("pairs.partial") == "acac"


def test_a_gap_in_an_inner_map_makes_only_its_own_item_partial(project):
    project.map("outer", "expand_words a b bad-all bad-map")
    cases = "a) expand_words 1 2;; b) expand_words 3 bad;; *all) expand_words bad;; *) exit 1;;"
    script = f"case $(cat inputs/src/*) in {cases} esac"
    project.map("inner", script, src="outer")
    project.add("each", FAIL_ON_BAD, src="inner")
    project.reduce("some", src="each")
    project.reduce("all", src="some")
    assert failed_keys(project.attempt(keep_going=True)) == [["b", "bad"], ["bad-all", "bad"], ["bad-map"]]
    assert project.attempt(allow_partial=True).ran == ["all", "each.1.1", "each.2.0", "inner.3", "some.1"]
    assert project.result("all.partial") == "1;2;;3;;"


def test_the_items_of_a_result_inside_a_map_keep_their_numbers(project):
    project.map("items", "expand_words a bad c")
    project.add("each", FAIL_ON_BAD, src="items")
    project.attempt(keep_going=True)
    assert sorted(tree(project.out / "each.partial")) == ["items.yaml", "out/001/result.txt", "out/003/result.txt"]


@pytest.mark.parametrize("fault", [{"env": ["A=B"]}, {"manifest": "/absent/blocks/a.yaml"}])
def test_a_block_that_cannot_start_holds_up_no_other(project, fault):
    project.add("broken", fields=fault)
    project.add("after", src="broken")
    project.add("apart", "echo | result")
    report = project.attempt(keep_going=True)
    assert ([each.block for each in report.of(events.Failure)], report.ran) == (["@broken"], ["apart"])
    assert report.progress["@broken"].state == "failed"


@pytest.mark.parametrize(("retries", "status"), [(1, "failed"), (2, "succeeded")])
def test_a_failure_is_tried_again_in_a_fresh_folder(project, tmp_path, where, retries, status):
    project.add("flaky", f"mkdir mark; echo >> {tmp_path}/tries; [ $(wc -l < {tmp_path}/tries) = 3 ]; echo | result")
    report = project.attempt(retries=retries, **where)
    assert (report.status, len((tmp_path / "tries").read_text())) == (status, retries + 1)
    assert report.notices[0] == f"retry 1 of {retries}, after flaky failed: exited with status 1"


def test_an_invocation_is_stopped_at_its_time_limit(project, where):
    project.map("items", "expand_words a slow")
    project.add(
        "each", f"[ ! -e inputs/src/slow ] || (echo waiting; sleep 600); {COPY}", src="items", fields={"timeout": 3}
    )
    report = project.attempt(keep_going=True, **where)
    [failure] = report.of(events.Failure)
    assert (failure.keys, failure.message) == (["slow"], "was stopped at its time limit of 3 s")
    assert (failure.stdout_tail, report.progress["@each"].done) == ("waiting", 1)


def test_one_item_runs_by_its_key(project, where):
    project.map("items", "expand_words a b c")
    project.add("each", src="items")
    project.change("items", only_item="b")
    assert project.run(**where).ran == ["each.1", "items"]
    assert (published(project), project.result("each.partial", "002/result.txt")) == (["each.partial"], "b")


@pytest.mark.parametrize("sandbox", [False, True])
def test_a_failure_keeps_a_script_that_repeats_it(project, where, sandbox):
    project.map("items", "expand_words 'it s'")
    project.add("each", 'echo "$(cat inputs/src/*) $MODE $(param word)"; exit 3', src="items", args={"word": "$(w)"})
    script = project.fail(env={"MODE": "'m'"}, sandbox=sandbox, **where).repeat
    repeated = subprocess.run([script], capture_output=True, text=True, cwd="/")
    assert (repeated.returncode, repeated.stdout) == (3, "it s 'm' $(w)\n")
    (project.collection / "each.sh").write_text(f"mkdir outputs/out; {COPY}")
    assert [subprocess.run(["sh", "repeat.sh"], cwd=script.parent).returncode for _ in range(2)] == [0, 0]
    assert tree(script.parent / "outputs") == {"out/result.txt": b"it s"}


def test_the_script_reads_a_secret_again_and_does_not_hold_it(project, monkeypatch):
    monkeypatch.setenv("SPADE_SECRET_DB", "hunter2")
    project.add("say", 'echo "$SPADE_SECRETS"; exit 1', fields={"secrets": {"db": "db"}})
    script = project.fail().repeat
    assert [name for name, data in tree(project.folder).items() if b"hunter2" in data] == []
    assert subprocess.run([script], capture_output=True, text=True).stdout == '{"db": "hunter2"}\n'


def test_the_script_of_a_bundled_block(project):
    project.bundled("list", "base.map_list", {"values": "[1"})
    repeated = subprocess.run([project.fail().repeat], capture_output=True, text=True)
    assert (repeated.returncode, repeated.stderr.startswith("`values` is not valid JSON")) == (1, True)


def test_a_failure_among_quick_jobs_halts_those_behind_it(project):
    project.map("items", "expand_words $(seq 60)")
    project.add("each", f"[ ! -e inputs/src/40 ]; {COPY}", src="items")
    project.reduce("all", src="each")
    report = project.attempt(jobs=1)
    assert (failed_keys(report), len(report.named("done"))) == ([["40"]], 40)
    assert len(list(report[0].logs.glob("each.*"))) == 40


def test_a_worker_that_dies_among_quick_jobs_fails_only_the_one_at_fault(project):
    project.map("items", "expand_words $(seq 60)")
    project.add("each", f"[ ! -e inputs/src/40 ] || kill -9 $PPID; {COPY}", src="items")
    project.reduce("all", src="each")
    report = project.attempt(allow_partial=True)
    assert failed_keys(report) == [["40"]]
    assert project.result("all.partial") == "".join(f"{number};" for number in range(1, 61) if number != 40)
    assert len(report.named("running")) == len(set(report.ran)) == 62


def test_a_job_that_hangs_among_quick_ones_is_seen_and_holds_up_no_other(project):
    project.map("items", "expand_words $(seq 100)")
    project.add("each", f"[ ! -e inputs/src/60 ] || sleep 600; {COPY}", src="items")
    project.reduce("all", src="each")
    with project.start() as runner:
        report = Report()
        while len(report.named("done")) < 100:
            report.append(events.parse_event(runner.stdout.readline()))
    assert set(report.ran) - set(report.named("done")) == {"each.59"}
