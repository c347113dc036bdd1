import csv
import io
from datetime import date

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

PLAIN = "fips,name,n,share\n01003,Doña Ana,3,0.5\n23001,York,,1.25\n"
COLUMNS = {"fips": ["01003", "23001"], "name": ["Doña Ana", "York"], "n": [3, None], "share": [0.5, 1.25]}


@pytest.fixture
def convert(run):
    return lambda content, **args: run("base.csv_to_parquet", {"table": content}, **args)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "\ufeff" + PLAIN,
        PLAIN.rstrip(),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "\r\n", 1),
        PLAIN.replace("\n", "\n\n"),
        PLAIN.replace("\n", "\r\n,,,\r\n"),
        PLAIN.replace("\n", "\n,,,,,,\n"),
        PLAIN.replace("\n", ",\n"),
        PLAIN.replace(",", ", "),
        PLAIN.replace(",3,", ", 3 ,"),
        "\n,,,\n" + PLAIN + "  \n",
        "\ufeff\r\n" + PLAIN,
        "".join('"' + line.replace(",", '","') + '"\n' for line in PLAIN.splitlines()),
    ],
)
def test_csv_as_people_save_it(convert, content):
    table = convert(content).table
    assert table.to_dict(as_series=False) == COLUMNS
    assert table.dtypes == [pl.String, pl.String, pl.Int64, pl.Float64]


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("County totals\n" + PLAIN, 'skipped line 1 of in.csv ("County totals"), above the table'),
        ("Totals, 2024\n\n" + PLAIN, 'skipped line 1 of in.csv ("Totals, 2024")'),
        ("County totals,,,\n" + PLAIN, 'skipped line 1 of in.csv ("County totals")'),
        (PLAIN + "Source: us\n", 'skipped line 4 of in.csv ("Source: us"), as notes'),
        (PLAIN.replace("\n", "\r\r\n"), "blank rows"),
        (PLAIN.encode("cp1252"), 'was read as windows-1252, which gives "Doña Ana"'),
        (PLAIN.encode("utf-16"), "was read as utf-16"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_what_is_skipped_or_assumed_is_announced(convert, content, warning):
    outcome = convert(content)
    assert outcome.columns == COLUMNS
    assert [warning in line for line in outcome.warnings] == [True]


@pytest.mark.parametrize("delimiter", [";", "\t", "|"])
def test_a_block_without_a_delimiter_finds_it(run, delimiter):
    outcome = run("base.filter_rows", {"table": PLAIN.replace(",", delimiter)}, expression="share > 0")
    assert (outcome.columns, outcome.lines) == (COLUMNS, [])


def test_spades_blocks_do_not_split_at_spaces(run):
    outcome = run("base.filter_rows", {"table": "plot age\n1 20\n2 30\n"}, expression="true")
    assert outcome.columns == {"plot age": ["1 20", "2 30"]}
    assert ["read it with table.read" in line for line in outcome.warnings] == [True]


@pytest.mark.parametrize(
    ("written", "value"),
    [(' "x"', "x"), ('"a "b" c"', 'a "b" c'), ('5" pipe', '5" pipe'), ('"open', '"open'), (r'"a \"b\""', 'a "b"')],
)
def test_a_misplaced_quote_loses_no_text_and_no_row(convert, written, value):
    columns = convert(f'k,v,n\n1,"first",1\n2,{written},2\n3,"last",3\n').columns
    assert columns == {"k": [1, 2, 3], "v": ["first", value, "last"], "n": [1, 2, 3]}


def test_the_encoding_may_show_only_at_the_end(convert):
    assert convert(("a\n" + "b\n" * 90_000 + "café\n").encode("cp1252")).columns["a"][-1] == "café"


@pytest.mark.parametrize("delimiter", [";", "\t", "|", "^", "\\", "]", "\x1f"])
def test_other_delimiters(convert, delimiter):
    assert convert(PLAIN.replace(",", delimiter), delimiter=delimiter).columns == COLUMNS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN.replace(",", ";"), '`delimiter: ";"`'),
        (PLAIN.replace(",", ";").replace(".", ","), '`delimiter: ";"`'),
        ('a;b\n"x;y";1\n', '`delimiter: ";"`'),
        (PLAIN.replace(",", ";") + "Source: us\n", '`delimiter: ";"`'),
        ('"a";"b"\n"x";1\n', '`delimiter: ";"`'),
        (PLAIN.replace(",", "\t"), r'`delimiter: "\t"`'),
        (PLAIN + "1,a,1,1\n" * 500 + "2,b\n", "line 504 of in.csv has 2 fields"),
        (PLAIN + "1,a,1,1\n" * 500 + "2,a,b,1,1\n", "put double quotes around values"),
        ("a,b\n1,2\n".encode("utf-16-le"), "not UTF-8"),
        (PLAIN + '1,"open\n2,b,1,1\n', "line 4 of in.csv has a double quote that is unclosed"),
        ("\n", "in.csv is empty"),
    ],
    ids=lambda value: repr(value[-30:]),
)
def test_a_file_that_cannot_be_read_rightly_is_refused_with_its_cause(convert, content, message):
    assert message in convert(content).error


@pytest.mark.parametrize(
    ("usual", "last", "expected"),
    [
        ("1", "2", [1, 2]),
        ("1", "2.5", [1.0, 2.5]),
        ("1", "1e3", [1.0, 1000.0]),
        ("1", "-inf", [1.0, float("-inf")]),
        ("1", "NaN", [1.0, float("nan")]),
        ("1", "007", ["1", "007"]),
        ("1.50", "01.5", ["1.50", "01.5"]),
        ("1", "+15551234", ["1", "+15551234"]),
        ("1", "8999999999999999999", [1, 8999999999999999999]),
        ("1", "12345678901234567890", ["1", "12345678901234567890"]),
        ("1", "NA", ["1", "NA"]),
        ("", "2", [None, 2]),
        ("", "", [None, None]),
        ("1", '""', [1, None]),
        ("a", '""', ["a", ""]),
        ("a", '"b\n""c"""', ["a", 'b\n"c"']),
        ("a", '5" pipe', ["a", '5" pipe']),
        ("a", " b ", ["a", " b "]),
        ("TRUE", "false", [True, False]),
        ("true", "1", ["true", "1"]),
        ("2024-01-31", "2024-02-01", ["2024-01-31", "2024-02-01"]),
    ],
)
@pytest.mark.parametrize("rows", [1, 2000])
def test_types_come_from_the_whole_file(convert, usual, last, expected, rows):
    values = convert("k,v\n" + f"x,{usual}\n" * rows + f"x,{last}\n").columns["v"]
    assert repr([values[0], values[-1]]) == repr(expected)


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (
            "k,v\n" + "a,1\n" * 300 + "b,NA\n",
            'column "v" of in.csv is text, not numbers, because of values such as "NA"',
        ),
        ('k,v\na,"1,5"\n', 'such as "1,5"'),
        ('k,v\na,12\nb,"$1,200.00"\n', 'such as "$1,200.00"'),
        ("k,v\na,1\n,\n", "skipped 1 blank row"),
        ("k,v\na,1\nb,2\nTotal,3\n", '"Total,3", was read as data'),
        ("k,v\na,1\nb,2\nSumme,3\n", '"Summe,3", was read as data'),
        ("k,v\na,1\nb,2\n合計,3\n", "if it is a total"),
        ("k,v\na,0.1\nb,0.2\nc,4\n,4.3\n", '",4.3", was read as data'),
        ("k,v\n" + "a,2\n" * 3000 + ",6000\n", "if it is a total"),
        ("k,v\na,1\nSource: us,\n", "if it is a total or a note"),
        ("Title\nk;v\na;1\n", 'though most rows hold ";"'),
        ("k;v, cm\na;1,5\n", 'though most rows hold ";"'),
        ("k,k\na,1\n", '"k_duplicated_0"'),
        ("1,2\n3,4\n", "set `has_header: false`"),
        ("01001,Autauga,2.5\n01003,Baldwin,7\n", "set `has_header: false`"),
        ("k,v\na,b\nk,v\nc,d\n", "come again further down"),
        ("k,v\n" + "a,NA\n" * 300 + "b,1\n", 'such as "NA"'),
        ("k,v\na,NaN\n", 'column "v" of in.csv holds NaN'),
        ("k,v\n" + "a,1\n" * 300 + "b,NaN\n", "holds NaN"),
        ("k,v\na,1/31/2024\nb,\n", 'dates such as "1/31/2024"'),
        ("k,v\na,31.01.2024 08:00\n", "do not compare or sort by time"),
        ("k,v\na,NA\nb,1/31/2024\n", 'dates such as "1/31/2024"'),
        ("k,v\n" + "a,\n" * 300 + "b,9\nc,NA\n", 'such as "NA"'),
        ("k,v\n" + "a,\n" * 300 + "b,1/31/2024\n", "has dates"),
        ("k,v\na,125\nb,1E5\n", '"1E5" became 100000.0'),
        ("k,v\na,0.5\nb,12345678901234567\n", "if it is a code"),
    ],
    ids=lambda value: repr(value[-30:]),
)
def test_a_doubtful_reading_is_announced(convert, content, warning):
    outcome = convert(content)
    assert outcome.status == 0
    assert [warning in line for line in outcome.warnings] == [True]


@pytest.mark.parametrize(
    "written",
    [
        "1/31/24",
        "31/1/2024",
        "2024/1/31",
        "2024-1-31",
        "31.01.2024",
        "31-Jan-24",
        "1/31/24 10:30",
        "1/31/2024 1:30:05 PM",
    ],
)
def test_the_block_offered_for_a_date_reads_it(run, convert, written):
    table = f"x\n{written}\n"
    assert "read the file with table.read" in convert(table).warnings[0]
    assert run("table.read", {"file": table}).table["x"].cast(pl.Date).to_list() == [date(2024, 1, 31)]


@pytest.mark.parametrize(
    ("keys", "label"), [(["2021", "2022", "2023"], "Summe"), (["31.01.2024", "29.02.2024", "31.03.2024"], "Alle")]
)
def test_the_remedy_for_a_label_among_values_leaves_the_total_out(run, keys, label):
    table = "k;n\n" + "".join(f"{key};1,5\n" for key in keys) + f"{label};4,5\n"
    total, column = run("table.read", {"file": table}).warnings
    assert "if it is a total" in total
    assert f'"{label}"; if it marks a total, add that to `missing`, and leave its row out' in column
    assert run("table.read", {"file": table}, missing=f'["{label}"]').warnings == [total]


def test_codes_dates_and_categories_raise_no_doubt(convert):
    assert convert("sex,n\nTotal,3\nMale,1\nTotal,5\n").lines == []
    assert convert("département,n\nAisne,1\nNord,2\nOise,3\nSomme,6\n").lines == []
    assert convert("k,v,w\na,1,0\nb,2,0\nc,3,0\n,7,0\n").lines == []
    assert convert("k,n,h\na,1,12.5\nb,1,3.2\nc,1,7.7\n,3,9.1\n").lines == []
    assert convert("country,n\nAO,1\nBW,2\nLS,3\nNA,6\n").lines == []
    assert convert('k,n,t\n1,1,x\n2,2,y\n3,3,z\n4,6,"two\nlines"\n').lines == []
    assert convert("zip,day\n" + "90210,2024-01-31\n" * 300 + "04101,2024-01-31\n").lines == []
    assert convert("version,parcel,size\n1.2.10,4410-12-07,1E+05\n").lines == []
    assert convert("country,2023,2024\nChad,1,2\n").lines == []
    assert convert("k,damage\n" + "a,none\n" * 300 + "b,wind\n").lines == []


def test_a_point_among_semicolons_may_set_off_thousands(convert):
    outcome = convert("acres;share\n1.234;0.125\n12;1.5\n", delimiter=";")
    assert outcome.columns == {"acres": [1.234, 12.0], "share": [0.125, 1.5]}
    assert ['"acres" of in.csv was read with a decimal point in 1.234' in line for line in outcome.lines] == [True]


def test_a_fault_in_a_value_names_its_column(run):
    error = run("base.filter_rows", {"table": "k,day\na,2024-01-31\n"}, expression="day > 2024").error
    assert 'the text "2024-01-31" is not a number ("day" is String)' in error


@pytest.mark.parametrize(
    ("content", "args", "expected"),
    [
        ("a,1\n", {"has_header": False}, {"column_1": ["a"], "column_2": [1]}),
        ("\ufeff1,a\n", {"has_header": False}, {"column_1": [1], "column_2": ["a"]}),
        ("a,b\n", {}, {"a": [], "b": []}),
        ('width",b\n1,2\n', {}, {'width"': [1], "b": [2]}),
        ('width",b\n1,"x"\n', {}, {'width"': [1], "b": ["x"]}),
        (",b\n0,1\n", {}, {"column_1": [0], "b": [1]}),
        ("x^2,*,^a$\n1,2,3\n", {}, {"x^2": [1], "*": [2], "^a$": [3]}),
        ('"a ""b""","c\nd"\n1,2\n', {}, {'a "b"': [1], "c\nd": [2]}),
        ("a,a,a_duplicated_0\n1,2,3\n", {}, {"a": [1], "a_duplicated_1": [2], "a_duplicated_0": [3]}),
        ("a,b \nx ,y \n", {}, {"a": ["x "], "b": ["y "]}),
        ("place\nYork; ME\n", {}, {"place": ["York; ME"]}),
    ],
)
def test_column_names(convert, content, args, expected):
    assert convert(content, **args).columns == expected


def test_thousands_of_columns(convert):
    names = [f"c{number}" for number in range(3000)]
    assert convert(",".join(names) + "\n" + ",".join(["1.5"] * 3000)).table.row(0) == (1.5,) * 3000


def test_writing_csv(run):
    table = pl.DataFrame({"a": ["x;y", "", None], "b": [1.5, None, 2.0]})
    written = run("base.parquet_to_csv", {"table": table}, delimiter=";")
    assert written.files("result") == {"result.csv": b'a;b\n"x;y";1.5\n"";\n;2.0\n'}
    assert run("base.parquet_to_csv", {"table": PLAIN}, include_header=False).files("result") == {
        "result.csv": PLAIN.partition("\n")[2].encode()
    }
    assert 'lists or structs in "a"' in run("base.parquet_to_csv", {"table": pl.DataFrame({"a": [[1]]})}).error


ROWS = st.lists(
    st.tuples(
        st.text('ab ,;"\n\té').map("x{}".format),
        st.none() | st.integers(-(10**18), 10**18),
        st.none() | st.floats(allow_nan=False),
        st.none() | st.booleans(),
        st.integers(0, 999).map("{:05}".format),
    ),
    min_size=1,
    max_size=6,
)


@given(ROWS, st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_what_a_csv_writer_wrote_is_read_back(convert, rows, quoting, line_end, blank_line):
    text = io.StringIO()
    csv.writer(text, quoting=quoting, lineterminator=line_end).writerows([list("abcde"), *rows])
    read = convert(text.getvalue() + line_end * blank_line).table.rows()
    # A column of nothing but `""` has no type to go by.
    assert [tuple(None if value == "" else value for value in row) for row in read] == rows
