from spade_lsp.run_model.table_text import table_text
from spade_runner.events import TablePreview

TABLE = TablePreview(columns=[("id", "Int64"), ("seat", "String")], rows=1201, head=[["7", "North\nfield"]])


def test_columns_line_up_and_the_rows_left_out_are_counted():
    text = table_text(TABLE)
    assert text.lines == ["id     seat", "Int64  String", "─────  ───────────", "7      North field"]
    assert text.omitted == "1,200 more rows"


def test_whole_columns_are_left_out_to_fit_a_line():
    assert table_text(TABLE, line_width=18).columns_shown == 2
    text = table_text(TABLE, line_width=17, align_numbers=True)
    assert (text.lines, text.omitted) == (["   id", "Int64", "─────", "    7"], "1,200 more rows and 1 more column")


def test_cells_are_measured_as_a_terminal_draws_them_and_stay_text():
    table = TablePreview(columns=[("\x07", "String"), ("n", "Int64")], rows=1, head=[["東京都庁前", "1"]])
    assert table_text(table, cell_width=7).lines == ["\\x07     n", "String   Int64", "───────  ─────", "東京都…  1"]
