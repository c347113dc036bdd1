"""Whatever can change a result is in its key, and what cannot is not."""

import os
import random
import shutil
import subprocess
import sys
import threading
from contextlib import suppress

import psutil
import pytest

from spade_blocks.args.declarations import read_declaration
from spade_runner.run import run_plan
from spade_runner.state.eviction import remove_unused
from tests.runner.project import Report, is_alive, sleepers, tree, wait_for

RANDOM = "od -An -N8 -tx8 /dev/urandom | result"
PIPELINE = 'name: q\nversion: "1"\nblocks:\n- id: "@a"\n  name: kit.say\n'


def wait_at(gate):
    return f"touch {gate}.reached; until [ -e {gate} ]; do sleep 0.02; done"


def reached(gate):
    wait_for(gate.with_suffix(".reached").exists)


@pytest.mark.parametrize("name", ["TZ", "LC_TIME", "GDAL_CACHEMAX", "PROJ_DEBUG", "OMP_NUM_THREADS", "LD_LIBRARY_PATH"])
def test_a_passed_variable(project, monkeypatch, name):
    project.add("say", f'printf "%s" "${name}" | result')
    for value in ("C", "POSIX"):
        monkeypatch.setenv(name, value)
        report = project.run()
        assert project.result("say") == value
    assert report.reasons == {"@say": [f"the variable `{name}` changed"]}
    monkeypatch.setenv("UNRELATED", "1")
    assert project.run().ran == []


@pytest.mark.parametrize("name", ["MODE", "AWS_REGION", "HOME"])
def test_a_named_variable(project, name):
    project.add("say", f'printf "%s" "${name}" | result')
    for value in ("a", "b"):
        project.run(env={name: value})
        assert project.result("say") == value


def test_a_module_on_a_named_pythonpath(project, tmp_path):
    (library := tmp_path / "library").mkdir()
    project.add("say", "result < $PYTHONPATH/helper.py")
    for text in ("old", "new"):
        (library / "helper.py").write_text(text)
        project.run(env={"PYTHONPATH": str(library)})
        assert project.result("say") == text


def test_the_path_counts_where_it_leads_to_another_program(project, tmp_path, monkeypatch):
    project.add("say", "mytool | result")
    for name in ("old", "new"):
        (tool := tmp_path / name / "mytool").parent.mkdir()
        tool.write_text(f"#!/bin/sh\nprintf {name}")
        tool.chmod(0o755)
        monkeypatch.setenv("PATH", str(tool.parent), prepend=os.pathsep)
        project.run()
        assert project.result("say") == name
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert project.run().ran == []


@pytest.mark.usefixtures("bubblewrap")
def test_leaving_the_sandbox(project):
    project.add("say", f"(touch {project.folder}/probe && printf free || printf confined) | result")
    for sandbox, expected in ((True, "confined"), (False, "free"), (True, "confined")):
        project.run(sandbox=sandbox)
        assert project.result("say") == expected


def test_an_editable_dependency(project, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.collection / ".venv"], check=True)
    (library := tmp_path / "library").mkdir()
    (next(project.collection.glob(".venv/lib/*/site-packages")) / "library.pth").write_text(f"{library}\n")
    project.add("say", "python -B -c 'import helper; print(helper.WORD)' | result")
    for word in ("old", "new"):
        (library / "helper.py").write_text(f"WORD = {word!r}")
        report = project.run()
        assert project.result("say") == f"{word}\n"
    assert report.reasons == {"@say": ["the code in `../library/helper.py` changed"]}


@pytest.mark.parametrize(
    "name", ["blocks/lookup.yaml", "blocks/lookup.yml", "config.yaml", "readme.py", "report.md", "target/a.txt"]
)
def test_data_in_a_collection(project, name):
    project.add("say", f"result < {project.collection / name}")
    (project.collection / name).parent.mkdir(exist_ok=True)
    for text in ("id: forest.oak\nversion: 1\nheight: 1\n", "id: forest.oak\nversion: 1\nheight: 2\n"):
        (project.collection / name).write_text(text)
        project.run()
        assert project.result("say") == text


@pytest.mark.parametrize("name", ["README.md", "LICENSE", "q.yaml", "q.lock.yaml", "examples/q.spade.yaml"])
def test_what_is_no_code(project, name):
    project.add("say", "echo | result")
    project.run()
    (project.collection / "examples/results/q/.spade-results").mkdir(parents=True)
    (project.collection / "examples/results/q/provenance.yaml").write_text("runs: []")
    (project.collection / name).write_text(PIPELINE)
    assert project.run().ran == []


def test_a_table_saved_into_the_collection_again_is_no_edit(project):
    project.add("say", "echo | result")
    project.bundled("save", "data.write", {"uri": f"{project.collection}/saved.txt", "overwrite": True}, file="say")
    project.change("save", declarations={"uri": read_declaration({"type": "string", "syntax": "write-file"})})
    assert [project.run().ran for _ in range(3)] == [["save", "say"], ["save", "say"], ["save"]]


@pytest.mark.parametrize("pattern", ["[ab].txt", "{a,b}.txt", "?.txt", "[!c].txt"])
def test_a_file_that_a_pattern_matches(project, tmp_path, pattern):
    (folder := tmp_path / "in").mkdir()
    project.add("say", f"result < {folder}/a.txt", args={"files": f"{folder}/{pattern}"})
    for text in ("old", "new"):
        (folder / "a.txt").write_text(text)
        project.run()
        assert project.result("say") == text
    (folder / "notes.md").touch(0o600)
    assert project.run().ran == []


def test_a_folder_that_holds_the_results_of_another_pipeline(project):
    project.add("say", "echo | result")
    project.run()
    other = project.out
    project.add("read", "echo | result", args={"path": str(other)})
    reading = project.plan().model_copy(update={"blocks": [project.blocks.pop("@read")], "out": project.folder / "b"})
    for expected in (["read"], []):
        project.run()
        run_plan(reading, (report := Report()).append, threading.Event())
        assert report.ran == expected


def test_results_that_were_sent_into_the_collection_are_no_code(project):
    project.add("say", "echo | result")
    usual, project.out = project.out, project.collection / "out"
    project.run()
    project.out = usual
    assert project.run().ran == []


@pytest.mark.parametrize("edit", ["content", "link"])
def test_a_run_beside_it_does_not_vouch_for_code_that_is_edited_later(project, tmp_path, edit):
    def choose(name):
        if edit == "link":
            word.unlink()
            word.symlink_to(name)
        else:
            word.write_text(name)

    for name in ("word", "old", "new"):
        (project.collection / name).write_text(name)
    word, first, last = project.collection / "word", tmp_path / "first", tmp_path / "last"
    choose("old")
    project.add("before", "echo | result")
    project.add("say", f"{wait_at(first)}; result < {word}", src="before")
    project.add("after", f"{wait_at(last)}; cat inputs/src/* | result", src="say")
    with project.start() as runner:
        reached(first)
        beside = project.plan().model_copy(update={"blocks": [project.blocks["@before"]], "out": tmp_path / "beside"})
        run_plan(beside, (report := Report()).append, threading.Event())
        assert report.named("cached") == ["before"]
        choose("new")
        first.touch()
        reached(last)
        choose("old")
        last.touch()
        assert "changed during the run" in Report.read(runner.stdout).notices[0]
    project.run()
    assert project.result("after") == "old"


@pytest.mark.parametrize("is_killed", [False, True])
def test_code_that_is_edited_during_a_run_and_restored(project, tmp_path, is_killed):
    first, last = tmp_path / "first", tmp_path / "last"
    project.add("before", f"{wait_at(first)}; echo | result")
    project.add("say", "printf old | result", src="before")
    project.add("after", f"{wait_at(last)}; cat inputs/src/* | result", src="say")
    with project.start() as runner:
        reached(first)
        (project.collection / "say.sh").write_text("printf new | result")
        first.touch()
        reached(last)
        (project.collection / "say.sh").write_text("printf old | result")
        if not is_killed:
            last.touch()
            assert "changed during the run" in Report.read(runner.stdout).notices[0]
    last.touch()
    project.run()
    assert project.result("after") == "old"


def test_a_killed_run_resumes_if_its_code_was_left_alone(project, tmp_path):
    project.add("say", "echo | result")
    project.add("slow", f"[ -e {tmp_path}/go ] || sleep 600; echo | result", src="say")
    with project.start() as runner:
        sleepers(runner.pid, 1)
    (tmp_path / "go").touch()
    assert project.run().ran == ["slow"]
    (project.collection / "say.sh").touch()
    assert project.run().ran == []


@pytest.mark.parametrize("named", ["link/a.txt", "link", "outer/a.txt"])
def test_a_link_that_is_switched_during_a_run_and_switched_back(project, tmp_path, named):
    def point_at(name):
        (tmp_path / "link").unlink(missing_ok=True)
        (tmp_path / "link").symlink_to(name)

    for name in ("old", "new"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.txt").write_text(name)
    (tmp_path / "outer").symlink_to("link")
    point_at("old")
    gate = tmp_path / "gate"
    project.add("say", f"{wait_at(gate)}; result < {tmp_path}/link/a.txt", args={"path": str(tmp_path / named)})
    with project.start() as runner:
        reached(gate)
        point_at("new")
        gate.touch()
        assert Report.read(runner.stdout).status == "succeeded"
    point_at("old")
    project.run()
    assert project.result("say") == "old"


@pytest.mark.parametrize("jobs", [1, 2])
def test_equal_blocks_keep_their_own_random_numbers(project, jobs):
    project.add("one", RANDOM)
    twin = {"name": "kit.one", "manifest": project.blocks["@one"].manifest}
    project.add("two", None, fields=twin)
    for cache in (True, False):
        project.run(jobs=jobs, cache=cache)
        drawn = project.result("one"), project.result("two")
        assert project.run(jobs=jobs).ran == []
        assert (project.result("one"), project.result("two")) == drawn
        assert drawn[0] != drawn[1]


def test_a_renamed_block_keeps_its_result_and_a_copy_of_it_draws_again(project):
    project.add("one", RANDOM)
    project.run()
    drawn, twin = project.result("one"), {"name": "kit.one", "manifest": project.blocks.pop("@one").manifest}
    for name in ("two", "three"):
        project.add(name, None, fields=twin)
    assert len(project.run().ran) == 1
    results = [project.result("two"), project.result("three")]
    assert (results.count(drawn), project.run().ran) == (1, [])
    assert [project.result("two"), project.result("three")] == results


def test_items_with_one_key_keep_their_own_random_numbers(project):
    project.map("items", "expand_words a a")
    project.add("each", RANDOM, src="items")
    project.reduce("all", src="each")
    project.run(jobs=1)
    drawn = project.result("all")
    assert (len(set(drawn.split(";"))), project.run().ran, project.result("all")) == (3, [], drawn)


@pytest.mark.parametrize("seed", range(4))
def test_any_edits_kills_and_evictions_end_in_the_results_of_a_run_without_cache(project, tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    (data := tmp_path / "data").mkdir()
    # Few values, so that earlier states come back and the cache is hit. They are long enough to be stored once.
    words = [letter * 5000 for letter in "xyz"]

    def set_code():
        project.add(
            "code",
            f"(cat inputs/src/* {project.collection}/blocks/lookup.yaml; echo {chance.choice('ab')}) | result",
            src="each",
        )

    def set_args():
        script = f'(cat inputs/src/* {tmp_path}/link; param word; echo "$TZ $MODE") | result'
        project.add("args", script, src="code", args={"word": chance.choice("ab"), "path": str(tmp_path / "link")})

    def set_link():
        (target := tmp_path / f"target-{chance.choice('ab')}").write_text(chance.choice("ab"))
        (tmp_path / "link").unlink(missing_ok=True)
        (tmp_path / "link").symlink_to(target)

    def set_ending():
        project.blocks.pop("@last", None)
        if chance.random() < 0.5:
            project.add("last", src="all")

    options = {"env": {}}
    edits = [
        lambda: (data / f"{chance.choice('abc')}.txt").write_text(chance.choice(words)),
        lambda: (data / f"{chance.choice('bc')}.txt").unlink(missing_ok=True),
        lambda: (project.collection / "blocks/lookup.yaml").write_text(f"oak: {chance.choice('12')}\n"),
        lambda: monkeypatch.setenv("TZ", chance.choice(["UTC", "Asia/Tokyo"])),
        lambda: options["env"].update(MODE=chance.choice("ab")),
        set_link,
        set_code,
        set_args,
        set_ending,
    ]

    def kill_midway():
        with project.start(**options) as runner:
            for _ in range(chance.randrange(1, 25)):
                runner.stdout.readline()
                chance.choice([*edits, *[lambda: None] * 30])()
            doomed = []
            with suppress(psutil.Error):
                doomed = psutil.Process(runner.pid).children(recursive=True)
        wait_for(lambda: not any(map(is_alive, doomed)))

    (data / "a.txt").write_text(words[0])
    project.bundled("files", "data.read_collection", {"uri": f"{data}/"})
    project.bundled("each", "base.map_files", source="files")
    for edit in edits[:-1]:
        edit()
    project.reduce("all", src="args")
    reused = 0
    for _ in range(6):
        for _ in range(chance.randrange(1, 3)):
            chance.choice(edits)()
        chance.choice([kill_midway, lambda: remove_unused(project.folder), lambda: None])()
        reused += len(project.run(cache_size=chance.choice([0, 100_000, 10**9]), **options).named("cached"))
        # In a store of its own, since a run without the cache still fills it.
        shutil.rmtree(fresh := tmp_path / "fresh", ignore_errors=True)
        fresh.mkdir()
        plan = project.plan(cache=False, **options).model_copy(update={"folder": fresh, "out": fresh / "out"})
        assert run_plan(plan, lambda _: None, threading.Event()).status == "succeeded"
        assert visible(project.out) == visible(fresh / "out")
    assert reused


def visible(out):
    return {name: data for name, data in tree(out).items() if not name.startswith((".", "provenance"))}
