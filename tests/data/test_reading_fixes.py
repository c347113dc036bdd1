"""Warnings about a file whose remedy is an arg: where they stand, and the fixes that write the arg."""

import zipfile

import pytest
import xlsxwriter
import yaml

from spade_lsp.analysis.fixing import fixes_for
from spade_lsp.data_worker.budgets import Budgets
from spade_lsp.syntax.source import apply_edits
from tests.data.project import STACK, Project, chain, convert, each_of, read, where

TITLED = "Survey of trees\n\nplot,age\n1,5\n2,6\n3,7\n"
LATIN = "place,n\nZürich,1\nGenève,2\nBâle,3\n".encode("cp1252")
WITHHELD = "a,b\n1,-\n2,5\nwithheld,6\n4,7\n"


def table_read(*args, uri="t.csv"):
    return chain(("t", "table.read", f"uri: {uri}", *args))


def fixes(project, text):
    analysis = project.analyze(text)
    found = (fix for each in analysis.diagnostics for fix in fixes_for(analysis, each))
    return {fix.title: apply_edits(text, fix.edits) for fix in found}


def args_of(text, block):
    return next(each["args"] for each in yaml.safe_load(text)["blocks"] if each["id"] == block)


@pytest.mark.parametrize(
    ("content", "title", "args"),
    [
        (TITLED, "Set `skip` to `2`", {"skip": 2}),
        (LATIN, "Set `encoding` to `windows-1252`", {"encoding": "windows-1252"}),
        ("5,2.5\n3,1.5\n4,0.5\n", "Set `has_header` to `false`", {"has_header": False}),
        ("5,2.5\n3,1.5\n4,0.5\n", "Set `has_header` to `true`", {"has_header": True}),
        ("a,b\n1,-\n2,5\n3,6\n", 'Read "-" as missing in every column', {"missing": '["-"]'}),
        # Once `missing` is given, the dash of the other column counts only if it is listed.
        (WITHHELD, 'Read "withheld", "-" as missing in every column', {"missing": '["withheld", "-"]'}),
        ("a,b\n1,1\n2,2\nit's \\ ${x},3\n", r"""Read "it's \\ ${x}" as missing in every column""", None),
        (
            "day,n\n03/04/2020,1\n05/06/2020,2\n",
            'Read "day" as "%d/%m/%Y"',
            {"types": '[{"column": "day", "type": "date", "format": "%d/%m/%Y"}]'},
        ),
        ('{"rows": [{"a": 1}], "page": 1}', 'Read "rows"', {"member": "rows"}),
    ],
)
def test_a_fix_writes_the_arg_that_settles_the_warning(project, content, title, args):
    (project.folder / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    fixed = fixes(project, table_read())[title]
    assert project.faults(fixed) == []
    assert args is None or args_of(fixed, "@t") == {"uri": "t.csv", **args}


@pytest.mark.parametrize(
    ("before", "after"),
    [("""'[ "-" ]'""", """'[ "-", "withheld" ]'"""), (r'"[\"-\"]"  # note', r'"[\"-\", \"withheld\"]"  # note')],
)
def test_a_value_joins_those_that_are_missing_already(project, before, after):
    project.write({"t.csv": WITHHELD})
    assert project.fixed(table_read(f"missing: {before}")) == table_read(f"missing: {after}")


@pytest.mark.parametrize(
    "content",
    [
        "year,n\n2020,1\n2021,2\n2022,4\nTotal,7\n",
        "year,n\n2020,1\n2021,2\nTotal,3\n2022,4\n2023,5\nTotal,9\n",
        "strand,n\n+,1\n-,-\n+,3\n-,4\n",
        "site,lead\na,1.5\nb,2.5\nc,<0.5\n",
    ],
)
def test_what_means_something_is_not_made_missing(project, content):
    project.write({"t.csv": content})
    assert project.faults(table_read())
    assert fixes(project, table_read()) == {}


def test_a_list_in_an_archive_is_not_taken_for_its_member(project):
    with zipfile.ZipFile(project.folder / "t.zip", "w") as archive:
        archive.writestr("a.json", '{"rows": [{"a": 1}], "page": 1}')
    assert project.faults(table_read(uri="t.zip"))
    assert fixes(project, table_read(uri="t.zip")) == {}


@pytest.mark.parametrize(("title", "wanted"), [("Trees", ["Set `skip` to `2`"]), ("Trees\nof 2023", [])])
def test_skip_counts_the_rows_of_a_sheet(project, title, wanted):
    with xlsxwriter.Workbook(project.folder / "t.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([[title], [], ["plot", "age"], [1, 5], [2, 6]]):
            sheet.write_row(number, 0, row)
    found = fixes(project, table_read(uri="t.xlsx"))
    assert list(found) == wanted
    assert all(list(project.table(text, "t").columns) == ["plot", "age"] for text in found.values())


def test_the_warning_stands_on_the_block_that_has_the_arg(project):
    (project.folder / "t.csv").write_bytes(LATIN)
    text = chain(read("t.csv"), ("t", "table.read"))
    assert project.faults(text) == [("untidy-file", '"@t"')]
    assert args_of(project.fixed(text), "@t") == {"encoding": "windows-1252"}
    assert project.faults(text.replace("t.csv", "t.csv # spade: ignore[untidy-file]")) == []

    project.write({"t.csv": "5,2.5\n3,1.5\n4,0.5\n"})
    text = chain(read("t.csv"), convert())
    assert project.faults(text) == [("untidy-file", '"@table"')]
    assert args_of(project.fixed(text), "@table")["has_header"] is False


@pytest.mark.parametrize(("reader", "block"), [(where("age > 1"), "@trees_table"), (convert(), "@table")])
def test_where_no_block_has_the_arg_the_fix_brings_table_read(project, reader, block):
    project.write({"t.csv": TITLED})
    text = chain(read("t.csv"), reader)
    assert "read it with table.read and set `skip`" in project.message(text)
    fixed = fixes(project, text)["Set `skip` to `2`, with a new `table.read`"]
    assert (project.faults(fixed), args_of(fixed, block)["skip"]) == ([], 2)


@pytest.mark.parametrize(
    ("other", "wanted"), [(TITLED, ["Set `skip` to `2`"]), ("Notes\n" + TITLED, []), (TITLED[17:], [])]
)
def test_a_fix_must_suit_every_file(project, other, wanted):
    project.write({"parts/a.csv": TITLED, "parts/b.csv": other})
    for text in (table_read(uri="parts"), chain(*each_of("parts/*.csv"), ("t", "table.read"), STACK)):
        assert project.faults(text)
        assert list(fixes(project, text)) == wanted


def test_no_arg_is_offered_for_files_that_were_not_looked_at(tmp_path):
    project = Project(tmp_path, Budgets(items=2)).write({f"parts/{name}.csv": TITLED for name in "abc"})
    text = chain(*each_of("parts/*.csv"), ("t", "table.read"), STACK)
    assert project.faults(text)
    assert fixes(project, text) == {}


def test_each_item_is_told_its_own_fault(project):
    project.write({"parts/a.csv": TITLED, "parts/b.csv": "plot,age\n,m\n1,5\n2,6\n3,7\n"})
    found = project.analyze(chain(*each_of("parts/*.csv"), ("t", "table.read"), STACK)).diagnostics
    assert [each.message.partition(" of ")[0] for each in found] == [
        "in item `a`, skipped line 1",
        "in item `b`, skipped line 2",
    ]
