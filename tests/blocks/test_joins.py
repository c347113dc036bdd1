import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.blocks.harness import numbered

SIDES = {"left": "v,k\na,2\nb,1\nc,\n", "right": "k,v\n3,x\n2,y\n,z\n"}
OUTER = [("a", 2, 2, "y"), ("b", 1, None, None), ("c", None, None, None), (None, 3, 3, "x"), (None, None, None, "z")]


@pytest.mark.parametrize(
    ("how", "columns", "rows"),
    [
        ("inner", ["v", "k", "v_right"], [("a", 2, "y")]),
        ("left", ["v", "k", "v_right"], [("a", 2, "y"), ("b", 1, None), ("c", None, None)]),
        ("right", ["v", "k", "v_right"], [("a", 2, "y"), (None, 3, "x"), (None, None, "z")]),
        (" Outer", ["v", "k", "k_right", "v_right"], OUTER),
        ("full", ["v", "k", "k_right", "v_right"], OUTER),
    ],
)
def test_columns_and_rows(run, how, columns, rows):
    table = run("base.join", SIDES, on="k", how=how).table
    assert (table.columns, table.rows()) == (columns, rows)


KEYS = st.lists(st.none() | st.integers(0, 3), max_size=6)


@given(KEYS, KEYS, st.sampled_from(["inner", "left", "right", "outer"]))
def test_rows_are_those_of_nested_loops(run, left, right, how):
    expected = []
    for i, key in enumerate(left):
        matches = [(i, j) for j, other in enumerate(right) if key is not None and key == other]
        expected += matches or [(i, None)] * (how in ("left", "outer"))
    if how in ("right", "outer"):
        expected += [(None, j) for j, key in enumerate(right) if key is None or key not in left]
    sides = {
        "left": pl.DataFrame({"k": left}, schema={"k": pl.Int64}).with_row_index("i"),
        "right": pl.DataFrame({"k": right}, schema={"k": pl.Int64}).with_row_index("j"),
    }
    assert run("base.join", sides, on="k", how=how).table.select("i", "j").rows() == expected


@pytest.mark.parametrize(
    ("left", "right", "matched"),
    [
        ("k\n01003\n23001\n", "k\n1003\n23001\n", ["01003", "23001"]),
        ("k\n1003\n5\n", "k\n01003\n23001\n", ["01003"]),
        (pl.DataFrame({"k": ["5", "10"]}), "k\n10\n", ["10"]),
        (pl.DataFrame({"k": [5]}, schema={"k": pl.Int32}), "k\n5\n", [5]),
        (pl.DataFrame({"k": ["a"]}, schema={"k": pl.Categorical}), "k\na\n", ["a"]),
        (pl.DataFrame({"k": ["a"]}, schema={"k": pl.Enum(["a"])}), "k\na\n", ["a"]),
        ("k\n", "k\n5\n", []),
    ],
)
def test_keys_that_differ_only_in_how_they_are_stored_match(run, left, right, matched):
    assert run("base.join", {"left": left, "right": right}, on="k").columns == {"k": matched}


@pytest.mark.parametrize(
    ("left", "right", "message"),
    [
        ("k\na\n", "k\n1\n", 'the key "k" is String in the left table but Int64 in the right table'),
        ("k\n1.5\n", "k\n1\n", "Float64 in the left table but Int64"),
        ("k\n01\n001\n", "k\n1\n", "String in the left table but Int64"),
        ("k\n1\n", "K\n1\n", 'the right table has no column "k" (it has "K")'),
    ],
)
def test_keys_that_cannot_match(run, left, right, message):
    assert message in run("base.join", {"left": left, "right": right}, on="k").error


@pytest.mark.parametrize(("left", "right"), [("ME", "ME "), ("ME", "me"), ("01003", "1003")])
def test_keys_that_only_look_alike_do_not_match_and_are_shown(run, left, right):
    outcome = run("base.join", {"left": f"k\n{left}\n007\n", "right": f"k\n{right}\n007\n"}, on="k")
    assert outcome.columns == {"k": ["007"]}
    assert [f'the key "k" has both "{left}" and "{right}"' in line for line in outcome.lines] == [True]


def test_several_keys_and_a_taken_suffix(run):
    sides = {"left": "a,b,v,v_right\n1,1,p,q\n1,2,r,s\n", "right": "b,a,v\n2,1,t\n"}
    assert run("base.join", sides, on="a, b").table.rows(named=True) == [
        {"a": 1, "b": 2, "v": "r", "v_right": "s", "v_right2": "t"}
    ]


def test_a_third_table_matches_rows_that_only_the_second_had(run):
    tables = numbered("k,v\n1,a\n", "k,v\n2,b\n", "k,v\n2,c\n", "k,v\n1,d\n")
    table = run("base.reduce_join", {"tables": tables}, on="k", how="outer").table
    assert table.columns == ["k", "v", "v_right", "v_right2", "v_right3"]
    assert table.rows() == [(1, "a", None, None, "d"), (2, None, "b", "c", None)]


def test_joining_one_table_or_none(run):
    assert run("base.reduce_join", {"tables": numbered("v,k\na,1\n")}, on="k").table.rows() == [("a", 1)]
    assert run("base.reduce_join", {"tables": {}}, on="k").table.shape == (0, 0)


def test_every_item_without_the_key_is_named(run):
    error = run(
        "base.reduce_join", {"tables": numbered("j\n1\n", "k\n1\n", "l\n1\n")}, keys=["ME", "NH", "VT"], on="k"
    ).error
    assert 'item "ME" (001.csv) has no column "k"' in error
    assert 'item "VT"' in error
    assert "NH" not in error
