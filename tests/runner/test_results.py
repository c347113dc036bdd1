"""Publishing results, and the store's housekeeping."""

import pytest
import yaml

from spade_runner import events
from spade_runner.errors import RunError
from spade_runner.state.store import clean
from tests.runner.project import Report, sleepers, tree, wait_for


def make(project, **contents):
    script = "mkdir outputs/out\n" + "".join(f"printf {text} | result {name}\n" for name, text in contents.items())
    project.add("make", script, outputs={"out": "collection"})
    return project.run()


def test_only_what_nothing_consumes_is_published(project):
    project.add("table", r"printf 'a,b\n1,x\n' | result t.csv")
    project.add("last", "result t.csv < inputs/src/t.csv", src="table")
    [outputs] = project.run().of(events.Outputs)
    [artifact] = outputs.artifacts
    assert (outputs.published, artifact.path, artifact.bytes) == (True, project.out / "last/out/t.csv", 8)
    assert (artifact.table.rows, artifact.table.head) == (1, [["1", "x"]])
    described = {event.block: event for event in project.run(preview_all=True).of(events.Outputs)}
    assert (described["@table"].published, described["@table"].artifacts[0].table) == (False, artifact.table)
    assert not (project.out / "table").exists()


def test_results_inside_a_map_have_a_folder_for_each_item(project):
    for words in ("a b c", "c a"):
        project.map("items", f"expand_words {words}")
        project.add("each", src="items")
        project.run()
    published = tree(project.out / "each")
    assert yaml.safe_load(published.pop("items.yaml"))["items"][0] == {
        "folder": "001",
        "invocation": "each.0",
        "keys": ["c"],
    }
    assert published == {"out/001/result.txt": b"c", "out/002/result.txt": b"a"}
    assert not (project.out / "each/out/003").exists()


def test_outdated_results_go_and_the_users_files_stay(project):
    make(project, a="1", b="1", c="1")
    (project.out / "make/out/notes").write_text("mine")
    (project.out / "make/out/c").write_text("edited")
    assert make(project, a="2").notices == []
    assert tree(project.out / "make/out") == {"a": b"2", "c": b"edited", "notes": b"mine"}


def test_a_file_in_the_way_is_set_aside(project):
    (project.out / "make/out").mkdir(parents=True)
    for number, text in enumerate(["was here first", "an edit"], 1):
        (project.out / "make/out/a").write_text(text)
        [notice] = make(project, a="1").notices
        kept = project.out / f"make.kept-{number}/out/a"
        assert (project.result("make", "a"), kept.read_text()) == ("1", text)
        assert str(kept) in notice


def test_an_out_folder_that_cannot_be_written_is_named(project):
    project.out.write_text("a file")
    project.add("say", "echo | result")
    assert str(project.out) in project.fail().message
    assert project.out.read_text() == "a file"


def test_logs_stay_until_the_next_run_and_cached_ones_beyond(project):
    project.add("good", "echo fine; echo | result; echo > scratch")
    project.add("bad", "exit 1", src="good")
    first = project.fail().logs
    assert first.exists()
    second = project.fail().logs
    assert not first.exists()
    assert (second / "../../good/logs/stdout.log").read_text() == "fine\n"
    assert not (second / "../../good/scratch").exists()
    assert (project.folder / ".spade/.gitignore").read_text() == "*\n"


def test_two_runs_at_once_do_not_harm_each_other(project, tmp_path):
    (here := tmp_path / "here").mkdir()
    project.map("items", f"touch {here}/$$; until [ -e {tmp_path}/go ]; do sleep 0.02; done; expand_words $(seq 20)")
    project.add("each", src="items")
    project.reduce("all", src="each")
    with project.start() as first, project.start() as second:
        wait_for(lambda: len(list(here.iterdir())) == 2)
        (tmp_path / "go").touch()
        assert [Report.read(runner.stdout).status for runner in (first, second)] == ["succeeded"] * 2
    assert project.run().ran == []
    assert project.result("all") == "".join(f"{number};" for number in range(1, 21))


def test_clean_refuses_during_a_run(project):
    project.add("slow", "sleep 600")
    with project.start() as runner:
        sleepers(runner.pid, 1)
        with pytest.raises(RunError, match="is running"):
            clean(project.folder)
    assert clean(project.folder) > 0
    assert not (project.folder / ".spade").exists()


def test_a_store_of_another_format_is_ignored_until_it_is_cleaned(project):
    for name in ("v0/cache", "blocks/installed"):
        (project.folder / ".spade" / name).mkdir(parents=True)
    make(project, a="1")
    clean(project.folder)
    assert [path.name for path in (project.folder / ".spade").glob("[!.]*")] == ["blocks"]
    assert project.result("make", "a") == "1"
