"""table.read on delimited text: the types and values of its columns."""

import json
from datetime import UTC, date, datetime, time

import pytest

JAN_31, FEB_1 = date(2024, 1, 31), date(2024, 2, 1)


@pytest.fixture
def column(read):
    """Reads a file whose second column has these values."""

    def column(values, delimiter=",", name="v", **args):
        rows = "".join(f'k{delimiter}"{value}"\n' for value in values)
        return read("a.csv", f"key{delimiter}{name}\n{rows}", **args)

    return column


def typed(kind, **more):
    return json.dumps([{"column": "v", "type": kind, **more}])


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1", "NA", "n/a", "NULL", "#N/A", "NaN", "2"], [1, None, None, None, None, None, 2]),
        (["1,5", "2,25"], [1.5, 2.25]),
        (["1.234,5", "7"], [1234.5, 7.0]),
        (["1,234.5", "7"], [1234.5, 7.0]),
        (["1,234,567", "7"], [1234567, 7]),
        (["1 234", "1\u00a0234", "1'234"], [1234, 1234, 1234]),
        (["12,34,567", "7"], [1234567, 7]),
        (["$1,200.50", "-$3"], [1200.5, -3.0]),
        (["\u22125", "3"], [-5, 3]),
        (["1.5E+03", "2"], [1500.0, 2.0]),
        (["TRUE", "NA", "FALSE"], [True, None, False]),
        (["2024-01-31", "NA"], [JAN_31, None]),
        (["1/31/2024", "2/1/2024"], [JAN_31, FEB_1]),
        (["31/01/2024", "01/02/2024"], [JAN_31, FEB_1]),
        (["31.01.2024", "01.02.2024"], [JAN_31, FEB_1]),
        (["31-Jan-2024", "Feb 1, 2024", "2024/02/01"], [JAN_31, FEB_1, FEB_1]),
        (["1/31/2024 1:30 PM"], [datetime(2024, 1, 31, 13, 30)]),
        (["2024-01-31T10:00:00+02:00"], [datetime(2024, 1, 31, 8, tzinfo=UTC)]),
        (["08:15:00"], [time(8, 15)]),
    ],
    ids=repr,
)
def test_values_as_people_write_them(column, values, expected):
    outcome = column(values)
    assert (outcome.columns["v"], outcome.lines) == (expected, [])
    assert list(map(type, outcome.columns["v"])) == list(map(type, expected))


@pytest.mark.parametrize(
    "values",
    [
        ["23001", "01003"],
        ["1", "12345678901234567890"],
        ["+15551234", "+15554321"],
        ["12E3", "7E10"],
        ["1.2.10", "1.3.11"],
        ["NA", "FR", "DE"],
        ["None", "Wind"],
    ],
    ids=repr,
)
@pytest.mark.parametrize("rows", [1, 3000])
def test_codes_stay_as_written(column, values, rows):
    values = values[:1] * rows + values[1:]
    assert column(values).columns["v"] == values


def test_a_long_id_keeps_its_digits(column):
    assert column([2**53 + 1, "NA"]).columns["v"] == [2**53 + 1, None]
    assert column(["9501.10", "9502"], name="tract").columns["tract"] == ["9501.10", "9502"]


def test_a_late_value_settles_the_order_of_day_and_month(column):
    assert column(["01/02/2024"] * 3000 + ["31/01/2024"]).columns["v"] == [FEB_1] * 3000 + [JAN_31]


@pytest.mark.parametrize(
    ("values", "expected", "warning"),
    [
        (["1", "-", "2"], [1, None, 2], '"-" was read as missing'),
        (["1,234", "7"], [1234, 7], "taken to set off thousands"),
        (["(5)", "3"], [-5, 3], "read as negative"),
        (["31-Jan-24"], [JAN_31], "years of two digits"),
        (["1", "2", "3", "<0.5"], ["1", "2", "3", "<0.5"], 'because of values such as "<0.5"'),
        (["2024-01-31", "2024-02-01", "2024-02-30"], ["2024-01-31", "2024-02-01", "2024-02-30"], '"2024-02-30"'),
    ],
    ids=repr,
)
def test_an_assumption_is_announced(column, values, expected, warning):
    outcome = column(values)
    assert outcome.columns["v"] == expected
    assert [warning in line for line in outcome.warnings] == [True]


@pytest.mark.parametrize(
    ("values", "warning", "args", "expected"),
    [
        (["01/02/2024"], "in `types`", {"types": typed("date", format="%d/%m/%Y")}, [FEB_1]),
        (["1.234", "7"], "set `decimal`", {"decimal": ","}, [1234, 7]),
        (["1,234", "7"], "set `decimal`", {"decimal": ","}, [1.234, 7]),
    ],
)
def test_what_is_ambiguous_stays_text_until_its_arg_is_set(column, values, warning, args, expected):
    outcome = column(values, ";")
    assert outcome.columns["v"] == values
    assert [warning in line for line in outcome.warnings] == [True]
    settled = column(values, ";", **args)
    assert (settled.columns["v"], settled.lines) == (expected, [])


def test_one_column_settles_the_convention_of_another(read):
    assert read("a.csv", "a;b\n1.234;0,5\n").columns == {"a": [1234], "b": [0.5]}


@pytest.mark.parametrize(
    ("values", "types", "expected"),
    [
        (["1", "NA"], typed("text"), ["1", "NA"]),
        (["007", "+5"], typed("integer"), [7, 5]),
        (["12%", "1"], typed("number"), [12.0, 1.0]),
        (["yes", "N"], typed("boolean"), [True, False]),
        (["20240131"], typed("date", format="%Y%m%d"), [JAN_31]),
        (["2024-01-31"], typed("datetime"), [datetime(2024, 1, 31)]),
    ],
)
def test_a_declared_type(column, values, types, expected):
    assert column(values, types=types).columns["v"] == expected


def test_a_value_that_does_not_fit_its_declared_type_is_an_error(column):
    assert (
        'holds "many", which does not fit the type integer'
        in column([1] * 500 + ["many"], types=typed("integer")).error
    )


@pytest.mark.parametrize(
    ("text", "warns"),
    [('a,b\n"1,5","1,200"\n', True), ("a;b\n1,5;$1,200\n", True), ("a;b\n1,5;1,200 €\n", False)],
    ids=["commas", "dollars", "euros"],
)
def test_a_decimal_comma_from_another_column_is_announced_where_it_is_unlikely(read, text, warns):
    outcome = read("t.csv", text)
    assert outcome.columns["b"] == [1.2]
    assert any("were read with a decimal comma" in each for each in outcome.warnings) == warns
