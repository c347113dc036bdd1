import re
from datetime import date, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.formats.files import COLUMNS, ROWS, with_member_changed, workbook


def merging(*ranges):
    return lambda sheet: [sheet.merge_cells(each) for each in ranges]


def test_titles_margins_and_notes(read):
    rows = [[], [None, "Heights, 2024"], [], *([None, *row] for row in ROWS), [], [None, "Source: survey"]]
    outcome = read("a.xlsx", workbook(rows, merging("B2:C2")))
    assert outcome.columns == COLUMNS
    assert "Heights, 2024" in " ".join(outcome.warnings)
    assert "Source: survey" in " ".join(outcome.warnings)


def test_skip_counts_rows_of_the_sheet(read):
    outcome = read("a.xlsx", workbook([[], ["two\nlines", "x"], *ROWS]), skip=2)
    assert (outcome.columns, outcome.warnings) == (COLUMNS, [])


def test_empty_rows_and_columns_inside(read):
    assert read("a.xlsx", workbook([["plot", None, "height"], [1, None, 12.5], [], [2, None, 3]])).columns == COLUMNS


def test_values_keep_their_types(read):
    columns = {
        "day": [date(2024, 1, 2), date(1999, 12, 31)],
        "at": [datetime(2024, 1, 2), datetime(2024, 1, 2, 3, 4, 5, 250000)],
        "alive": [True, False],
        "share": [1.234, 2.0],
        "mass": [2e16, 1e-07],
        "zip": ["04401", "90210"],
        "card": ["12345678901234567890", "12345678901234567891"],
        "note": ['a, "b"\nc', "=x"],
    }

    def as_text(sheet):
        sheet["H3"].data_type = "s"

    outcome = read("a.xlsx", workbook([list(columns), *zip(*columns.values(), strict=True)], as_text))
    assert (outcome.columns, outcome.warnings) == (columns, [])


@pytest.mark.parametrize(("style", "codes"), [("00000", ["04401", "90210"]), (r"000\-00", ["044-01", "902-10"])])
def test_a_code_keeps_the_zeros_of_its_format(read, style, codes):
    def format_codes(sheet):
        sheet["A2"].number_format = sheet["A3"].number_format = style

    assert read("a.xlsx", workbook([["zip"], [4401], [90210]], format_codes)).columns == {"zip": codes}


def test_a_long_id_keeps_its_digits(read):
    book = with_member_changed(workbook([["n"], [77]]), "xl/worksheets/sheet1.xml", b">77<", b">123456789012345679<")
    assert read("a.xlsx", book).columns == {"n": [123456789012345679]}


def test_errors_and_formulas_without_a_value_are_missing(read):
    outcome = read("a.xlsx", workbook([["k", "n"], ["a", 1], ["b", "#DIV/0!"], ["c", "=B2*2"], ["d", "NA"], ["e", 2]]))
    assert outcome.columns["n"] == [1, None, None, None, 2]
    assert "#DIV/0! in B3" in outcome.warnings[0]
    assert "1 formula with no stored value, as in B4" in outcome.warnings[1]


def test_a_merged_value_fills_its_rows(read):
    outcome = read("a.xlsx", workbook([["state", "n"], ["ME", 1], [None, 2], [None, 3]], merging("A2:A3")))
    assert outcome.columns == {"state": ["ME", "ME", None], "n": [1, 2, 3]}
    assert '"ME" in rows 2 to 3' in outcome.warnings[0]


@pytest.mark.parametrize("first", [["A1:A2"], []])
def test_a_header_of_two_rows(read, first):
    rows = [["state", "Trees", None, "Shrubs"], [None, 2023, 2024, 2023, 2024], ["ME", 1, 2, 3, 4]]
    outcome = read("a.xlsx", workbook(rows, merging(*first, "B1:C1", "D1:E1")))
    assert list(outcome.columns) == ["state", "Trees 2023", "Trees 2024", "Shrubs 2023", "Shrubs 2024"]
    assert outcome.table.rows() == [("ME", 1, 2, 3, 4)]


def test_empty_sheets_are_passed_over_in_silence(read):
    outcome = read("a.xlsx", workbook({"Sheet1": [], "Sheet2": ROWS, "Sheet3": []}))
    assert (outcome.columns, outcome.warnings) == (COLUMNS, [])
    assert read("a.xlsx", workbook([])).error == "a.xlsx is empty"
    assert "is empty" in read("a.xlsx", workbook({"a": ROWS, "b": []}), sheet="b").error


@pytest.mark.parametrize("first", [{"Read me": ROWS[:1] * 3}, {"Start": [["A survey"], ["of trees"]]}])
def test_notes_are_passed_over_with_a_warning(read, first):
    outcome = read("a.xlsx", workbook(first | {"Plots": ROWS}))
    assert outcome.columns == COLUMNS
    assert 'read "Plots" of a.xlsx, and not' in outcome.warnings[0]


def test_several_sheets_with_data(read, run):
    book = workbook({"2023": ROWS, "2024": [["a", "b"], [1, 2]]})
    outcome = read("a.xlsx", book)
    assert outcome.columns == COLUMNS
    assert outcome.warnings == ['read "2023" of a.xlsx, and not "2024"; to choose, set `sheet`']
    outcome = read("a.xlsx", book, sheet=2024)
    assert (outcome.columns, outcome.warnings) == ({"a": [1], "b": [2]}, [])
    assert 'has no sheet "2025" (it has "2023", "2024")' in read("a.xlsx", book, sheet="2025").error
    refusal = run("base.filter_rows", {"table": {"a.xlsx": book}}, expression="true").error
    assert "read it with table.read and set `sheet`" in refusal


def test_na_stays_text_in_spades_blocks(run):
    file = {"table": {"a.xlsx": workbook([["k", "n"], ["a", 1], ["b", "NA"], ["c", 2]])}}
    assert run("base.select_columns", file, columns="n").columns == {"n": ["1", "NA", "2"]}


@settings(max_examples=25, deadline=None, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.floats(-1e300, 1e300).map(lambda number: float(f"{number:.15g}")), min_size=1, max_size=5))
def test_any_numbers_come_back(read, numbers):
    rows = [["k", "n"], *(["a", number] for number in numbers)]
    assert list(map(float, read("a.xlsx", workbook(rows)).table["n"].cast(float, strict=True))) == numbers
    assert read("a.xlsx", workbook(rows)).table["n"].dtype.is_numeric()


def test_an_archive_whose_headers_disagree_is_read(read):
    content = bytearray(workbook(ROWS))
    for header in re.finditer(b"PK\x03\x04", bytes(content)):
        content[header.start() + 10] ^= 1  # The time of its member.
    assert read("a.xlsx", bytes(content)).columns == COLUMNS


def test_a_sheet_has_no_delimiter_to_doubt(read):
    assert read("a.xlsx", workbook([["a;b", "c"], ["x;y", 1], ["y;z", 2]])).lines == []
