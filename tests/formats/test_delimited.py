"""table.read on delimited text: where the table stands in the file."""

import csv
import io
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

HEADER = "fips,name,trees,share,day\n"
ROWS = "01003,Doña Ana,1200,0.5,2024-01-31\n23001,York,,1.25,2024-02-01\n33007,Coos,7,3.75,2024-03-15\n"
PLAIN = HEADER + ROWS
COLUMNS = {
    "fips": ["01003", "23001", "33007"],
    "name": ["Doña Ana", "York", "Coos"],
    "trees": [1200, None, 7],
    "share": [0.5, 1.25, 3.75],
    "day": [date(2024, 1, 31), date(2024, 2, 1), date(2024, 3, 15)],
}


def short(value):
    return repr(value)[:40]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        *(PLAIN.replace(",", delimiter) for delimiter in (";", "\t", "|", ", ", " | ")),
        PLAIN.replace(",", ";").replace(".", ","),
        "sep=;\r\n" + PLAIN.replace(",", ";"),
        "\ufeffsep=^\n" + PLAIN.replace(",", "^"),
        PLAIN.replace(",,", ",NA,"),
        PLAIN.replace("\n", ",\r\n"),
    ],
    ids=short,
)
def test_a_regular_file_is_read_without_a_word(read, content):
    outcome = read("a.csv", content)
    assert (outcome.columns, outcome.lines) == (COLUMNS, [])


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("Trees by county\n" + PLAIN, 'skipped line 1 of a.csv ("Trees by county")'),
        ("Table 1,,,,\nTrees by county,,,,\n,,,,\n" + PLAIN, "skipped lines 1 to 2 of a.csv"),
        ("Trees, by county, 2024\n" + PLAIN.replace(",", ";"), '("Trees, by county, 2024")'),
        ("# From the survey, 2024\n# Licence: CC0\n" + PLAIN, "skipped lines 1 to 2"),
        ("Station,Bangor\nLatitude,44.8\n\n" + PLAIN, '("Station, Bangor" and so on)'),
        ("Note\n" * 300 + PLAIN, "skipped lines 1 to 300"),
        (HEADER + ",,stems,%,ISO\n" + ROWS, "as labels or units"),
        (HEADER + "Code,County name,Count of trees,Share of land,Date\n" + ROWS, "as labels or units"),
        (HEADER + ",,-,-,\n" + ROWS, "as labels or units"),
        (PLAIN + "See,,,,\n,the notes,,,\n,,in the,report,\n", "skipped lines 5 to 7"),
        ("latitude,longitude,elevation,offset,zone,short\n52.5,13.4,38.0,0,GMT,GMT\n\n" + PLAIN, "lines 1 to 2"),
        (PLAIN.replace("23001", "# checked\n23001"), "is a comment"),
        (PLAIN.replace("23001", HEADER + "23001"), "repeats the column names"),
        (PLAIN + "\nSource: the survey,,,,\nFigures are rounded.,,,,\n", "as notes below the table"),
        (PLAIN.replace("\n", "\n\n"), "blank rows"),
        (PLAIN.encode("cp1252"), "was read as windows-1252"),
        (PLAIN.replace(",", "\t").encode("utf-16"), "was read as utf-16"),
    ],
    ids=short,
)
def test_one_warning_says_what_was_skipped_or_assumed(read, content, warning):
    outcome = read("a.csv", content)
    assert outcome.columns == COLUMNS
    assert [warning in line for line in outcome.warnings] == [True]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "plot  age   height\n   1   20     1.5\n   2   30    12.0\n",
            {"plot": [1, 2], "age": [20, 30], "height": [1.5, 12]},
        ),
        ('"age","cover"\n"a",20,1\n"b",30,2\n', {"column_1": ["a", "b"], "age": [20, 30], "cover": [1, 2]}),
        ("plot,,age\n1,x,20\n2,y,30\n", {"plot": [1, 2], "column_2": ["x", "y"], "age": [20, 30]}),
        ("a,7,1.5\nb,3,2.5\n", {"column_1": ["a", "b"], "column_2": [7, 3], "column_3": [1.5, 2.5]}),
        ("2.5,0.9\n2.5,0.9\n1.5,0.4\n", {"column_1": [2.5, 2.5, 1.5], "column_2": [0.9, 0.9, 0.4]}),
        ("plot,10,20\na,1.5,2\nb,3.5,4\n", {"plot": ["a", "b"], "10": [1.5, 3.5], "20": [2, 4]}),
        (
            "site,a,b\nX,1,2\nY,3,4\nNorth end of lake,,\n",
            {"site": ["X", "Y", "North end of lake"], "a": [1, 3, None], "b": [2, 4, None]},
        ),
        ('"Plot Title: 1"\n"#","Temp"\n1,20.1\n2,20.3\n', {"#": [1, 2], "Temp": [20.1, 20.3]}),
        ("county,2023,2024\nYork,1,2\nCoos,3,4\n", {"county": ["York", "Coos"], "2023": [1, 3], "2024": [2, 4]}),
        ("plot,age,note\n1,20,x\n2,30\n3,40,y\n", {"plot": [1, 2, 3], "age": [20, 30, 40], "note": ["x", None, "y"]}),
        ("owner\nSmith, Ann\nLee, Bo\n", {"owner": ["Smith, Ann", "Lee, Bo"]}),
        ("share\n1,5\n2,25\n", {"share": [1.5, 2.25]}),
        ("road\nRoute 1\nRoute 66\n", {"road": ["Route 1", "Route 66"]}),
        ("colour,n\n#ff0000,1\n#00ff00,2\n", {"colour": ["#ff0000", "#00ff00"], "n": [1, 2]}),
        ("plot,age\nA,unknown\nB,30\nC,40\n", {"plot": ["A", "B", "C"], "age": ["unknown", "30", "40"]}),
        (
            ",Height,,Age,\nplot,min,max,min,max\na,1,2,3,4\nb,5,6,7,8\n",
            {"plot": ["a", "b"], "Height min": [1, 5], "Height max": [2, 6], "Age min": [3, 7], "Age max": [4, 8]},
        ),
    ],
    ids=short,
)
def test_names_are_told_from_rows(read, content, expected):
    assert read("a.csv", content).columns == expected


@pytest.mark.parametrize("sensors", [1, 2, 6, 10])
def test_a_loggers_four_lines_of_header(read, sensors):
    names = ["TIMESTAMP", "RECORD", *(f"T{number}" for number in range(sensors))]
    lines = [
        ["TOA5", "Station", "CR1000", "1234", "CR1000.Std.32", "CPU:a.CR1", "5555", "Hourly"],
        names,
        ["TS", "RN", *["Deg C"] * sensors],
        ["", "", *["Avg"] * sensors],
        *([f"2024-01-01 0{hour}:00:00", hour, *[hour + 0.5] * sensors] for hour in range(5)),
    ]
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerows(lines)
    columns = read("a.dat", text.getvalue()).columns
    assert (list(columns), columns["T0"]) == (names, [0.5, 1.5, 2.5, 3.5, 4.5])


@pytest.mark.parametrize(
    ("content", "args", "expected"),
    [
        ("x,y\na,b\n1,2\n", {"skip": 1}, {"a": [1], "b": [2]}),
        ("7,3\n1,2\n5,4\n", {"has_header": True}, {"7": [1, 5], "3": [2, 4]}),
        ("a,b\nc,d\n", {"has_header": False}, {"column_1": ["a", "c"], "column_2": ["b", "d"]}),
        ("a;b,c\n1;2,x\n", {"delimiter": ","}, {"a;b": ["1;2"], "c": ["x"]}),
        ("a~b\n1~2\n", {"delimiter": "~"}, {"a": [1], "b": [2]}),
        ("město\nPlzeň\n".encode("cp852"), {"encoding": "cp852"}, {"město": ["Plzeň"]}),
        ("a,b\n-9999,?\n1,x\n", {"missing": '[-9999, "?"]'}, {"a": [None, 1], "b": [None, "x"]}),
    ],
    ids=short,
)
def test_an_arg_overrules_the_guess(read, content, args, expected):
    assert read("a.csv", content, **args).columns == expected


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Příliš žluťoučký kůň, České Budějovice", "cp1250"),
        ("Нижний Новгород и Ленинградская область", "cp1251"),
        ("東京都の人口と世帯数について", "cp932"),
        ("Côte d\u2019Ivoire, São Tomé", "cp1252"),
    ],
)
def test_the_encodings_of_spreadsheets(read, text, encoding):
    assert read("a.csv", f"n;name\n1;{text}\n".encode(encoding)).columns == {"n": [1], "name": [text]}


@pytest.mark.parametrize(
    ("content", "args", "message"),
    [
        (PLAIN + "1,a,b,2,3,2024-01-01\n", {}, "line 5 of a.csv has 6 fields but line 1 has 5"),
        (PLAIN, {"skip": 9}, "has nothing after line 9; lower `skip`"),
        (PLAIN, {"skip": -1}, "`skip` must be a count of lines"),
        (PLAIN.encode("cp1252"), {"encoding": "utf-8"}, "is not utf-8 text throughout; set `encoding`"),
    ],
    ids=short,
)
def test_a_refusal_names_its_cause(read, content, args, message):
    assert message in read("a.csv", content, **args).error


CELLS = st.tuples(
    st.integers(0, 99_999).map("{:06}".format),
    st.text('ab ,;|"é', min_size=1).map("x{}y".format),
    st.integers(-(10**6), 10**6),
    st.dates(date(1900, 1, 1), date(2100, 1, 1)),
)


@given(
    st.lists(CELLS, min_size=2, max_size=6), st.sampled_from(",;\t|"), st.sampled_from(["", "Plots\n", "# A, b\n\n"])
)
def test_any_delimiter_and_title_give_the_same_rows(read, rows, delimiter, title):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["plot", "owner", "stems", "day"], *rows])
    assert read("a.csv", title + text.getvalue()).table.rows() == rows
