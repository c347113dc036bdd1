"""A result is reused exactly when nothing that could change it has changed."""

import shutil

import pytest

from spade_runner import bundled
from spade_runner.invocation import staging
from spade_runner.preparation import code
from tests.runner.project import Report, tree, wait_for
from tests.tools import missing


def folder_of(path, **contents):
    path.mkdir(exist_ok=True)
    for name, text in contents.items():
        (path / f"{name}.txt").write_text(text)
    return path


def map_over(project, folder, script="cat inputs/src/* | result"):
    project.bundled("files", "data.read_collection", {"uri": f"{folder}/"})
    project.bundled("each", "base.map_files", source="files")
    project.add("work", script, src="each")
    project.reduce("all", src="work")


def test_an_unchanged_pipeline_runs_nothing(project, tmp_path):
    map_over(project, folder_of(tmp_path / "in", a="1", b="2"))
    project.run()
    report = project.run()
    assert (report.ran, project.result("all")) == ([], "1;2;")
    assert {progress.state for progress in report.progress.values()} == {"cached"}


def test_a_changed_item_reruns_only_itself_and_what_gathers_it(project, tmp_path):
    map_over(project, folder_of(tmp_path / "in", a="1", b="2", c="3"))
    project.run()
    folder_of(tmp_path / "in", b="9")
    assert project.run().ran == ["all", "each", "files", "work.1"]
    assert project.result("all") == "1;9;3;"


def test_a_new_item_leaves_neighbours_that_cannot_have_noticed(project, tmp_path):
    if not staging.records_access_times(str(tmp_path)):
        missing("a file system that records access times")
    map_over(project, folder_of(tmp_path / "in", b="2", c="3"))
    project.run()
    folder_of(tmp_path / "in", a="1")
    assert project.run().ran == ["all", "each", "files", "work.0"]
    assert project.result("all") == "1;2;3;"


@pytest.mark.parametrize("sandbox", [False, True])
def test_a_block_that_reads_its_place_reruns_when_that_changes(project, tmp_path, sandbox):
    map_over(
        project, folder_of(tmp_path / "in", b="2"), r"grep -E 'index|count' invocation.yaml | tr -d ' \n' | result"
    )
    project.run(sandbox=sandbox)
    assert project.run(sandbox=sandbox).ran == []
    folder_of(tmp_path / "in", a="1")
    project.run(sandbox=sandbox)
    assert project.result("all") == "index:0count:2;index:1count:2;"


def test_another_folder_with_the_same_file_names(project, tmp_path):
    for name in ("first", "other"):
        map_over(project, folder_of(tmp_path / name, a=name))
        project.run()
        assert project.result("all") == f"{name};"


def test_items_with_the_same_content_differ_by_key(project):
    project.map(
        "items",
        "echo > f; echo 'items: [{path: f, key: a}, {path: f, key: b}]' | result expansion.yaml",
    )
    project.add("work", "grep key: invocation.yaml | tr -d ' \\n' | result", src="items")
    project.reduce("all", src="work")
    project.run(jobs=1)
    assert project.result("all") == 'key:"a";key:"b";'


def test_an_edited_input_file(project, tmp_path):
    project.bundled("read", "data.read", {"uri": str(tmp_path / "a.txt")})
    project.add("copy", src="read")
    for text in ("old", "new"):
        (tmp_path / "a.txt").write_text(text)
        project.run()
        assert project.result("copy") == text


@pytest.mark.parametrize("spelling", ["{}/a.txt", "{}", "{}/*.txt", "file://{}/a.txt", "~/in/a.txt"])
def test_an_edited_file_that_args_name(project, tmp_path, monkeypatch, spelling):
    monkeypatch.setenv("HOME", str(tmp_path))
    source = tmp_path / "in"
    project.add("read", f"result < {source}/a.txt", args={"deep": [{"path": spelling.format(source)}]})
    for text in ("old", "new"):
        folder_of(source, a=text)
        project.run()
        assert project.result("read") == text
    assert project.run().ran == []


def test_an_edited_sidecar_of_a_file_that_args_name(project, tmp_path):
    (tmp_path / "roads[1].shp").touch()
    project.add("read", f"result < '{tmp_path}/roads[1].dbf'", args={"path": str(tmp_path / "roads[1].shp")})
    for text in ("old", "new"):
        (tmp_path / "roads[1].dbf").write_text(text)
        project.run()
        assert project.result("read") == text
    (tmp_path / "roads[1].txt").touch()
    assert project.run().ran == []


@pytest.mark.parametrize("name", ["blocks/helper.sh", ".env"])
def test_any_file_of_a_collection_is_code(project, name):
    project.add("say", f"result < {project.collection / name}")
    for text in ("old", "new"):
        (project.collection / name).write_text(text)
        project.run()
        assert project.result("say") == text


def test_other_manifests_and_litter_are_not_code(project):
    project.add("say", "echo | result")
    project.run()
    for name in ("blocks/other.yaml", ".say.sh.swp", ".DS_Store"):
        (project.collection / name).touch()
    assert project.run().ran == []


def test_edited_source_or_parameters(project):
    for script, word, expected in [("param w", "a", "a\n"), ("param w", "b", "b\n"), ("echo c", "b", "c\n")]:
        project.add("say", f"{script} | result", args={"w": word})
        project.run()
        assert project.result("say") == expected


def test_source_edited_during_a_run_is_not_taken_for_the_earlier_source(project, tmp_path):
    project.add("wait", f"touch {tmp_path}/begun; until [ -e {tmp_path}/go ]; do sleep 0.02; done; echo | result")
    project.add("say", "echo old | result", src="wait")
    with project.start() as runner:
        wait_for((tmp_path / "begun").exists)
        project.add("say", "echo new | result", src="wait")
        (tmp_path / "go").touch()
        report = Report.read(runner.stdout)
    assert report.status == "succeeded"
    assert "changed during the run" in report.notices[0]
    project.add("say", "echo old | result", src="wait")
    project.run()
    assert project.result("say") == "old\n"


def test_a_pipeline_inside_its_collection_does_not_count_as_code(project):
    project.folder, project.out = project.collection, project.collection / "results/p"
    project.add("say", "echo | result")
    project.run()
    for name in ("p.spade.yaml", "p.spade.lock.yaml"):
        (project.folder / name).write_text("edited")
    assert project.run().ran == []


def test_swapped_inputs(project):
    project.add("a", "printf a | result")
    project.add("b", "printf b | result")
    for left, right in ("ab", "ba"):
        project.add("join", "cat inputs/left/* inputs/right/* | result", left=left, right=right)
        project.run()
        assert project.result("join") == left + right


def test_a_deleted_target_is_written_again(project, tmp_path):
    project.add("say", "printf a | result")
    project.bundled("write", "data.write", {"uri": str(tmp_path / "bundled.txt"), "overwrite": True}, file="say")
    project.add("own", 'printf a > "$(param to)"; echo | result', args={"to": str(tmp_path / "own.txt")})
    for _ in range(2):
        project.run()
        for target in (tmp_path / "bundled.txt", tmp_path / "own.txt"):
            assert target.read_text() == "a"
            target.unlink()


def test_no_cache_runs_everything_and_refreshes_the_cache(project):
    project.add("random", "echo $$ | result")
    project.run()
    first = project.result("random")
    assert project.run(cache=False).ran == ["random"]
    second = project.result("random")
    assert project.run().ran == []
    assert project.result("random") == second != first


def test_a_failed_run_resumes(project, tmp_path):
    source = folder_of(tmp_path / "in", a="1", b="2", c="3")
    map_over(project, source, f"[ -e {tmp_path}/mended -o ! -e inputs/src/b.txt ]; cat inputs/src/* | result")
    project.fail(jobs=1)
    (tmp_path / "mended").touch()
    assert project.run().ran == ["all", "work.1", "work.2"]


def test_a_block_that_alters_its_input_cannot_corrupt_the_cache(project):
    project.add("source", "printf good | result")
    project.add("vandal", "printf evil > inputs/src/result.txt; echo | result", src="source")
    assert "inputs/src/result.txt changed" in project.fail().message
    del project.blocks["@vandal"]
    project.run()
    assert project.result("source") == "good"


def test_what_a_block_leaves_beside_its_input_is_its_own(project):
    project.add("source", "mkdir -p outputs/out/d; echo > outputs/out/d/f", outputs={"out": "directory"})
    project.add("untidy", "echo > inputs/src/d/f.aux; rm inputs/src/d/f; echo | result", src="source")
    project.add("look", "ls inputs/src/d | result", src="source", after=["untidy"])
    project.run()
    assert project.result("look") == "f\n"


@pytest.mark.parametrize("damage", [None, "", "[1]", "[{}, 3, [], 0]"])
@pytest.mark.parametrize("victim", [".result.json", "outputs/out/result.txt"])
def test_a_damaged_entry_is_a_miss(project, victim, damage):
    project.add("say", "printf good | result")
    path = project.run()[0].logs / "say" / victim
    path.unlink() if damage is None else path.write_text(damage)
    assert project.run().ran == ["say"]


def test_the_cache_moves_with_its_folder(project, tmp_path):
    map_over(project, folder_of(tmp_path / "in", a="1"))
    project.run()
    shutil.rmtree(project.out)
    project.folder = project.folder.rename(tmp_path / "moved")
    assert project.run().ran == []
    assert tree(project.out / "all") == {"out/result.txt": b"1;"}


def test_items_of_a_cached_map_outlive_the_run_that_fetched_them(project, tmp_path):
    """The fetch always runs, so its earlier folder is swept away."""
    made = tmp_path / "made"
    project.add("fetch", f"touch {made}; printf 1 | result", args={"to": str(made)})
    project.map("each", "expand inputs/src/result.txt", src="fetch")
    project.reduce("all", src="each")
    project.run()
    project.change("all", version="2")
    assert project.run().ran == ["all", "fetch"]
    assert project.result("all") == "1;"


def test_warnings_of_bundled_blocks_are_repeated_from_the_cache(project):
    project.add("twice", r"printf 'id,name,value\n1,a,1\n1,a,2\n' | result t.csv")
    args = {"id_columns": "id", "names_from": "name", "values_from": "value"}
    project.bundled("wide", "base.pivot", args, table="twice")
    cold, cached = project.run(), project.run()
    assert cached.ran == []
    assert cold.notices == cached.notices != []


def test_linking_a_library_into_another_environment_is_no_upgrade(tmp_path, monkeypatch):
    library = tmp_path / "polars.py"
    library.write_text("2.2")
    monkeypatch.setattr(bundled, "library_files", lambda: [str(library)])
    digest, changed = code.bundled_digest.__wrapped__(), library.stat().st_ctime_ns
    while library.stat().st_ctime_ns == changed:
        (tmp_path / "link").hardlink_to(library)
        (tmp_path / "link").unlink()
    assert code.bundled_digest.__wrapped__() == digest
    library.write_text("2.10")
    assert code.bundled_digest.__wrapped__() != digest
