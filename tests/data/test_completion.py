"""`$0` is the cursor."""

import zipfile

import pytest
import xlsxwriter

from spade_lsp.ide.completion.arg_cursor import find_arg_cursor
from spade_lsp.ide.completion.data import complete_in_arg
from spade_lsp.syntax.source import Edit, apply_edits
from tests.data.project import chain, each_of, join, read, select, summarise, where

COLUMNS = ["plot", "species", "age", "height_m", "forest acres", "state", "planted"]


def items(project, marked):
    cursor = find_arg_cursor(project.analyze(marked.replace("$0", "")), marked.index("$0"))
    found = complete_in_arg(cursor)
    return [*(found.value_items(project.profile(found.query)) if found.query else ()), *found.items]


def labels(project, marked, kind):
    return [item.label for item in items(project, marked) if item.kind == kind]


def accepted(project, marked, label):
    item, cursor = next(each for each in items(project, marked) if each.label == label), marked.index("$0")
    assert item.start <= cursor <= item.end
    assert "\n" not in marked[item.start : item.end]
    text = item.snippet.replace("\\\\", "\\") if item.snippet else item.text + "$0"
    return apply_edits(marked.replace("$0", ""), [Edit(item.start, item.end, text), *item.other_edits])


def last(block, line):
    return chain(read(), ("last", block, line), select("plot", name="after"))


@pytest.mark.parametrize(
    ("before", "label", "after"),
    [
        ("$0", "age", "age$0"),
        ("plot > 1 AND hei$0", "height_m", "plot > 1 AND height_m$0"),
        ("plot > 1 AND hei$0gth > 2", "height_m", "plot > 1 AND height_m$0 > 2"),
        ("1 < for$0", "forest acres", '1 < "forest acres"$0'),
        ('1 < "forest a$0"', "forest acres", '1 < "forest acres"$0'),
        ("for$0", "forest acres", """'"forest acres"$0'"""),
        ("for$0 > 1 OR state = 'ME'", "forest acres", """'"forest acres"$0 > 1 OR state = ''ME'''"""),
        ('"for$0"', "forest acres", '"\\"forest acres\\"$0"'),
        ('"1 < for$0', "forest acres", '"1 < \\"forest acres\\"$0'),
        (">-\n  age > 1\n  AND sp$0", "species", ">-\n  age > 1\n  AND species$0"),
        ("age > 1\n  AND $0\n  OR age < 0", "plot", "age > 1\n  AND plot$0\n  OR age < 0"),
        ("rou$0", "ROUND", "ROUND($0)"),
        ("rou$0(age) > 1", "ROUND", "ROUND$0(age) > 1"),
        ("CAST(age AS $0", "DOUBLE", "CAST(age AS DOUBLE$0"),
        ("age IS NU$0", "NULL", "age IS NULL$0"),
        ("age IS $0", "NOT NULL", "age IS NOT NULL$0"),
        ("state = $0", "ME", "state = 'ME'$0"),
        ("state =$0", "ME", "state = 'ME'$0"),
        ("state != 'M$0", "ME", "state != 'ME'$0"),
        ("state = '$0' AND age > 1", "NH", "state = 'NH'$0 AND age > 1"),
        ("state = M$0", "ME", "state = 'ME'$0"),
        ("state IN $0", "ME", "state IN ('ME'$0)"),
        ("state NOT IN ('ME', $0)", "NH", "state NOT IN ('ME', 'NH'$0)"),
        ("species = 'O''B$0", "O'Brien's ash", "species = 'O''Brien''s ash'$0"),
        ("'state = $0'", "ME", "'state = ''ME''$0'"),
        ("plot = $0", "2", "plot = 2$0"),
    ],
)
def test_sql(project, before, label, after):
    before, after = (last("base.filter_rows", f"expression: {each}") for each in (before, after))
    assert accepted(project, before, label) == after


@pytest.mark.parametrize(
    ("before", "label", "after"),
    [
        ("$0", '[{"column": "", "function": ""}]', """'[{"column": "${1}", "function": "${2}"}]'"""),
        ("'[$0]'", '{"column": "", "function": ""}', """'[{"column": "${1}", "function": "${2}"}]'"""),
        ("'[{$0}]'", "column", """'[{"column": "$0"}]'"""),
        ("""'[{"col$0""", "column", """'[{"column": "$0\""""),
        ("""'[{"col$0": "age"}]'""", "column", """'[{"column"$0: "age"}]'"""),
        ("""'[{"column": $0}]'""", "forest acres", """'[{"column": "forest acres"$0}]'"""),
        ("""'[{"column": "a$0, "function": "mean"}]'""", "age", """'[{"column": "age"$0, "function": "mean"}]'"""),
        (
            """'[{"column": "age", "function": "me$0"}]'""",
            "median",
            """'[{"column": "age", "function": "median$0"}]'""",
        ),
        (r'"[{\"column\": \"$0\"}]"', "age", r'"[{\"column\": \"age$0\"}]"'),
    ],
)
def test_json(project, before, label, after):
    before, after = (last("base.aggregate", f"aggregations: {each}") for each in (before, after))
    assert accepted(project, before, label) == after


@pytest.mark.parametrize(
    ("before", "label", "after"),
    [
        ('"1 + for$0"}]', "forest acres", r'"1 + \"forest acres\"$0"}]'),
        ('"1 + for$0', "forest acres", r'"1 + \"forest acres\"$0'),
        ('"IF(state = $0"}]', "ME", "\"IF(state = ''ME''$0\"}]"),
        ('"dou$0"}]', "double", '"double$0"}]'),
        ("$0}]", "age", '"age"$0}]'),
    ],
)
def test_sql_inside_json(project, before, label, after):
    opening = """expressions: '[{"name": "double", "expr": "age * 2"}, {"name": "b", "expr": """
    before, after = (last("base.mutate", f"{opening}{each}'") for each in (before, after))
    assert accepted(project, before, label) == after


def test_columns_come_with_their_types_and_without_those_already_listed(project):
    found = items(project, chain(read(), select("plot, $0, state")))
    assert [(item.label, item.detail) for item in found[:3]] == [
        ("species", "String"),
        ("age", "Int64"),
        ("height_m", "Float64"),
    ]
    assert {"plot", "state"}.isdisjoint(item.label for item in found)


def test_a_join_is_offered_the_keys_that_its_tables_share(project):
    assert labels(project, chain(read(), read("plots.csv", "plots"), join("trees", "plots", "$0")), "column") == [
        "plot",
        "state",
    ]
    gathering = chain(*each_of(), ("all", "base.reduce_join", '"on": $0'))
    assert labels(project, gathering, "column") == ["plot", "age", "status"]


def test_values_are_those_that_reach_the_block_and_the_commonest_come_first(project):
    found = items(project, chain(read(), where("age < 200"), where("species = $0", "last")))
    assert [(item.label, item.detail) for item in found if item.kind == "value"] == [
        ("oak", "2 rows"),
        ("pine", "1 row"),
    ]
    assert labels(project, chain(*each_of(), where("status = $0")), "value") == ["live", "dead"]


def test_only_the_keys_that_are_missing_are_offered(project):
    assert labels(project, chain(read(), summarise('[{"column": "age", $0, "as": "x"}]')), "key") == ["function", "p"]


def test_columns_are_known_after_a_half_typed_filter(project):
    assert labels(project, chain(read(), where("age >"), select("$0")), "column") == COLUMNS


def test_no_column_is_offered_where_none_belongs_or_none_is_known(project):
    assert labels(project, chain(read(), where("age $0")), "column") == []
    assert labels(project, chain(read(), where("state LIKE 'a$0'")), "column") == []
    assert labels(project, chain(read("https://example.invalid/a.csv"), where("$0")), "column") == []


@pytest.mark.parametrize(("typed", "offered"), [("len", []), ("L", []), ("1 < n", []), ("ROU", ["ROUND"])])
def test_a_word_is_taken_for_a_column_where_the_table_is_unknown(project, typed, offered):
    marked = chain(read("https://example.invalid/a.csv"), where(f"{typed}$0"))
    assert [item.label for item in items(project, marked)] == offered


def test_after_is_not_comes_only_what_may_follow(project):
    assert [item.label for item in items(project, chain(read(), where("age IS NOT N$0")))] == ["NULL", "TRUE", "FALSE"]


def test_any_place_in_any_half_typed_arg_is_safe(project):
    whole = r"""'[{"name": "é", "expr": "IF(state IN (''ME''), \"forest acres\", 1.5)"}, {"name": "b"}]'"""
    for end in range(len(whole) + 1):
        for rest in ("", whole[end:]):
            marked = last("base.mutate", f"expressions: {whole[:end]}$0{rest}")
            offset = marked.index("$0")
            if find_arg_cursor(project.analyze(marked.replace("$0", "")), offset):
                assert all(item.start <= offset <= item.end for item in items(project, marked))


@pytest.fixture
def book(project):
    with xlsxwriter.Workbook(project.folder / "book.xlsx") as workbook:
        for name, column in {"Trees": "height", "2023": "age", "Plots # north": "plot"}.items():
            sheet = workbook.add_worksheet(name)
            sheet.write_row(0, 0, ["site", column])
            sheet.write_row(1, 0, ["a", 1])
    return lambda *args: chain(("book", "table.read", "uri: book.xlsx", *args))


@pytest.mark.parametrize("typed", ["$0", "Tr$0", '"$0"', "Trees$0", "$0\ntypes: '[{'"])
def test_the_sheets_of_a_workbook(project, book, typed):
    assert labels(project, book(f"sheet: {typed}"), "value") == ["Trees", "2023", "Plots # north"]


@pytest.mark.parametrize(("label", "after"), [("2023", "'2023$0'"), ("Plots # north", "'Plots # north$0'")])
def test_a_sheet_gets_the_quotes_that_it_needs(project, book, label, after):
    assert accepted(project, book("sheet: $0"), label) == book(f"sheet: {after}")


@pytest.mark.parametrize(("written", "meant"), [("Tress", "Trees"), ("Sheet1", "Trees"), ('"2032"', '"2023"')])
def test_a_sheet_that_is_not_there_is_mended(project, book, written, meant):
    assert project.fixed(book(f"sheet: {written}")).replace("'", '"') == book(f"sheet: {meant}")


def test_the_members_of_an_archive_that_another_block_brings(project):
    with zipfile.ZipFile(project.folder / "all.zip", "w") as archive:
        for name in ("a.csv", "b/c.csv"):
            archive.writestr(name, "n\n1\n")
    assert labels(project, chain(read("all.zip"), ("t", "table.read", "member: $0")), "value") == ["a.csv", "b/c.csv"]


@pytest.mark.parametrize("record", ['"column": "$0", "type": ""', '"column": "ag$0"', '"type": "text", "column": $0'])
def test_the_columns_of_a_file_are_offered_in_types(project, book, record):
    types = f"types: '[{{{record}}}]'"
    assert labels(project, chain(("t", "table.read", "uri: trees.csv", types)), "column") == COLUMNS
    assert labels(project, chain(read(), ("t", "table.read", types)), "column") == COLUMNS
    assert labels(project, book('sheet: "2023"', types), "column") == ["site", "age"]


def test_the_types_are_offered_in_types(project):
    marked = chain(("t", "table.read", "uri: trees.csv", """types: '[{"column": "age", "type": "$0"}]'"""))
    assert [item.label for item in items(project, marked)][:3] == ["text", "integer", "number"]
