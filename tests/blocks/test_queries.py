from datetime import date

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

TABLE = pl.DataFrame({"a": [1, -7, 3], "b": [2, 2, None], "f": [0.5, -2.5, 100.0], "s": ["x", "1/2.0", None]})


@pytest.fixture
def compute(run):
    return lambda sql, table=TABLE: run("base.mutate", {"table": table}, expressions=[{"name": "z", "expr": sql}])


@pytest.mark.parametrize(
    ("expression", "kept"),
    [
        ("b = 2", [1, -7]),
        ("t.a > 0 AND s IS NULL", [3]),
        ("a > 99", []),
        ("a IN (-7, +1) AND a >= -7 AND a <> 1", [-7]),
        ("(0 < a) = (a < 2)", [1]),
        ("a < 9 ORDER BY a DESC LIMIT 2", [3, 1]),
        ("a / b = 0 -- a half rounds down", [1]),
        ("f < 1e2", [1, -7]),
        ("s = '1/2.0'", [-7]),
        ("a > AVG(a)", [1, 3]),
        ("a IN (SELECT MAX(a) / 2 FROM t)", [1]),
        ("a NOT BETWEEN -15 / 2 AND 1 / 2", [1, 3]),
    ],
)
def test_filter(run, expression, kept):
    result = run("base.filter_rows", {"table": TABLE}, expression=expression).table
    assert (result["a"].to_list(), result.schema) == (kept, TABLE.schema)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("a >", "cannot filter by `a >`"),
        ("(a / ", "cannot filter by"),
        ("s = 'x", "cannot filter by"),
        ("nope / 2 = 1", 'unable to find column "nope"'),
        ("s = 1003", "to text in single quotes"),
        ("a", "needs a condition"),
        ("s * 2 > 1", "TRY_CAST(x AS DOUBLE)"),
        ("a = '1'", "write numbers without quotes"),
        ("a IN ('1')", "write numbers without quotes"),
        ("a LIKE '1%'", "CAST(x AS VARCHAR)"),
        ("LEFT(a, 1) = '1'", "CAST(x AS VARCHAR)"),
        ("0 < a <= 2", "0 < x AND x < 9"),
    ],
)
def test_a_bad_filter(run, expression, message):
    assert message in run("base.filter_rows", {"table": TABLE}, expression=expression).error


@pytest.mark.parametrize(
    "sql",
    ["a IN (SELECT a FROM read_csv('{}'))", "(SELECT MAX(a) FROM read_csv('{}')) / 1 = a", "a IN (SELECT a FROM '{}')"],
)
def test_sql_cannot_read_other_files(run, compute, tmp_path, sql):
    (other := tmp_path / "other.csv").write_text("a\n1\n")
    assert "cannot filter" in run("base.filter_rows", {"table": TABLE}, expression=sql.format(other)).error
    assert "cannot compute" in compute(sql.format(other)).error


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("a / b", [0, -4, None]),
        ("a / 0", [None, None, None]),
        ("-a / 2", [-1, 3, -2]),
        ("1 - a / 2", [1, 5, 0]),
        ("a % 2", [1, 1, 1]),
        ("MOD(a, -2)", [-1, -1, -1]),
        ("f % 2", [0.5, 1.5, 0.0]),
        ("a / 2.0", [0.5, -3.5, 1.5]),
        ("a * 1.0 / b / 1e7", [0.5 / 1e7, -3.5 / 1e7, None]),
        ("a::double precision / 2", [0.5, -3.5, 1.5]),
        ("CAST(f AS BIGINT) / 3", [0, -1, 33]),
        ('"a"/* half */ / t.b', [0, -4, None]),
        ("CASE WHEN a / 2 < 0 THEN 9 / 2 ELSE 1 END / 2", [0, 2, 0]),
        ("ABS(a / 2) / 3", [0, 1, 0]),
        ("LOG10(ABS(f) / ABS(f) * 100)", [2.0, 2.0, 2.0]),
        ("a / SUM(a)", [-1, 2, -1]),
        ("SUM(a) OVER (PARTITION BY b) / 4", [-2, -2, 0]),
        ("COUNT(*) / 2", [1, 1, 1]),
        ("ROUND(f)", [1.0, -3.0, 100.0]),
        ("ROUND(f / 4, 2)", [0.13, -0.63, 25.0]),
        ("s || ' {0} 1.5'", ["x {0} 1.5", "1/2.0 {0} 1.5", None]),
        ("1e6", [1e6] * 3),
    ],
)
def test_sql_means_what_it_does_in_spade(compute, sql, expected):
    assert repr(compute(sql).columns["z"]) == repr(expected)


@pytest.mark.parametrize(
    ("expression", "kept"),
    [
        ("fips = '01003'", ["01003"]),
        ("fips = 01003", ["01003"]),
        ("1003=fips", ["01003"]),
        ("fips <> 1003", ["23001"]),
        ("fips not in (1003, 5)", ["23001"]),
        ("fips BETWEEN 1000 AND 1999", ["01003"]),
        ("LEFT(fips, 2) >= 2 OR void > 0.5", ["23001"]),
    ],
)
def test_codes_compare_with_numbers(run, expression, kept):
    assert (
        run("base.filter_rows", {"table": "fips,void\n01003,\n23001,\n"}, expression=expression).columns["fips"] == kept
    )


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("fips / 1000", 1),
        ("1 + fips", 1004),
        ("fips || '0' || 1", "0100301"),
        ("void * 2.5", None),
        ("ROUND(void / n, 1)", None),
        ("COALESCE(void, 0) + n", 2),
        ("COALESCE(void, fips)", "01003"),
        ("REPLACE(comma, ',', '.') * n", 3.0),
        ("DATE(day) - INTERVAL '1 day' = DATE('2024-01-30')", True),
        ("SUM(DISTINCT n)", 2),
    ],
)
def test_arithmetic_on_codes_and_on_columns_without_values(compute, sql, expected):
    table = 'fips,void,n,comma,day\n01003,,2,"1,5",2024-01-31\n'
    assert repr(compute(sql, table).columns["z"]) == repr([expected])


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("few - many", -1),
        ("-few", -1),
        ("(few - many) / 2", -1),
        ("big * big", 4 * 10**12),
        ("tiny * 100", 300),
        ("100000 * 100000", 10**10),
        ("2000000000 + 2000000000", 4 * 10**9),
        ("POW(10, tiny * 4)", 10**12),
        ("POW(2, 90)", 2**90),
        ("POWER(many, -1)", 0.5),
    ],
)
def test_counts_and_small_integers_do_not_wrap_around(compute, sql, expected):
    schema = {"few": pl.UInt32, "many": pl.UInt32, "big": pl.Int32, "tiny": pl.Int8}
    assert compute(sql, pl.DataFrame([(1, 2, 2_000_000, 3)], schema, orient="row")).columns["z"] == [expected]


@pytest.mark.parametrize(
    ("doubtful", "remedy", "plain"),
    [
        ("a / b / 2", "a * 1.0 / b", "a * 1.0 / b + DIV(a, b)"),
        ("s + s", "write ||", "s || s"),
        ("s <> null", "IS NOT NULL", "s IS NOT NULL"),
    ],
)
def test_sql_that_may_be_meant_otherwise_is_announced(compute, doubtful, remedy, plain):
    assert [remedy in warning for warning in compute(doubtful).warnings] == [True]
    assert compute(plain).lines == []


@pytest.mark.parametrize(
    ("value", "sql", "expected"),
    [
        ("NA", "CAST(NULLIF(x, 'NA') AS DOUBLE)", None),
        ("1,5", "CAST(REPLACE(x, ',', '.') AS DOUBLE)", 1.5),
        ("$1,200", "CAST(REPLACE(REPLACE(x, '$', ''), ',', '') AS DOUBLE)", 1200),
        ("1/31/2024", "DATE(x, '%m/%d/%Y')", date(2024, 1, 31)),
    ],
)
def test_the_remedies_of_the_manual(compute, value, sql, expected):
    assert compute(sql, f'x\n"{value}"\n').columns["z"] == [expected]


def test_columns_named_like_keywords(compute):
    assert compute("(end - offset) / 2 + end / 2", pl.DataFrame({"end": [9], "offset": [2]})).columns["z"] == [7]


ARITHMETIC = st.recursive(
    st.sampled_from(["a", "b", "2", "7"]),
    lambda inner: (
        st.builds("{} {} {}".format, inner, st.sampled_from("+-*/%"), inner)
        | inner.map("({})".format)
        | inner.map("- {}".format)
        | inner.map("abs({})".format)
    ),
    max_leaves=6,
)


@given(ARITHMETIC, st.integers(-20, 20), st.integers(-20, 20))
def test_integer_arithmetic_is_that_of_python(compute, sql, a, b):
    try:
        expected = eval(sql.replace("/", "//"), {"a": a, "b": b})
    except ZeroDivisionError:
        expected = None
    assert compute(sql, pl.DataFrame({"a": [a], "b": [b]})).columns["z"] == [expected]


def test_a_long_chain_of_divisions(compute):
    assert compute("a * 64" + " / 2" * 6).columns["z"] == [1, -7, 3]
    assert "compute it in steps" in compute("a" + " / 2" * 50).error


def test_comparing_with_the_whole_keeps_row_order(run):
    table = pl.DataFrame({"a": range(500_000)})
    assert run("base.filter_rows", {"table": table}, expression="a > MIN(a)").table.equals(table.slice(1))


def test_mutate_goes_in_order_and_says_where_spade_would_differ(run):
    entries = [("z", "a + 1"), ("y", "z * 2"), ("a", "a * 10"), ("x", "a + 1")]
    outcome = run("base.mutate", {"table": "a,b\n1,2\n"}, expressions=[{"name": n, "expr": e} for n, e in entries])
    assert list(outcome.columns.items()) == [("a", [10]), ("b", [2]), ("z", [2]), ("y", [4]), ("x", [11])]
    assert outcome.warnings == ['"x" reads the new values of "a"; Spade would give it the old ones']


@pytest.mark.parametrize("sql", ["a +", "nope", "CAST(s AS INT)", "a, b", "*", "a), (b"])
def test_mutate_names_the_entry_at_fault(run, sql):
    entries = [{"name": "x", "expr": "1"}, {"name": "y", "expr": sql}, {"name": "z", "expr": "2"}]
    assert run("base.mutate", {"table": TABLE}, expressions=entries).error.startswith('cannot compute "y"')


def test_mutate_refuses_a_name_twice(run):
    assert "only once" in run("base.mutate", {"table": TABLE}, expressions=[{"name": "x", "expr": "1"}] * 2).error


def test_select(run):
    def select(columns, mode):
        return run("base.select_columns", {"table": TABLE}, columns=columns, mode=mode)

    assert select(" s, a,,", "keep").table.columns == ["s", "a"]
    assert select(["s", "a", "a"], " Drop").table.columns == ["b", "f"]
    assert select("a,a", "keep").error == '"a" may appear only once in `columns`'
    assert "leave none" in select("a,b,f,s", "drop").error
    for mode in ("keep", "drop"):
        assert select("A,b,c", mode).error == 'the table has no column "A", "c" (it has "a", "b", "f", "s")'


def test_a_null_among_codes_does_not_fail_a_comparison_with_a_number(run):
    table = pl.DataFrame({"fips": ["01003", "23001", None]})
    assert run("base.filter_rows", {"table": table}, expression="fips = 1003").columns == {"fips": ["01003"]}
