import random
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from zipfile import ZipFile

import openpyxl
import polars as pl
import pytest
from python_calamine import CalamineWorkbook

from spade_blocks.findings import BlockError
from spade_blocks.tables.geometry import Geometry
from spade_blocks.tables.model import Table
from spade_blocks.tables.writing import WRITTEN_EXTENSIONS, check_writable, write_table

TEXTS = ["=1+1", "{=A1}", "01003", "_x000D_", "https://a.example", "+1", "@a", " a ", "a\r\nb\1", "<r>a</r>", "TRUE"]


@pytest.fixture
def write(tmp_path):
    """Gives the file, and the warnings."""

    def write(name, columns):
        warnings = write_table(Table(pl.DataFrame(columns).lazy()), tmp_path / name)
        return tmp_path / name, [warning.message for warning in warnings]

    return write


def cells(path):
    with CalamineWorkbook.from_path(path) as workbook:
        return workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()


def test_the_extension_chooses_the_format_in_any_case(write):
    columns = {"fips": ["01003", None], "n": [1, 2]}
    assert write("a.CSV", columns)[0].read_bytes() == b"fips,n\n01003,1\n,2\n"
    assert write("a.tsv", columns)[0].read_bytes() == b"fips\tn\n01003\t1\n\t2\n"
    assert pl.read_parquet(write("a.Pq", columns)[0]).to_dict(as_series=False) == columns
    assert cells(write("a.XLSX", columns)[0]) == [["fips", "n"], ["01003", 1], ["", 2]]


@pytest.mark.parametrize("extension", WRITTEN_EXTENSIONS)
def test_a_table_gives_the_same_bytes_however_it_is_held(tmp_path, extension):
    height = 300 if extension == ".xlsx" else 300_000
    whole = pl.select(n=pl.int_range(height)).with_columns(text=pl.format("a longer text {}", pl.col("n") % 5000))
    write_table(Table(whole.lazy()), first := tmp_path / f"a{extension}")
    parts = pl.concat(part.lazy() for part in whole.iter_slices(height // 7))
    write_table(Table(parts), second := tmp_path / f"b{extension}")
    assert first.read_bytes() == second.read_bytes()


def test_a_workbook_does_not_hold_the_time_of_writing(write):
    with ZipFile(write("a.xlsx", {"a": [1]})[0]) as package:
        assert {member.date_time[0] for member in package.infolist()} == {1980}
        assert package.read("docProps/core.xml").count(b">1980-01-01T00:00:00Z<") == 2


def test_text_stays_text_in_excel_even_in_the_header(write):
    path, warnings = write("a.xlsx", {text: [text] for text in [*TEXTS, "*"]})
    assert (cells(path), warnings) == ([[*TEXTS, "*"]] * 2, [])
    sheet = openpyxl.load_workbook(path).active
    assert {(cell.data_type, cell.number_format, cell.hyperlink) for row in sheet for cell in row} == {("s", "@", None)}


def test_any_text_and_float_is_read_back_from_excel(write):
    chance = random.Random(0)
    pieces = [*TEXTS, "_x41", "_", "\t", "\0", "&amp;", "é", "🌲", "\uffff"]
    texts = ["".join(chance.choices(pieces, k=3)) for _ in range(2000)]
    floats = [chance.uniform(-1, 1) * 10.0 ** chance.randint(-300, 300) for _ in texts]
    assert cells(write("a.xlsx", {"t": texts, "x": floats})[0])[1:] == [*map(list, zip(texts, floats, strict=True))]


@pytest.mark.parametrize(
    ("value", "number_format"),
    [
        (2024, "0"),
        (-999_999_999_999_999, "0"),
        (0.1 + 0.2, "General"),
        (True, "General"),
        (Decimal("12.50"), "0.00"),
        (date(1900, 3, 1), "yyyy-mm-dd"),
        (date(9999, 12, 31), "yyyy-mm-dd"),
        (datetime(1969, 1, 2, 3, 4, 5), "yyyy-mm-dd hh:mm:ss"),
        (datetime(2024, 1, 2, 3, 4, 5, 6000), "yyyy-mm-dd hh:mm:ss.000"),
        (time(9, 30), "hh:mm:ss"),
        (timedelta(hours=30), "[h]:mm:ss"),
    ],
)
def test_excel_holds_a_value_as_its_type(write, value, number_format):
    path, warnings = write("a.xlsx", {"a": [None, value]})
    assert (cells(path), warnings) == ([["a"], [""], [value]], [])
    assert openpyxl.load_workbook(path).active["A3"].number_format == number_format


@pytest.mark.parametrize(
    ("value", "text", "reason"),
    [
        (1_234_567_890_123_456, "1234567890123456", "only 15 digits"),
        (Decimal("0.1234567890123456"), "0.1234567890123456", "only 15 digits"),
        (date(1850, 6, 1), "1850-06-01", "from March 1900"),
        (datetime(2024, 1, 2, tzinfo=UTC), "2024-01-02 00:00:00.000000+00:00", "no time zones"),
        (datetime(2024, 1, 2, 0, 0, 0, 1), "2024-01-02 00:00:00.000001", "no finer than a millisecond"),
        (timedelta(hours=-1), "-PT1H", "no negative"),
        (float("nan"), "NaN", "no NaN"),
        (float("-inf"), "-inf", "no NaN or infinity"),
        (b"\x01\xff", "01ff", "hexadecimal"),
    ],
)
def test_what_excel_would_change_is_written_as_text_with_a_warning(write, value, text, reason):
    path, [warning] = write("a.xlsx", {"a": [value]})
    assert cells(path) == [["a"], [text]]
    assert reason in warning


def test_small_floats_categories_and_empty_columns_reach_excel(write):
    columns = {
        "x": pl.Series([0.1], dtype=pl.Float32),
        "kind": pl.Series(["007"], dtype=pl.Categorical),
        "none": [None],
        "day": pl.Series([None], dtype=pl.Date),
    }
    assert cells(write("a.xlsx", columns)[0]) == [list(columns), [0.1, "007", "", ""]]
    assert cells(write("b.xlsx", pl.DataFrame(columns).clear())[0]) == [list(columns)]


def test_the_header_is_bold_and_frozen_and_columns_fit(write):
    sheet = openpyxl.load_workbook(write("a.xlsx", {"t": [datetime(2024, 1, 1)], "a" * 30: [1]})[0]).active
    assert (sheet["A1"].font.bold, sheet["A2"].font.bold, sheet.freeze_panes) == (True, False, "A2")
    assert sheet.column_dimensions["A"].width > 19
    assert sheet.column_dimensions["B"].width > 30


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"a": range(1_048_576)}, "holds 1,048,575 rows"),
        ({"a": ["🌲" * 16_384]}, 'a value of "a" has 32,768'),
        ({"a": ["_x0041_x0042_"]}, "for an escaped character"),
    ],
)
def test_what_does_not_fit_a_sheet_is_refused(write, tmp_path, columns, message):
    with pytest.raises(BlockError, match=message):
        write("a.xlsx", columns)
    assert not (tmp_path / "a.xlsx").exists()


@pytest.mark.parametrize(
    ("schema", "extension", "message"),
    [
        ({"a": pl.List(pl.Int64)}, ".csv", 'CSV cannot hold the lists or structs in "a"'),
        ({"a": pl.Map(pl.String, pl.Int64)}, ".XLSX", 'Excel cannot hold the lists or structs in "a"'),
        ({"a": pl.Extension("pandas.period", pl.Int64)}, ".tsv", "cannot hold the pandas.period values"),
        (dict.fromkeys(map(str, range(16_385)), pl.Int8), ".xlsx", "holds 16,384 columns"),
        ({}, ".csv", "has no columns"),
    ],
)
def test_columns_alone_can_rule_a_format_out(schema, extension, message):
    table = Table(pl.LazyFrame(schema=schema))
    check_writable(table, ".parquet")
    with pytest.raises(BlockError, match=message):
        check_writable(table, extension)


def test_csv_holds_geometries_durations_and_json_as_text(write):
    columns = {
        "shape": pl.Series([b"\x01\x02"]).ext.to(Geometry("geoarrow.wkb", pl.Binary)),
        "wait": [timedelta(minutes=90)],
        "json": pl.Series(["[1]"]).ext.to(pl.Extension("arrow.json", pl.String)),
    }
    path, [warning] = write("a.csv", columns)
    assert path.read_text() == "shape,wait,json\n0102,PT1H30M,[1]\n"
    assert "hexadecimal WKB, without their CRS" in warning


@pytest.mark.parametrize("extension", WRITTEN_EXTENSIONS)
def test_a_file_that_cannot_be_made_is_the_systems_error(write, extension):
    with pytest.raises(FileNotFoundError):
        write(f"absent/a{extension}", {"a": [1]})
