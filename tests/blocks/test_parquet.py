import io
import json
import random
import re
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from spade_blocks.findings import BlockError
from spade_blocks.tables.model import TableFile, explaining_data_errors
from spade_blocks.tables.parquet.reader import read_parquet
from tests.blocks.harness import numbered

NEAR, LAST, FIRST = datetime(2020, 5, 1), datetime(9999, 12, 31), datetime(1, 1, 1)
ODD_ZONE = pa.timestamp("us", "+05:30")


def parquet(columns, **options):
    pq.write_table(pa.table(columns), stored := io.BytesIO(), **options)
    return stored.getvalue()


def as_spark_writes(columns):
    return parquet(columns, use_deprecated_int96_timestamps=True, store_schema=False)


def times(unit, *values, zone=None):
    return pl.DataFrame({"t": pl.Series(values).cast(pl.Datetime(unit, zone))})


@pytest.fixture
def read(tmp_path):
    def read(content):
        (path := tmp_path / "a [1].parquet").write_bytes(content)
        return read_parquet(TableFile(path, "the file", tmp_path))

    return read


def test_int96_keeps_years_that_nanoseconds_cannot_hold(run):
    content = as_spark_writes({"id": [1, 2, 3, 4], "valid_from": [NEAR] * 4, "valid_to": [NEAR, LAST, FIRST, None]})
    outcome = run("base.filter_rows", {"table": {"a.parquet": content}}, expression="id > 0")
    assert (outcome.columns["valid_to"], outcome.warnings) == ([NEAR, LAST, FIRST, None], [])
    assert outcome.table.dtypes[1:] == [pl.Datetime("ns"), pl.Datetime("us")]


@pytest.mark.parametrize("beside", [{}, {"wide": pa.array([0], pa.decimal256(50, 0))}], ids=["polars", "pyarrow"])
def test_each_int96_column_gets_the_unit_that_keeps_it(read, beside):
    nested = {"list": [[LAST, None]], "struct": [{"a": 1, "t": FIRST}]}
    mapping = pa.array([[("a", LAST)]], pa.map_(pa.string(), pa.timestamp("us")))
    content = as_spark_writes({"fine": pa.array([1], pa.timestamp("ns")), **nested, "map": mapping, **beside})
    table = read(content).frame.collect()
    assert table["fine"].to_physical().to_list() == [1]
    assert table.select(*nested, "map").to_dict(as_series=False) == nested | {"map": [{"a": LAST}]}


def test_int96_warns_when_no_unit_keeps_a_column(read):
    def stored(day):
        return (0).to_bytes(8, "little") + (day.toordinal() + 1_721_425).to_bytes(4, "little")

    column = pa.array([1, pd.Timestamp(NEAR).value], pa.timestamp("ns"))
    content = parquet({"t": column}, flavor="spark", store_schema=False, compression="none")
    result = read(content.replace(stored(NEAR), stored(LAST)))
    assert result.frame.collect()["t"].to_list() == [datetime(1970, 1, 1), LAST]
    assert "loses its nanoseconds" in result.warnings[0].message


@pytest.mark.parametrize(("unit", "value"), [("ns", NEAR), ("us", LAST)])
def test_int96_with_arrows_schema_keeps_its_unit_and_zone(read, unit, value):
    content = parquet({"t": pa.array([value], pa.timestamp(unit, "UTC"))}, use_deprecated_int96_timestamps=True)
    assert read(content).frame.collect().equals(times(unit, value, zone="UTC"))


@pytest.mark.parametrize(("writer", "claimed"), [("pyarrow", 0), ("pyarrow", 4), ("pyarrow", 50), ("polars", 0)])
def test_the_row_groups_count_and_not_the_footers_total(read, writer, claimed):
    pl.DataFrame({"n": range(37)}).write_parquet(
        stored := io.BytesIO(), use_pyarrow=writer == "pyarrow", row_group_size=20
    )
    # In Thrift: the total, doubled, and then the list of row groups.
    before, after = stored.getvalue().rsplit(bytes([0x16, 37 * 2, 0x19]), 1)
    frame = read(before + bytes([0x16, claimed * 2, 0x19]) + after).frame
    assert frame.select(pl.len()).collect().item() == 37
    assert frame.collect()["n"].to_list() == list(range(37))


def test_a_file_that_pyarrow_reads_answers_any_query_as_a_table_in_memory_does(read):
    chance = random.Random(0)
    columns = {"n": range(50), "a": list("abcde") * 10, "a.b": range(50), "t": pa.array(range(50), ODD_ZONE)}
    frame = read(parquet(columns, row_group_size=7)).frame
    whole = frame.collect()
    assert whole["a.b"].to_list() == list(range(50))
    for _ in range(40):
        steps = [("slice", chance.choice([0, 0, 9]), chance.randrange(40)), ("filter", pl.col("n") % 3 == 0)]
        steps = [*chance.sample(steps, chance.randint(0, 2)), ("select", chance.sample(list(columns), 2))]
        scanned, expected = frame, whole
        for method, *arguments in steps:
            scanned, expected = (getattr(each, method)(*arguments) for each in (scanned, expected))
        assert scanned.collect().equals(expected)
        assert scanned.select(pl.len()).collect().item() == expected.height


@pytest.mark.parametrize("zone", ["+05:30", "-03:30", "+05:45", "+0530", "-13:00", "Z", "tzlocal()"])
def test_an_odd_offset_is_read_as_the_same_moment_in_utc(run, capfd, zone):
    dtype = pa.timestamp("us", zone)
    columns = {"t": pa.array([0], dtype), "all": pa.array([[{"t": 0}]], pa.list_(pa.struct({"t": dtype})))}
    outcome = run("base.select_columns", {"table": {"a.parquet": parquet(columns)}}, columns="t, all")
    moment = datetime(1970, 1, 1, tzinfo=UTC)
    assert outcome.columns == {"t": [moment], "all": [[{"t": moment}]]}
    assert [f'in UTC, since "{zone}"' in warning for warning in outcome.warnings] == [True, True]
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("values", "expected", "warning"),
    [
        (pa.array([Decimal("1" * 50)], pa.decimal256(60, 1)), "1" * 50 + ".0", "is read as text"),
        (pa.array([86_400 * 10**6], pa.time64("us")), timedelta(hours=24), "is read as durations"),
        (pa.array([-1000], pa.time32("ms")), timedelta(seconds=-1), "is read as durations"),
    ],
)
def test_what_polars_cannot_hold_gets_another_type_and_a_warning(read, values, expected, warning):
    result = read(parquet({"x": values}))
    assert result.frame.collect().item() == expected
    assert [warning in each.message for each in result.warnings] == [True]


@pytest.mark.parametrize("options", [{}, {"store_schema": False, "compression": "lz4", "data_page_version": "2.0"}])
def test_ordinary_columns_are_read_as_pyarrow_reads_them(read, options):
    columns = {
        "unsigned": pa.array([2**64 - 1], pa.uint64()),
        "decimal": [Decimal("1.50")],
        "json": pa.array(['{"é": 1}'], pa.json_()),
        "category": pa.array(["007"]).dictionary_encode(),
        "zoned": pa.array([0], pa.timestamp("ms", "+01:00")),
        "time": pa.array([86_399_999], pa.time32("ms")),
        "day": [date(1, 1, 1)],
        "nested": [[{"a": None, "b": b"\0"}]],
    }
    result = read(content := parquet(columns, **options))
    assert (result.frame.collect().to_dicts(), result.warnings) == (pq.read_table(io.BytesIO(content)).to_pylist(), [])


def test_a_named_range_index_of_pandas_is_a_column(read):
    years = pd.DataFrame({"n": [1, 2]}, index=pd.RangeIndex(2020, 2030, 5, name="year"))
    assert read(years.to_parquet()).frame.collect().to_dict(as_series=False) == {"n": [1, 2], "year": [2020, 2025]}
    assert read(years.reset_index(drop=True).to_parquet()).frame.collect_schema().names() == ["n"]
    assert read(parquet(pa.Table.from_pandas(years).slice(1))).frame.collect_schema().names() == ["n"]


def test_a_damaged_file_gets_a_message_or_a_table(read):
    content = parquet({"a": ["x", "y"] * 20, "t": pa.array(range(40), ODD_ZONE)}, compression="none")
    chance, refused = random.Random(0), 0
    for at in chance.sample(range(len(content)), 150):
        try:
            with explaining_data_errors():
                read(content[:at] + chance.randbytes(1) + content[at + 1 :]).frame.collect()
        except BlockError:
            refused += 1
    assert refused > 20


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", parquet({"a": [1]})[:-20]])
def test_what_is_no_parquet_file_is_refused(read, content):
    with pytest.raises(BlockError, match="the file is not a readable Parquet file"):
        read(content)


def test_an_infinite_date_passes_through_parquet_and_gets_a_message_in_csv(run):
    table = {"table": {"a.parquet": parquet({"day": pa.array([2**31 - 1], pa.date32())})}}
    assert run("base.select_columns", table, columns="day").table["day"].to_physical().item() == 2**31 - 1
    assert "infinity" in run("base.parquet_to_csv", table).error


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    ("first", "second", "unit"),
    [
        (times("us", 5), times("ns", 5000, 1), "ns"),
        (times("ns", NEAR), times("us", NEAR, LAST), "us"),
        (times("ms", NEAR, FIRST), times("ns", NEAR), "us"),
        (times("ms", 0, -(10**14)), times("ns", 0, 1000), "us"),
    ],
)
def test_times_of_two_units_are_joined_and_stacked_whole(run, first, second, unit, strict):
    def nanoseconds(*tables):
        factor = {"ns": 1, "us": 10**3, "ms": 10**6}
        return [count * factor[each["t"].dtype.time_unit] for each in tables for count in each["t"].to_physical()]

    stacked = run("base.reduce_stack", {"tables": numbered(first, second)}, strict=strict)
    assert (nanoseconds(stacked.table), stacked.warnings) == (nanoseconds(first, second), [])
    assert stacked.table["t"].dtype.time_unit == unit
    assert run("base.join", {"left": first, "right": second}, on="t", how="inner").table.height == 1
    outer = run("base.reduce_join", {"tables": numbered(first, second)}, on="t", how="outer").table
    assert sorted(nanoseconds(outer)) == sorted(set(nanoseconds(first, second)))


def test_times_of_two_zones_and_durations_of_two_units_meet(run):
    left = times("us", 0, zone="Asia/Kolkata").with_columns(wait=pl.duration(seconds=1, time_unit="ms"))
    right = times("ns", 0, zone="Europe/Paris").with_columns(wait=pl.duration(seconds=1, time_unit="ns"))
    row = (datetime(1970, 1, 1, tzinfo=UTC), timedelta(seconds=1))
    assert run("base.join", {"left": left, "right": right}, on="t, wait", how="inner").table.rows() == [row]
    assert run("base.reduce_stack", {"tables": numbered(left, right)}).table.rows() == [row, row]


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (times("us", NEAR, zone="Europe/Paris"), times("ns", NEAR)),
        (times("ns", 1), times("us", datetime(1970, 1, 1), LAST)),
        (times("us", NEAR + timedelta(hours=9)), pl.DataFrame({"t": [NEAR.date()]})),
        (pl.DataFrame({"t": ["2020-05-01 00:00:00"]}), times("ns", NEAR)),
        (pl.DataFrame({"t": ["2020-05-01"]}), pl.DataFrame({"t": [NEAR.date()]})),
    ],
)
def test_the_advised_cast_makes_the_join_match(run, left, right):
    error = run("base.join", {"left": left, "right": right}, on="t", how="inner").error
    [cast, *_] = re.findall(r"CAST\(t AS \w+(?:\(\d\))?\)", error)
    assert cast in run("base.reduce_stack", {"tables": numbered(left, right)}).error
    left = run("base.mutate", {"table": left}, expressions=json.dumps([{"name": "t", "expr": cast}])).table
    assert run("base.join", {"left": left, "right": right}, on="t", how="inner").table.height == 1
