import io
import random
from datetime import date

import polars as pl
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal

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


def test_one_renamed_column_is_named_and_other_differences_are_not(stack):
    usual, row = "plot,species,status,diameter_cm\n", "1,oak,live,3\n"
    [warning] = stack(usual + row, f"crew,{usual}a,{row}", usual.replace("diameter_cm", "dbh") + row).warnings
    assert 'has "dbh" where the others have "diameter_cm"' in warning
    assert stack(usual + row, usual + row, "plot,species,height,dbh\n1,oak,2,3\n").warnings == []
    assert stack(*(usual.replace("cm", year) + row for year in ("2021", "2022", "2023"))).warnings == []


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


def large_table(seed, rows=6000):
    n = pl.int_range(seed, seed + rows)
    columns = {
        "n": n,
        "text": pl.when(n % 7 > 0).then(pl.format("a rather long text of row {}", n)),
        "kind": pl.format("k{}", n % 3 + seed).cast(pl.Categorical),
        "day": pl.lit(date(2024, 1, 1)) + pl.duration(days=n % 300),
        "list": pl.concat_list(n, n / 2),
        "struct": pl.struct(even=n % 2 == 0),
    }
    return pl.select(**columns, **{f"c{index}": n * index for index in range(12)})


def test_the_row_groups_of_like_files_are_copied_and_any_reader_finds_them(stack):
    tables = [large_table(seed * 10_000, rows) for seed, rows in enumerate([6000, 0, 300_000, *[5000] * 15])]
    path = stack(*tables, strict=True).output("result/result.parquet")
    with path.open("rb") as stream, pq.ParquetFile(stream) as parquet:
        assert parquet.metadata.row_group(0).num_rows == 6000
        assert_frame_equal(pl.DataFrame(parquet.read()), pl.concat(tables))
    assert_frame_equal(pl.read_parquet(path, glob=False), pl.concat(tables))
    # A filter skips row groups by their statistics.
    assert pl.scan_parquet(path, glob=False).filter(n=4000).collect().rows() == [tables[0].row(4000)]


def test_large_files_that_differ_are_still_converted(stack):
    tables = [large_table(0), large_table(1).cast({"n": pl.Float64}), large_table(2).drop("text")]
    assert_frame_equal(stack(*tables).table, pl.concat(tables, how="diagonal_relaxed"))
    assert "set `strict: false`" in stack(*tables, strict=True).error


def test_small_files_share_a_row_group(stack):
    path = stack(*[large_table(0, 10)] * 5).output("result/result.parquet")
    assert pq.read_metadata(io.BytesIO(path.read_bytes())).num_row_groups == 1


def test_a_damaged_footer_gets_a_message_or_a_table(run):
    large_table(0).select("n", "text").write_parquet(stream := io.BytesIO())
    content, chance = stream.getvalue(), random.Random(0)
    footer = range(len(content) - 8 - int.from_bytes(content[-8:-4], "little"), len(content))
    statuses = set()
    for at in chance.sample(footer, 60):
        damaged = content[:at] + chance.randbytes(1) + content[at + 1 :]
        statuses.add(run("base.reduce_stack", {"tables": {"1.parquet": content, "2.parquet": damaged}}).status)
    assert statuses == {0, 1}
