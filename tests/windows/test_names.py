"""Paths as people write them on Windows, and the names that it refuses."""

import os
from pathlib import Path

import pytest

from spade_blocks.args.declarations import ArgDeclaration
from spade_blocks.findings import BlockError
from spade_blocks.storage.local_names import local_paths
from spade_platform import paths
from spade_runner.preparation.arguments import with_absolute_paths
from spade_runner.preparation.sources import named_paths, names_another_server, with_sidecars
from tests.sources import block, pipeline
from tests.windows.project import open_in_excel

READ = block("t", "table.read", args="{uri: t.csv}")
SPLIT = (
    READ
    + block("kinds", "table.split", '["@t"]', "{by: kind}")
    + block("save", "table.write", '["@kinds"]', r"{uri: 'out\${item.key}.csv'}")
)


def test_every_spelling_of_a_path_is_read_and_watched(project):
    letter = project.folder / "letters/b.txt"
    spellings = [str(letter), str(letter).lower(), letter.as_posix(), letter.as_uri(), r"..\{0}\letters\b.txt"]
    quoted = [each.format(project.folder.name).replace("'", "''") for each in spellings]
    reads = [block(f"r{at}", "data.read", args=f"{{uri: '{each}', format: text}}") for at, each in enumerate(quoted)]
    project.use("".join(reads) + block("own", "kit.fetch", args=f"{{path: '{quoted[0]}'}}"))
    everything = project.run()
    assert (len(everything), project.run()) == (6, [])
    letter.write_text("Salut")
    assert project.run() == everything
    assert [path.read_text() for path in project.results.glob("*/*/*.txt")] == ["Salut"] * 6


def test_a_sidecar_is_watched_in_any_case_and_no_kind_of_root_is_missed(project):
    project.write({"roads.shp": "", "roads.dbf": ""})
    spellings = {"a": str(project.folder / "Roads.shp"), "b": f"file://{project.folder.as_posix()}/roads.shp"}
    watched = with_sidecars(named_paths(spellings))
    assert [os.path.basename(path) for path in watched] == ["Roads.shp", "roads.dbf", "roads.shp", "roads.dbf"]
    declared = {"a": ArgDeclaration(syntax="read-file")}
    assert named_paths(with_absolute_paths({"a": r"\data\a.csv"}, declared, Path("E:/p"))) == ["E:/data/a.csv"]
    assert named_paths({"a": r"\\nas\maps", "b": "E:\\", "c": r"\d+", "d": "/"}) == ["//nas/maps", "E:/"]


def test_results_outlast_a_rename_by_case_and_other_values_do_not_replace_them(project):
    def use(name):
        text = pipeline(block(name, "data.read", args="{uri: 'letters/${params.letter}.txt', format: text}"))
        project.file.write_text(text + "params: {letter: a}\n")

    for name in ("Letter", "letter"):
        use(name)
        project.run("--param=letter=b")
    assert [path.parts[-3] for path in project.folder.glob("results/p@letter=b/*/file/b.txt")] == ["letter"]
    assert "this disk takes p@letter=B for" in project.fail("--param=letter=B")["message"]


def test_a_path_on_another_drive_stays_whole():
    assert [paths.relative(rf"{drive}:\a\p.yaml", r"c:\a\out") for drive in "CD"] == ["../p.yaml", "D:/a/p.yaml"]


def test_only_the_server_of_the_pipeline_may_be_looked_at():
    shares = [r"\\nas\b\t.csv", "//NAS/b", r"\\?\UNC\nas\b", r"\\other\b", "//other/b", r"\\?\UNC\other\b", r"D:\t.csv"]
    assert [each for each in shares if paths.is_on_another_server(each, r"\\nas\a")] == shares[3:6]
    assert [each for each in shares if paths.is_on_another_server(each, r"C:\a")] == shares[:6]
    urls = ["file://localhost//other/b", " FILE:////other/b", "file:////other/b"]
    assert [each for each in urls if not names_another_server({"uri": each}, Path("C:/a"))] == []


def test_a_reserved_key_is_escaped_and_keys_that_differ_by_case_are_refused(project):
    project.use(SPLIT)
    project.run()
    assert sorted(path.name for path in (project.folder / "out").iterdir()) == ["%43ON.csv", "Oak.csv"]
    project.write({"t.csv": "kind,größe\nOak,1\noak,2\n"})
    assert "out/Oak.csv and out/oak.csv differ only by case" in project.fail()["message"]
    assert (project.folder / "out/Oak.csv").read_text("utf-8") == "kind,größe\nOak,1\n"


@pytest.mark.parametrize(
    ("blocks", "cause"),
    [
        (READ.replace("@t", "@aux"), "the block @aux needs a folder of its name, but Windows reserves the name 'aux'"),
        (READ + READ.replace("@t", "@T"), "the blocks @t and @T differ only by case"),
        (READ + block("w", "table.write", '["@t"]', "{uri: nul.csv}"), "Windows reserves the name 'nul'"),
        (READ + block("w", "table.write", '["@t"]', "{uri: 'at 12:30.csv'}"), "Windows allows no ':' in a name"),
    ],
    ids=["reserved id", "case of ids", "reserved file", "colon"],
)
def test_a_name_that_windows_would_misread_is_refused(project, blocks, cause):
    project.use(blocks)
    assert cause in project.fail()["message"]


def test_downloads_get_names_that_windows_takes(tmp_path):
    keys = ["at=12:30/aux.csv", r"..\up.csv", "plain.csv", "conin$"]
    assert local_paths(keys, tmp_path) == [
        tmp_path / name for name in ("at=12%3A30/%61ux.csv", "..%5Cup.csv", "plain.csv", "%63onin$")
    ]
    with pytest.raises(BlockError, match="k=A and k=a differ only by case"):
        local_paths(["k=A/1.csv", "k=a/2.csv"], tmp_path)


@pytest.mark.parametrize(
    ("last", "path"),
    [
        (
            block("csv", "base.parquet_to_csv", '["@t"]', '{delimiter: ",", include_header: true}'),
            "results/p/csv/result/result.csv",
        ),
        (block("save", "table.write", '["@t"]', "{uri: saved.csv}"), "saved.csv"),
    ],
    ids=["result", "destination"],
)
def test_a_file_that_is_open_in_excel_is_named_and_kept(project, last, path):
    project.use(READ + last)
    project.run()
    old = (file := project.folder / path).read_bytes()
    project.write({"t.csv": "kind\nElm\n"})
    with open_in_excel(file):
        assert f"{file}: it is open in another program, such as Excel; close it" in project.fail()["message"]
    assert file.read_bytes() == old
    project.run()
    assert file.read_bytes() == b"kind\nElm\n"
