"""table.split, table.write and table.expect."""

import datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spade_blocks.table import splitting

TREES = "plot,year,species,height\n1,2021,oak,5\n2,2019,ash,\n3,2021,ash,7\n4,,oak,9\n5,2019,ash,-1\n"


def parts(outcome):
    return [pl.read_parquet(outcome.folder / item["path"], glob=False) for item in outcome.items]


def test_a_split_has_an_item_for_each_value_in_order_with_the_missing_last(run):
    outcome = run("table.split", {"table": TREES}, by="year")
    assert [(item["key"], item["values"]) for item in outcome.items] == [
        ("2019", {"year": 2019}),
        ("2021", {"year": 2021}),
        ("null", {"year": None}),
    ]
    assert [part["plot"].to_list() for part in parts(outcome)] == [[2, 5], [1, 3], [4]]
    assert parts(outcome)[0].columns == ["plot", "year", "species", "height"]


def test_a_split_by_several_columns(run):
    items = run("table.split", {"table": TREES}, by="species, year").items
    assert [item["key"] for item in items] == ["ash_2019", "ash_2021", "oak_2021", "oak_null"]
    assert items[0]["values"] == {"species": "ash", "year": 2019}


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ([10, 9, 100], [9, 10, 100]),
        ([2020.0, 0.5], [0.5, 2020]),
        (["01003", "true", "../x", "1e3"], ["../x", "01003", "1e3", "true"]),
        ([datetime.date(2020, 5, 1)], ["2020-05-01"]),
        ([True, False], [False, True]),
        (pl.Series(["b", "a"], dtype=pl.Categorical), ["a", "b"]),
    ],
)
def test_the_values_of_items_keep_their_types(run, column, values):
    items = run("table.split", {"table": pl.DataFrame({"by": column})}, by="by").items
    assert [repr(item["values"]["by"]) for item in items] == list(map(repr, values))


def test_a_split_warns_of_items_that_may_be_one(run):
    [warning] = run("table.split", {"table": "region,n\nNorth,1\nNorth ,2\nSouth,3\n"}, by="region").warnings
    assert 'has both "North" and "North "' in warning


def test_an_empty_table_has_no_items(run):
    assert run("table.split", {"table": "a,b\n"}, by="a").items == []


@pytest.mark.parametrize(("by", "cause"), [("yaer", "year"), ("year, year", "only once"), ("tags", "cannot split by")])
def test_a_split_that_cannot_be_made_says_why(run, by, cause):
    assert cause in run("table.split", {"table": pl.DataFrame({"year": [1], "tags": [["a"]]})}, by=by).error


@given(st.lists(st.none() | st.integers(0, 5), max_size=30), st.integers(2, 40))
def test_every_row_is_in_its_item_once_and_in_order_however_little_fits_in_memory(keys, cells):
    frame = pl.DataFrame({"key": pl.Series(keys, dtype=pl.Int64)}).with_row_index()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "_CELLS_IN_MEMORY", cells)
        items = list(splitting.Partition(frame.lazy(), ["key"]).items())
    expected = [
        (key, [row for row, each in enumerate(keys) if each == key]) for key in (*range(6), None) if key in keys
    ]
    assert [(item.values["key"], rows.collect()["index"].to_list()) for item, rows in items] == expected


@pytest.mark.parametrize(
    ("name", "read"), [("a.csv", pl.read_csv), ("a.PARQUET", pl.read_parquet), ("a.xlsx", None), ("a.tsv", None)]
)
def test_a_table_is_written_in_the_format_of_its_extension(run, tmp_path, name, read):
    assert run("table.write", {"table": TREES}, uri=f"new folder/{name}").warnings == []
    file = tmp_path / "new folder" / name
    assert (read(file) if read else run("table.read", {"file": {name: file}}).table).equals(pl.read_csv(TREES.encode()))


def test_only_a_file_that_it_saved_itself_is_replaced_unasked(run, tmp_path):
    def write(number, **args):
        return run("table.write", {"table": f"n\n{number}\n"}, uri="a.csv", **args).status, file.read_text()

    (file := tmp_path / "a.csv").write_text("mine")
    assert write(1) == (1, "mine")
    assert write(1, overwrite=True) == (0, "n\n1\n")
    assert write(2) == (0, "n\n2\n")
    assert write(3, overwrite=False) == (1, "n\n2\n")
    file.write_text("n\n7\n")
    assert write(3) == (1, "n\n7\n")


def test_a_table_is_not_written_under_an_unknown_extension(run, tmp_path):
    error = run("table.write", {"table": TREES}, uri="a.xls").error
    assert 'as ".xls"; end the name in one of ".csv"' in error
    assert ".xlsx" in error
    assert list(tmp_path.iterdir()) == []


def test_a_table_that_is_as_expected_passes_unchanged(run):
    outcome = run("table.expect", {"table": TREES}, unique="plot", filled="species", condition="plot > 0")
    assert (outcome.table.equals(pl.read_csv(TREES.encode())), outcome.warnings) == (True, [])


@pytest.mark.parametrize(
    ("args", "start", "rows"),
    [
        ({"unique": "year, species"}, "2 rows with a repeated", [2, 5]),
        ({"filled": "plot, year"}, "1 row with no", [4]),
        ({"condition": "height >= 0"}, "2 rows where `height >= 0` is not true", [2, 5]),
        ({"unique": "year", "filled": "height"}, "4 rows with a repeated", [1, 3, 2, 5, 2]),
    ],
)
def test_a_failed_expectation_shows_the_offending_rows(run, args, start, rows):
    error = run("table.expect", {"table": TREES}, **args).error
    assert start in error
    assert [int(each.split()[0]) for each in error.split("row ")[1:] if each[0].isdigit()] == rows


def test_blank_text_and_nan_are_not_filled(run):
    table = pl.DataFrame({"name": ["a", " "], "size": [float("nan"), 1.0]})
    assert run("table.expect", {"table": table}, filled="name, size").error.count("1 row with no") == 2


def test_many_offenders_are_counted(run):
    assert run("table.expect", {"table": "n\n" + "1\n" * 2000}, unique="n").error.endswith("and 1,995 more")


def test_expecting_nothing_is_a_warning(run):
    assert ["nothing is expected" in each for each in run("table.expect", {"table": TREES}).warnings] == [True]
