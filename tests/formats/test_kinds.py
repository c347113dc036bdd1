"""Every format gives the same table, whatever its name and its packing, and a broken file gives a message."""

import bz2
import gzip
import json
import lzma
import random

import pyarrow as pa
import pytest

from spade_blocks.tables.preview import preview_table
from tests.formats.files import (
    COLUMNS,
    CSV,
    RECORDS,
    ROWS,
    json_lines,
    open_document,
    parquet,
    workbook,
    write,
    zipped,
)

FILES = {
    "a.csv": CSV,
    "a.csv.gz": gzip.compress(CSV),
    "two streams.csv.gz": gzip.compress(CSV[:15]) + gzip.compress(CSV[15:]),
    "a.tsv.bz2": bz2.compress(CSV.replace(b",", b"\t")),
    "a.csv.xz": lzma.compress(CSV),
    "a.csv.zst": pa.compress(CSV, "zstd", asbytes=True),
    "a.zip": zipped({"data/": "", "data/a.csv": CSV, "__MACOSX/data/._a.csv": "x", "data/.DS_Store": "x"}),
    "nested.zip": zipped({"a.csv.gz": gzip.compress(CSV)}),
    "book.zip": zipped({"a.xlsx": workbook(ROWS)}),
    "a.xlsx": workbook(ROWS),
    "a.ods": open_document(ROWS),
    "a.json": json.dumps(RECORDS, indent=2).encode(),
    "windows.json": json.dumps(RECORDS).encode("utf-16"),
    "a.jsonl": json_lines(RECORDS),
    "a.jsonl.gz": gzip.compress(json_lines(RECORDS)),
    "a.parquet": parquet(COLUMNS),
    "a.parquet.gz": gzip.compress(parquet(COLUMNS)),
}
each_file = pytest.mark.parametrize("name", FILES)


@each_file
@pytest.mark.parametrize("saved_as", [None, "download", "wrong.csv", "wrong.xls", "wrong.parquet", "wrong.json"])
def test_a_file_is_known_by_its_content(read, name, saved_as):
    outcome = read(saved_as or name, FILES[name])
    assert (outcome.columns, outcome.warnings) == (COLUMNS, [])


@each_file
def test_the_blocks_and_previews_share_the_reader(run, name):
    file = {"table": {name: FILES[name]}}
    assert run("base.filter_rows", file, expression="height > 0").columns == COLUMNS
    assert run("table.read", {"file": file["table"]}).columns == COLUMNS
    write(run.base / name, FILES[name])
    assert preview_table(run.base / name)[:2] == ([("plot", "Int64"), ("height", "Float64")], 2)


def test_csv_to_parquet_unpacks_and_keeps_to_its_args(run):
    file = {"table": {"a.gz": gzip.compress(b"1;2\n")}}
    assert run("base.csv_to_parquet", file, delimiter=";", has_header=False).columns == {
        "column_1": [1],
        "column_2": [2],
    }


@each_file
def test_types_and_missing_hold_for_every_format(read, name):
    outcome = read(name, FILES[name], types='[{"column": "plot", "type": "text"}]', missing="[12.5]")
    assert outcome.columns == {"plot": ["1", "2"], "height": [None, 3.0]}
    assert 'no column "plto"' in read(name, FILES[name], types='[{"column": "plto", "type": "text"}]').error


@each_file
def test_an_empty_file(read, name):
    assert read(name, b"").error == f"{name} is empty"


@pytest.mark.parametrize("name", [name for name in FILES if name != "a.csv"])
def test_a_file_that_is_cut_short_is_refused(read, name):
    assert name in read(name, FILES[name][:-5]).error


@each_file
def test_no_damage_gives_a_traceback(read, name):
    chance = random.Random(name)
    for _ in range(12):
        content = bytearray(FILES[name])
        content[chance.randrange(len(content))] = chance.randrange(256)
        outcome = read(name, bytes(content))
        assert outcome.status == 0 or outcome.error


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "<!DOCTYPE html>\n<html>a,b", "a.csv is a web page (HTML), not a table"),
        ("a.tif", b"II*\0\x08\0\0\0", "is a TIFF or GeoTIFF image"),
        ("a.parquet", "version https://git-lfs.github.com/spec/v1\n", "is a Git LFS pointer"),
        ("a.xlsx", "Too many requests", "a.xlsx is not a workbook"),
        ("a.zip", zipped({}), "a.zip is empty"),
        ("a.gz", gzip.compress(b"", mtime=0), "a.gz is empty"),
        ("a.zip", zipped({"a.shp": "", "a.dbf": "", "README.txt": "a,b\n1,2\n"}), "holds no file named like a table"),
    ],
)
def test_what_is_no_table_is_named(read, name, content, message):
    assert message in read(name, content).error


@pytest.mark.parametrize("name", ["README.md", "notes"])
def test_spades_blocks_do_not_take_prose_for_a_table(run, name):
    prose = "Plots, 2024\nBy Ann, Bo\n" if "." in name else "Plots\nBy Ann\n"
    assert (
        f"{name} does not look like a table" in run("base.reduce_stack", {"tables": {"a.csv": CSV, name: prose}}).error
    )


def test_a_header_in_brackets_is_not_json(read):
    assert read("a", "[id],[name]\n1,x\n").columns == {"[id]": [1], "[name]": ["x"]}


def test_an_arg_for_another_format(read):
    assert read("a.csv", CSV, sheet="x").warnings == ["`sheet` has no effect, since a.csv is delimited text"]


def test_choosing_a_member(read):
    archive = zipped({"in/a.csv": CSV, "in/b.csv": "n\n1\n"})
    assert 'set `member` to one of "in/a.csv", "in/b.csv"' in read("a.zip", archive).error
    for member in ("in/b.csv", "b.csv"):
        outcome = read("a.zip", archive, member=member)
        assert (outcome.columns, outcome.warnings) == ({"n": [1]}, [])
    assert read("a.zip", archive, member="in/c.cvs").findings[0].fixes


def test_documentation_is_passed_over_with_a_warning(read):
    outcome = read("a.zip", zipped({"README.txt": "x", "Metadata_Country.csv": "a\n", "plot_info.csv": CSV}))
    assert outcome.columns == COLUMNS
    assert 'read "plot_info.csv" of a.zip, and not "README.txt", "Metadata_Country.csv"' in outcome.warnings[0]


def test_a_members_name_stays_in_the_scratch_folder(read, tmp_path):
    for name in ("../../../../escaped.csv", f"{tmp_path}/escaped.csv", "..\\..\\escaped.csv"):
        outcome = read("a.zip", zipped({name: CSV}))
        assert outcome.columns == COLUMNS
        assert not list(tmp_path.parent.glob("**/escaped.csv"))
        assert sorted(path.name for path in outcome.folder.iterdir()) == ["outputs", "params.yaml"]


def test_a_zip_archive_with_a_password(read):
    archive = bytearray(zipped({"a.csv": CSV}))
    archive[archive.rindex(b"PK\x01\x02") + 8] |= 1
    assert "protected by a password" in read("a.zip", bytes(archive)).error


def test_packing_has_an_end(read):
    content = CSV
    for _ in range(5):
        content = gzip.compress(content)
    assert "packed over and over" in read("a.gz", content).error
