import random

import polars as pl
import pytest

TABLE = pl.DataFrame({"g": ["b", "b", "b", "b", "a", "a", "a", None], "v": [4, 1, 7, None, None, None, 5, None]})


@pytest.mark.parametrize(
    ("function", "by_group", "overall"),
    [
        ("sum", [0, 5, 12], 17),
        ("mean", [None, 5.0, 4.0], 4.25),
        ("median", [None, 5.0, 4.0], 4.5),
        ("min", [None, 5, 1], 1),
        ("max", [None, 5, 7], 7),
        ("std", [None, None, 3.0], 2.5),
        ("var", [None, None, 9.0], 6.25),
        ("count", [0, 1, 3], 4),
        ("count_distinct", [1, 2, 4], 5),
        ("mode", [None, None, 1], None),
    ],
)
def test_functions(run, function, by_group, overall):
    aggregations = f'[{{"column": "v", "function": "{function}"}}]'
    grouped = run("base.group_by", {"table": TABLE}, group_columns="g", aggregations=aggregations)
    assert repr(grouped.columns) == repr({"g": [None, "a", "b"], f"v_{function}": by_group})
    whole = run("base.aggregate", {"table": TABLE}, group_by="", aggregations=aggregations)
    assert whole.columns == {f"v_{function}": [pytest.approx(overall)]}
    assert (whole.table.dtypes == [pl.UInt32]) == function.startswith("count")


def test_percentiles_are_interpolated_and_named_without_float_error(run):
    entries = [{"column": "v", "function": "percentile", "p": p} for p in (0, 0.29, 0.57, 0.975, 1)]
    result = run("base.aggregate", {"table": "v\n0\n100\n"}, aggregations=entries).table.row(0, named=True)
    assert result == pytest.approx({"v_p0": 0, "v_p29": 29, "v_p57": 57, "v_p97": 97.5, "v_p100": 100})


def test_a_column_without_values_can_be_summarised(run):
    entries = [{"column": "v", "function": "mean", "as": "m"}, {"column": "v", "function": "sum"}]
    assert run("base.aggregate", {"table": "g,v\na,\n"}, group_by=["g"], aggregations=entries).table.rows() == [
        ("a", None, 0)
    ]


def test_groups_that_only_look_alike_are_shown(run):
    entries = [{"column": "v", "function": "sum"}]
    outcome = run("base.group_by", {"table": "g,v\nME,1\nME ,2\n,3\n"}, group_columns="g", aggregations=entries)
    assert outcome.table.rows() == [(None, 3), ("ME", 1), ("ME ", 2)]
    assert 'the group column "g" has both "ME" and "ME "' in outcome.warnings[0]


def test_a_sum_does_not_wrap_around(run):
    table = pl.DataFrame({"small": pl.Series([2**31 - 1] * 2, dtype=pl.Int32), "huge": [2**63 - 1] * 2})
    small, huge = (
        run("base.aggregate", {"table": table}, aggregations=[{"column": name, "function": "sum"}])
        for name in table.columns
    )
    assert small.table.item() == 2**32 - 2
    assert "huge" in huge.error


@pytest.mark.parametrize("keys", ["", "g"])
def test_sums_of_floats_repeat_to_the_byte(run, tmp_path, keys):
    generator = random.Random(1)
    table = pl.DataFrame({"g": [n % 3 for n in range(400_000)], "v": [generator.random() for _ in range(400_000)]})
    table.write_parquet(file := tmp_path / "a.parquet", row_group_size=20_000)
    args = {"group_by": keys, "aggregations": [{"column": "v", "function": f} for f in ("sum", "mean", "std")]}
    results = [run("base.aggregate", {"table": {file.name: file}}, **args).files("result") for _ in range(8)]
    assert all(result == results[0] for result in results)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"column": "v", "function": "Sum"}, '"Sum" is not one of the functions "sum"'),
        ({"column": "w", "function": "sum"}, 'no column "w"'),
        ({"column": "v"}, 'needs text under "function"'),
        ({"column": "v", "function": "percentile"}, 'needs a "p" from 0 to 1'),
        ({"column": "v", "function": "percentile", "p": 90}, 'needs a "p" from 0 to 1'),
        ({"column": "v", "function": "sum", "as": "g"}, '"g" may appear only once in the result'),
        ({"column": "g", "function": "mean"}, 'cannot take the mean of "g", which is text'),
    ],
)
def test_faults(run, entry, message):
    assert message in run("base.aggregate", {"table": TABLE}, group_by="g", aggregations=[entry]).error


def test_only_a_percentile_reads_p(run):
    entry = {"column": "n", "function": "sum", "p": "n/a", "as": ""}
    assert run("base.aggregate", {"table": "n\n1\n2\n"}, aggregations=[entry]).columns == {"n_sum": [3]}
