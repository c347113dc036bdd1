import gzip
import time
from datetime import date, datetime

import polars as pl
import pytest

from tests.blocks.versions import source_fingerprint
from tests.formats.files import json_lines, parquet, write

LITTER = {".DS_Store": "x", "._part-0.csv": "x", ".part-0.csv.crc": "x", "_SUCCESS": ""}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("part-0.snappy.parquet", lambda n: parquet({"n": [n]})),
        ("000000_0", lambda n: parquet({"n": [n]})),
        ("part-0.csv.gz", lambda n: gzip.compress(b"n\n%d\n" % n)),
        ("part-0.json", lambda n: json_lines([{"n": n}])),
    ],
)
def test_a_partitioned_folder(read, name, content):
    files = {f"year=2024/month={n}": {name: content(n), **LITTER} for n in (10, 2)}
    outcome = read("d", files | LITTER | {"_temporary/0": {name: content(0)}})
    assert (outcome.columns, outcome.warnings) == ({"n": [2, 10], "year": [2024, 2024], "month": [2, 10]}, [])


@pytest.mark.parametrize(
    ("written", "values"),
    [
        (["01", "23"], ["01", "23"]),
        (["1", "__HIVE_DEFAULT_PARTITION__"], [1, None]),
        (["NA"], ["NA"]),
        (["Do%C3%B1a%20Ana", "a%2Fb=c+d"], ["Doña Ana", "a/b=c+d"]),
        (["2024-01-31"], [date(2024, 1, 31)]),
        (["2024-01-31 10%3A00%3A00"], [datetime(2024, 1, 31, 10)]),
        (["123456789012345678901"], ["123456789012345678901"]),
    ],
)
def test_partition_values(read, written, values):
    assert read("d", {f"k={each}/a.parquet": parquet({"n": [1]}) for each in written}).columns["k"] == values


def test_a_key_that_the_files_hold_too(read):
    files = {"k=1/a.parquet": parquet({"k": [1], "n": [5]}), "k=2/a.parquet": parquet({"n": [6]})}
    assert read("d", files).columns == {"k": [1, 2], "n": [5, 6]}


def test_parts_whose_columns_differ(read):
    outcome = read("d", {"1.csv": "a,b\n1,\n", "2.csv": "c,b,a\nx,7,2.5\n", "3.csv": "", "4.csv": "a,b\n"})
    assert outcome.columns == {"a": [1.0, 2.5], "b": [None, 7], "c": [None, "x"]}
    assert 'd/1.csv has no "c"' in outcome.warnings[0]


def test_a_column_is_typed_over_all_the_parts(read):
    files = {"1.csv": "fips,day,v\n01001,01/02/2024,1.10\n", "2.csv": "fips,day,v\n23001,13/02/2024,x\n"}
    outcome = read("d", files)
    days = [date(2024, 2, 1), date(2024, 2, 13)]
    assert outcome.columns == {"fips": ["01001", "23001"], "day": days, "v": ["1.10", "x"]}
    assert [each.column for each in outcome.findings] == ["v"]


def test_no_digit_is_lost_to_a_common_type(read):
    files = {"1.parquet": parquet({"id": [2**60 + 1]}), "2.parquet": parquet({"id": [0.5]})}
    assert read("d", files).columns == {"id": [str(2**60 + 1), "0.5"]}


def test_times_of_two_units(read):
    at = datetime(2024, 1, 1, 1, 1, 1, 1000)
    files = {f"{unit}.parquet": parquet({"t": [at]}, schema={"t": pl.Datetime(unit)}) for unit in ("ms", "us", "ns")}
    assert read("d", files).columns == {"t": [at] * 3}


def test_types_reach_keys_and_columns_that_some_parts_lack(read):
    files = {"y=1/a.csv": "a\n1\n", "y=2/a.csv": "a,b\n2,1.10\n"}
    types = '[{"column": "y", "type": "text"}, {"column": "b", "type": "text"}]'
    assert read("d", files, types=types).columns == {"a": [1, 2], "b": [None, "1.10"], "y": ["1", "2"]}
    assert 'd has no column "z"' in read("d", files, types='[{"column": "z", "type": "text"}]').error


def test_a_warning_stands_once_for_all_parts(read):
    outcome = read("d", {"README.md": "x"} | {f"{n}.csv": f"Plots of {n}\na,b\n1,2\n3,4\n" for n in range(3)})
    assert len(outcome.warnings) == 2
    assert '"README.md"' in outcome.warnings[0]
    assert "2 more files" in outcome.warnings[1]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (LITTER, "holds no table"),
        ({"a.csv": "a\n1\n", "b.csv": "b\n1\n"}, "have no column in common"),
        ({"a.csv": "a\n1\n", "a.parquet": parquet({"a": [1]})}, "several formats"),
        ({"a.parquet": parquet({"a": [1]}), "b.parquet": ""}, "d/b.parquet is empty"),
        ({"a.parquet": parquet({"a": [1]}), "_delta_log/0.json": "{}"}, "is a Delta table"),
        ({"a.parquet": parquet({"a": [1]}), "b.parquet": parquet({"a": [{"x": 1}], "b": [[1]]})}, 'column "a" is'),
    ],
)
def test_what_is_not_one_table(read, files, message):
    assert message in read("d", files).error


def test_every_part_is_in_the_cache_key_and_no_litter(tmp_path):
    def fingerprint():
        while (found := source_fingerprint("table.read", {"uri": "d"}, tmp_path)) is None:
            time.sleep(0.03)  # A file that was just written has no version yet.
        return found

    write(tmp_path / "d", {"y=1/a.csv": "a\n1\n", "y=2/a.csv": "a\n1\n"})
    seen = [fingerprint()]
    write(tmp_path / "d/y=1", LITTER)
    assert fingerprint() == seen[0]
    for change in (
        lambda: write(tmp_path / "d/y=1/a.csv", "a\n2\n"),
        lambda: write(tmp_path / "d/y=1/b.csv", "a\n2\n"),
        lambda: (tmp_path / "d/y=2").rename(tmp_path / "d/y=3"),
        (tmp_path / "d/y=1/a.csv").unlink,
    ):
        change()
        seen.append(fingerprint())
    assert len(set(seen)) == 5


@pytest.mark.parametrize("uri", ["d", "d/", "d/*", "d/*.csv"])
def test_a_collection_has_no_litter(run, uri):
    write(run.base / "d", {"a.csv": "a\n1\n", **LITTER})
    assert list(run("data.read_collection", uri=uri, format="CSV", max_items=1).files("files")) == ["a.csv"]


def test_litter_can_be_asked_for(run):
    write(run.base / "d", LITTER)
    assert list(run("data.read_collection", uri="d/*.crc", format="CSV", max_items=0).files("files")) == [
        ".part-0.csv.crc"
    ]


def test_listings_maps_and_stacks_have_no_litter(run):
    files = {"a.csv": "a\n1\n", **LITTER}
    write(run.base / "d", {"inner": files})
    assert len(run("data.list", uri="d/", recursive=True).json("listing")) == 1
    assert [item["key"] for item in run("base.map_files", {"source": files}).items] == ["a"]
    assert run("base.reduce_stack", {"tables": files}).columns == {"a": [1]}
    assert run("table.read", {"file": files}).columns == {"a": [1]}
