"""A table's pages, order, search and distributions."""

import random
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import polars as pl
import pytest

from spade_lsp.data_worker.viewer import paging
from spade_lsp.snapshot.contents import RowsQuery

TREES = "species,height,planted\noak,21,2001-03-04\nPine,,1999-01-02\nOAK,9,2010-11-12\nash,100,\n"


@pytest.fixture
def trees(tmp_path):
    (path := tmp_path / "trees.csv").write_text(TREES)
    return path


@pytest.fixture
def parquet(tmp_path):
    def write(**columns):
        pl.DataFrame(columns).write_parquet(path := tmp_path / "table.parquet")
        return path

    return write


def test_a_table_has_its_size_columns_and_rows(view, trees):
    content = view("content", trees)
    assert content["facts"] == ["4 rows", "3 columns"]
    height = {"name": "height", "type": "Int64", "isNumeric": True, "isSortable": True, "width": 3}
    assert content["table"]["columns"][1] == height
    assert view("rows", trees, start=1, count=2) == {
        "total": 4,
        "numbers": [2, 3],
        "cells": [["Pine", None, "1999-01-02"], ["OAK", "9", "2010-11-12"]],
    }


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        ({"sort": "height"}, [3, 1, 4, 2]),
        ({"sort": "height", "descending": True}, [4, 1, 3, 2]),
        ({"search": "oak"}, [1, 3]),
        ({"search": "oak", "sort": "height"}, [3, 1]),
        ({"search": "1999-01"}, [2]),
        ({"search": "100"}, [4]),
        ({"search": ".*"}, []),
        ({"start": 99}, []),
        ({"start": -5, "count": 1}, [1]),
    ],
)
def test_rows_are_sorted_by_value_and_searched_as_text(view, trees, query, numbers):
    assert view("rows", trees, **query)["numbers"] == numbers


@pytest.mark.parametrize("seed", range(4))
def test_pages_in_any_order_are_those_of_the_whole_table(parquet, monkeypatch, seed):
    monkeypatch.setattr(paging, "_WINDOW_CELLS", 40)
    draw = random.Random(seed)
    rows = [(draw.choice([None, *range(-9, 30)]), draw.choice([None, "Oak", "oak", "elm 2"])) for _ in range(300)]
    table = paging.PagedTable(parquet(**dict(zip(["#", "^.*$"], zip(*rows, strict=True), strict=True))))
    for _ in range(6):
        column, descending, search = draw.choice([None, 0, 1]), draw.random() < 0.5, draw.choice(["", "OA", "2", "-"])
        texts = [[None if cell is None else str(cell) for cell in row] for row in rows]
        wanted = [n for n, row in enumerate(texts) if any(search.lower() in (cell or "").lower() for cell in row)]
        if column is not None:
            present = [n for n in wanted if rows[n][column] is not None]
            absent = [n for n in wanted if rows[n][column] is None]
            wanted = sorted(present, key=lambda n: rows[n][column], reverse=descending) + absent
        for _ in range(8):
            start, count, sort = draw.randrange(320), draw.randrange(30), {0: "#", 1: "^.*$"}.get(column)
            page = table.page(RowsQuery("", start, count, sort, descending, search))
            expected = wanted[start : start + count]
            assert (page.total, page.numbers) == (len(wanted), [n + 1 for n in expected])
            assert page.cells == [texts[n] for n in expected]


def test_every_type_has_a_text_and_a_distribution(view, parquet):
    shown = {
        "true": True,
        "9007199254740993": 2**53 + 1,
        "0.1": 0.1,
        "12.50": Decimal("12.50"),
        "2020-01-02 03:04:05": datetime(2020, 1, 2, 3, 4, 5),
        "2020-01-02 03:04:05.250+00:00": datetime(2020, 1, 2, 3, 4, 5, 250_000, UTC),
        "03:04:00": time(3, 4),
        "1d 2h": timedelta(days=1, hours=2),
        "3 bytes": b"abc",
        '["a", null]': ["a", None],
        "{n: 1, flags: [true]}": {"n": 1, "flags": [True]},
        "<b>=1+1\n": "<b>=1+1\n",
    }
    path = parquet(**{text: [value, None] for text, value in shown.items()}, nothing=[None, None])
    assert view("rows", path)["cells"] == [[*shown, None], [None] * (len(shown) + 1)]
    assert [view("distribution", path, column=name)["missing"] for name in [*shown, "nothing"]] == [1] * len(shown) + [
        2
    ]
    assert [view("rows", path, search=text)["total"] for text in list(shown)[:8]] == [1] * 8


def test_dates_beyond_any_calendar_are_shown(view, parquet):
    days = pl.Series([0, 2**31 - 1, -(2**31), None], dtype=pl.Int32).cast(pl.Date)
    moments = pl.Series([0, 2**63 - 1, -(2**63), None]).cast(pl.Datetime("us"))
    path = parquet(day=days, moment=moments, listed=pl.Series([[3_000_000]] * 4).cast(pl.List(pl.Date)))
    assert view("rows", path, search="INFINITY")["cells"] == [
        ["infinity"] * 2 + ["(List)"],
        ["-infinity"] * 2 + ["(List)"],
    ]
    assert view("distribution", path, column="day")["summary"] == "-infinity to infinity"


def test_a_long_cell_is_cut_and_searched_whole(view, parquet):
    [[cell]] = view("rows", parquet(text=["x" * 5000 + "end"]), search="END")["cells"]
    assert cell == "x" * 2000 + "…"


@pytest.mark.parametrize(
    ("values", "summary", "first", "last"),
    [
        (range(1, 101), "1 to 100", ("1 to 5", 5), ("96 to 100", 5)),
        ([3, 3, 5], "3 to 5", ("3", 2), ("5", 1)),
        (
            [0.0, 1.0, 2.0, float("nan"), float("inf")],
            "0 to 2, and 2 NaN or infinite",
            ("0 to 0.1", 1),
            ("1.9 to 2", 1),
        ),
        ([-1e308, 1e308], "-1e+308 to 1e+308", ("-1e+308 to -9e+307", 1), ("9e+307 to 1e+308", 1)),
        ([date(2020, 1, 1), date(2020, 1, 3)], "2020-01-01 to 2020-01-03", ("2020-01-01", 1), ("2020-01-03", 1)),
        ([1.5, 1.5000002], "1.5 to 1.5000002", ("1.5 to 1.50000001", 1), ("1.50000019 to 1.5000002", 1)),
        ([7, 7], "1 distinct value", ("7", 2), ("7", 2)),
        (list("abbcccdefg"), "7 distinct values", ("c", 3), ("e", 1)),
    ],
)
def test_a_column_is_summed_up(view, parquet, values, summary, first, last):
    found = view("distribution", parquet(value=list(values)), column="value")
    bars = [(bar["label"], bar["count"]) for bar in found["bars"]]
    assert (found["summary"], bars[0], bars[-1]) == (summary, first, last)


def test_a_distribution_follows_the_search(view, trees):
    found = view("distribution", trees, column="height", search="oak")
    assert (found["rows"], found["missing"], found["summary"]) == (2, 0, "9 to 21")


def test_very_many_distinct_values_are_estimated(view, parquet):
    found = view("distribution", parquet(name=pl.int_range(300_000, eager=True).cast(str)), column="name")
    assert (found["bars"], found["summary"]) == ([], "about 300,000 distinct values")


def test_a_changed_file_is_read_again(view, trees):
    assert view("rows", trees)["total"] == 4
    trees.write_text(TREES + "elm,1,\n")
    assert view("rows", trees)["total"] == 5


def test_a_table_without_rows_has_its_columns(view, parquet):
    path = parquet(n=pl.Series([], dtype=pl.Int8))
    assert view("content", path)["facts"][:2] == ["0 rows", "1 column"]
    assert view("rows", path, sort="n", search="x") == {"total": 0, "numbers": [], "cells": []}


def test_what_cannot_be_shown_says_why(server, parquet, tmp_path):
    path = str(parquet(lists=[[1]]))
    assert [
        server.refusal("spade/rows", path=path, sort="lists"),
        server.refusal("spade/distribution", path=path, column="other"),
        server.refusal("spade/content", path=str(tmp_path / "gone.csv")),
    ] == [
        'Cannot be shown: the values of "lists" have no order.',
        'Cannot be shown: the table has no column "other".',
        "Cannot be shown: gone.csv is no longer there.",
    ]


def test_a_cancelled_request_leaves_the_viewer_working(server, view, trees):
    number = server.begin("spade/rows", path=str(trees), sort="species")
    server.notify("$/cancelRequest", id=number)
    server.response(number)
    assert view("rows", trees, sort="height")["numbers"] == [3, 1, 4, 2]
