import polars as pl
import pytest

from tests.blocks.harness import numbered


@pytest.fixture
def stack(run):
    return lambda *tables, **args: run("base.reduce_stack", {"tables": numbered(*tables)}, keys=["ME", "NH"], **args)


def test_rows_follow_item_order(stack):
    assert stack(*(f"n\n{number}\n" for number in range(30)), strict=True).columns == {"n": list(range(30))}


def test_columns_come_in_order_of_first_appearance(stack):
    table = stack("b,a\n1,x\n", pl.DataFrame({"c": [True], "b": [2]})).table
    assert (table.columns, table.rows()) == (["b", "a", "c"], [(1, "x", None), (2, None, True)])


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("1", "2.5", [1.0, 2.5]),
        ("23001", "01003", ["23001", "01003"]),
        ("6023", "01003", ["06023", "01003"]),
        ("", "2", [None, 2]),
        ("true", "", [True, None]),
    ],
)
def test_types_widen(stack, first, second, expected):
    assert repr(stack(f"k,v\na,{first}\n", f"k,v\nb,{second}\n").columns["v"]) == repr(expected)


def test_long_integers_among_fractions_are_announced(stack):
    assert "over 15 digits were rounded" in stack(f"v\n{2**53 + 1}\n", "v\n0.5\n").warnings[0]
    assert stack(f"v\n{2**53}\n", "v\n0.5\n").lines == []


def test_categories_stack_on_text(stack):
    assert stack(pl.DataFrame({"k": ["a"]}, schema={"k": pl.Categorical}), "k\nb\n").columns == {"k": ["a", "b"]}


def test_names_and_codes_that_only_look_alike_are_shown(stack):
    assert '"Acres", "acres" were stacked as separate columns' in stack("Acres\n1\n", "acres\n2\n").warnings[0]
    assert 'column "k" has both "01003" and "1003"' in stack("k\n01003\n07\n", "k\n1003\n").warnings[0]
    assert stack("N,n\n01,2\n", "N,n\n3,4\n").lines == []


def test_a_block_that_needs_columns_says_why_an_empty_stack_has_none(run, stack):
    empty = {"table": stack().table}
    assert "a reduce over no items" in run("base.filter_rows", empty, expression="a > 1").error
    assert run("base.parquet_to_csv", empty).files("result")["result.csv"].strip() == b""


def test_a_clash_names_the_items_and_the_column(stack):
    assert 'column "v" is Int64 in item "ME" (001.csv) but String in item "NH"' in stack("v\n1\n", "v\nx\n").error


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("a,b\n1,2.5\n", 'column 2 is "b" (Float64) in item "NH" (002.csv) but "b" (Int64) in item "ME"'),
        ("b,a\n1,2\n", 'column 1 is "b"'),
        ("a\n1\n", "column 2 is absent"),
    ],
)
def test_strict(stack, second, message):
    assert message in stack("a,b\n1,2\n", second, strict="true").error


@pytest.mark.parametrize("strict", [False, True])
def test_an_outer_stack_accepts_the_result_of_an_empty_one(stack, strict):
    empty = stack(strict=strict).table
    assert empty.shape == (0, 0)
    assert stack(empty, "a\n1\n", empty, strict=strict).columns == {"a": [1]}
