"""Large files, many files, and blocks that are not ours."""

import shutil
import time

import polars as pl
import pytest

from spade_lsp.data_worker.budgets import Budgets
from spade_lsp.data_worker.evaluation import Evaluator
from spade_lsp.ide.sizes import size_label
from spade_lsp.snapshot.stamps import file_stamp
from spade_lsp.workspace.data_requests import data_request
from spade_lsp.workspace.library import Library
from tests.data.project import STACK, Project, chain, each_of, join, of, pivot, read, select, summarise, where
from tests.tools import ROOT, write_manifest

SMALL = Budgets(source_bytes=300, sample_bytes=100, sample_rows=10, table_cells=1000, items=3)


@pytest.fixture
def sampled(tmp_path):
    rows = "".join(f'{n % 5},a,"x\ny",\n' for n in range(100))
    return Project(tmp_path, SMALL).write({"big.csv": f"n,s,note,late\n{rows}n/a,b,z,7\n"})


def await_settled(path):
    """A file that has just changed is read again once it is older."""
    while file_stamp(str(path))[-1]:
        time.sleep(0.01)


def on_big(*steps):
    return chain(read("big.csv"), *steps)


def test_a_sample_finds_what_more_rows_could_not_change(sampled):
    assert sampled.faults(on_big(where("m > 1"))) == [("unknown-column", "m")]
    assert sampled.faults(on_big(where("n > 1"), summarise(of("s")))) == [("column-type", "s")]
    assert sampled.faults(on_big(where("CAST(s AS INT) > 0"))) == [("column-type", "CAST(s AS INT)")]


@pytest.mark.parametrize(
    "steps",
    [
        [where("s = 'b'")],
        [where("n = 'n/a'")],
        [where("late + 1 > 0 AND n / 2 > 0")],
        [pivot("wider", "note", "s", "late"), select("b")],
        [summarise(of("n", "max"), "s"), where("s = 'b'")],
    ],
)
def test_a_sample_says_nothing_that_a_later_row_could_refute(sampled, steps):
    assert [code for code, _ in sampled.faults(on_big(*steps)) if code != "lost-values"] == []


def test_figures_from_a_sample_say_so(sampled):
    sampled.write({"big.parquet": pl.DataFrame({"n": range(600)})})
    for uri in ("big.csv", "big.parquet"):
        analysis = sampled.analyze(chain(read(uri), where("n > 1"), summarise(of("n"))))
        assert all(size_label(analysis.facts_of(block)).endswith("(from a sample)") for block in analysis.blocks)


def test_among_many_files_the_one_with_other_columns_is_found(sampled):
    sampled.write({f"many/{n:02}.csv": "a,b\n1,x\n" for n in range(40)} | {"many/37.csv": "a,B\n1,y\n"})
    text = chain(*each_of("many/"), where("b = 'z'"), STACK)
    assert sampled.message(text) == 'item `37` has no column "b", but "B"'
    assert list(sampled.table(chain(*each_of("many/"), STACK), "stacked").columns) == ["a", "b", "B"]


def test_each_fault_of_a_file_is_shown_and_many_files_share_them(project):
    untidy = "Survey\n\nplot,height\n,metres\n" + "a,1\nb,2\nc,3\n" * 3 + "Total,18\n\nSource: the crew\n"
    project.write({f"d/{name}.csv": untidy for name in "ab"})
    for steps in [("t", "table.read", "uri: d/a.csv")], [*each_of("d/*.csv"), STACK]:
        messages = [each.message for each in project.analyze(chain(*steps)).diagnostics]
        for line in "Survey", "metres", "Total,18", "Source: the crew":
            assert sum(f'"{line}"' in each for each in messages) == 1


def test_a_join_that_would_explode_is_reported_and_not_computed(tmp_path):
    project = Project(tmp_path).write({"same.csv": "k\n" + "1\n" * 100_000})
    text = chain(read("same.csv", "a"), read("same.csv", "b"), join("a", "b", "k"))
    assert "1 alone gives 10,000,000,000 rows" in project.message(text)
    analysis = project.analyze(text)
    assert size_label(analysis.facts_of(analysis.find("@joined"))).startswith("100,000 → 10,000 rows (from a sample)")


def test_an_edit_computes_only_its_block_and_those_after_it(project, monkeypatch):
    await_settled(project.folder / "trees.csv")
    project.analyze(chain(read(), select("age"), where("age > 1")))
    monkeypatch.delattr("spade_blocks.base.queries.select_columns")
    monkeypatch.delattr("spade_lsp.data_worker.reading.read_with")
    assert project.table(chain(read(), select("age"), where("age > 50")), "kept").rows == 1


def test_what_a_users_manifest_declares_is_checked(project):
    inputs = """inputs:
      table: {type: file}
      response: {type: string, syntax: column}
      where: {type: string, syntax: sql}
      mask: {type: string, syntax: read-file}
      terms: {type: string, syntax: json-list}
    outputs: {}\n""".replace("\n    ", "\n")
    write_manifest(project.folder / "kit", "kit.fit", inputs)
    project.catalog = Library().catalog_for(project.folder)
    fit = "fit", "kit.fit", "response: agee", "where: AGE > 1 AND sate GLOB 'M*'", "mask: mask.tif", "terms: '[1,]'"
    expected = [
        ("unknown-column", "agee"),
        ("unknown-column", "sate"),
        ("missing-file", "mask.tif"),
        ("invalid-json", ","),
    ]
    assert project.faults(chain(read(), fit)) == expected


def test_spades_installed_blocks_are_trusted_for_names_and_not_for_types(project, tmp_path, monkeypatch):
    installed = tmp_path / "spade/blocks/base/0.1.0"
    shutil.copytree(ROOT / "runner/spade_blocks/base/blocks", installed / "blocks")
    (installed / "base").touch(0o755)
    monkeypatch.setenv("SPADE_DIR", str(tmp_path / "spade"))
    project.catalog = Library().catalog_for(project.folder)
    assert project.faults(chain(read(), select("state"), summarise(of("state")))) == []
    assert project.faults(chain(read(), select("state"), summarise(of("age")))) == [("unknown-column", "age")]


def test_files_that_a_longer_fan_out_left_are_foreseen(project):
    save = ("all", "base.reduce_collection"), ("save", "data.write_collection", "uri: out/", "overwrite: true")
    project.write({"out/003.csv": "", "out/004.csv": ""})
    assert 'also holds "004.csv", which' in project.message(chain(*each_of(), *save))


def test_a_source_that_took_too_long_is_tried_again_once_it_changes(project):
    request = data_request(project.analyze(chain(read())), project.folder, reads_data=True)

    def first_task(skipped):
        return next(Evaluator(Budgets()).evaluate(request, skipped)).next_task

    await_settled(project.folder / "trees.csv")
    skipped = {first_task({}): "it was slow"}
    assert first_task(skipped) is None
    project.write({"trees.csv": "a\n1\n"})
    assert first_task(skipped) is not None


def test_a_file_that_is_too_large_to_check_says_so(sampled):
    sampled.write({"big.json": str([{"n": 1}] * 100).replace("'", '"')})
    assert sampled.faults(chain(("t", "table.read", "uri: big.json"))) == [("not-checked", "big.json")]
