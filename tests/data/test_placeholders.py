"""The editor's help with placeholders and with the `table` collection. `$0` is the cursor."""

import pytest

from spade_lsp.analysis.fixing import fixes_for
from spade_lsp.ide.columns.renaming import rename_column
from spade_lsp.ide.columns.resolution import column_at
from spade_lsp.ide.completion.placeholders import complete_placeholder
from spade_lsp.ide.hover import hover
from spade_lsp.ide.navigation import definition
from spade_lsp.ide.refactoring import rename_at
from spade_lsp.ide.sizes import size_label
from spade_lsp.syntax.source import Edit, apply_edits
from tests.data.project import STACK, chain, each_of, mutate, of, read, select, summarise, where
from tests.sources import covered, faults

PARAMS = "params:\n  least: 10\n  column: age\n  state: ME\n"
TREES = ("trees", "table.read", "uri: trees.csv")
BY_STATE = ("each", "table.split", "by: state")
YEARS = ("each", "base.map_range", "[]", "start: 2022", "end: 2025", "step: 1")


def write(uri):
    return "saved", "table.write", f"uri: {uri}"


def for_each(*steps):
    return PARAMS + chain(TREES, BY_STATE, *steps, STACK)


@pytest.mark.parametrize(
    "text",
    [
        for_each(where("age > ${params.least} AND state = ${item.state}")),
        for_each(where("${params.least} < age AND state = '${params.state}' OR true")),
        for_each(select("plot, ${params.column}"), where("""'"${params.column}" > 1'""")),
        for_each(summarise(of("${params.column}")), mutate(state="'${item.key}'"), select("state, age_mean")),
        for_each(mutate(**{"in_${item.key}": "1"}), where("in_${item.key} = 1")),
        chain(YEARS, ("year", "table.read", "uri: years/${item.value}.csv"), where("age > 1"), STACK),
        chain(
            TREES, YEARS, ("old", "base.filter_rows", '["@trees", "@each"]', "expression: age > ${item.value}"), STACK
        ),
        chain(*each_of(), mutate(year="CAST('${item.key}' AS INT)"), STACK, where("year = 2023")),
        chain(
            TREES,
            BY_STATE,
            ("least", "base.map_list", 'values: "[1, 2]"'),
            ("old", "base.filter_rows", '["@each", "@least"]', "expression: age > ${item.value}"),
            STACK,
            ("whole", "base.reduce_stack", "strict: false"),
        ),
        chain(TREES, BY_STATE, write("out/${item.state}.xlsx")),
        chain(TREES, ("checked", "table.expect", "unique: plot, species", "filled: state"), where("age > 1")),
    ],
)
def test_what_would_run_has_no_warning(project, text):
    assert project.faults(text) == []


def test_a_parameter_that_names_a_column_is_put_in_double_quotes(project):
    message = project.message(PARAMS + chain(TREES, where("${params.column} = 'old'")))
    assert message.endswith('not the column "age"; put double quotes around the placeholder')


@pytest.mark.parametrize(
    ("text", "code", "marked"),
    [
        (for_each(where("age > ${params.lest}")), "unknown-placeholder", "${params.lest}"),
        (for_each(mutate(a="'${item.stat}'")), "unknown-placeholder", "${item.stat}"),
        (chain(TREES, where("state = '${item.key}'")), "unknown-placeholder", "${item.key}"),
        (for_each(where("aeg > ${params.least}")), "unknown-column", "aeg"),
        (for_each(mutate(a="'${item.key}' || speceis")), "unknown-column", "speceis"),
        (for_each(select("plot, ${params.state}")), "unknown-column", "${params.state}"),
        (for_each(where("LENGHT(${item.key}) > 1")), "invalid-sql", "LENGHT"),
        (chain(TREES, ("each", "table.split", "by: staet"), where("age > 1"), STACK), "unknown-column", "staet"),
        (chain(TREES, BY_STATE, where("aeg > 1"), STACK), "unknown-column", "aeg"),
        (chain(TREES, BY_STATE, write("out.csv")), "same-destination", "out.csv"),
        (
            chain(TREES, write("out.csv"), ("again", "table.write", '["@trees"]', "uri: ./out.csv")),
            "same-destination",
            "./out.csv",
        ),
        (chain(TREES, where("age > 999"), BY_STATE, select("age"), STACK), "invalid-arg", "state"),
        (chain(TREES, write("out.cvs")), "invalid-arg", "out.cvs"),
        (chain(TREES, write("plots.csv")), "invalid-arg", "plots.csv"),
        (chain(TREES, ("checked", "table.expect", "filled: age")), "failed-expectation", "age"),
        (chain(TREES, ("checked", "table.expect", "condition: aeg > 1")), "unknown-column", "aeg"),
        (chain(("trees", "table.read", "uri: tres.csv")), "missing-file", "tres.csv"),
        (chain(("trees", "table.read")), "missing-input", "inputs"),
        (chain(TREES, BY_STATE, where("age > 1")), "unclosed-map", '"@each"'),
    ],
)
def test_a_mistake_is_marked_once(project, text, code, marked):
    assert project.faults(text) == [(code, marked)]


def test_a_missing_file_is_reported_with_its_item(project):
    years = ("each", "base.map_list", "values: '[2022, 2021]'")
    message = project.message(chain(years, ("year", "table.read", "uri: years/${item.value}.csv"), STACK))
    assert message.startswith("in item `2021`")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (for_each(where("age > ${params.lest}")), for_each(where("age > ${params.least}"))),
        (for_each(mutate(a="'${item.stat}'")), for_each(mutate(a="'${item.state}'"))),
        (for_each(mutate(a="${item.key} || speceis")), for_each(mutate(a="${item.key} || species"))),
        (chain(TREES, BY_STATE, write("out.csv")), chain(TREES, BY_STATE, write("out-${item.key}.csv"))),
        (chain(TREES, write("out.xslx")), chain(TREES, write("out.xlsx"))),
    ],
)
def test_a_fix_keeps_the_placeholders(project, before, after):
    assert project.fixed(before) == after


@pytest.mark.parametrize(
    "steps",
    [
        [read("counts.csv"), summarise(of("count", "max"))],
        [read("counts.csv"), where("count > 5")],
        [*each_of("mixed/*.csv"), summarise(of("n", "mean")), STACK],
        [each_of("mixed/*.csv")[0], STACK, summarise(of("n", "mean"))],
    ],
)
def test_numbers_among_na_are_mended_by_inserting_table_read(project, steps):
    analysis = project.analyze(text := chain(*steps))
    [fix] = [each for each in fixes_for(analysis, analysis.diagnostics[0]) if "table.read" in each.title]
    assert project.faults(apply_edits(text, fix.edits)) == []


def test_without_params_such_text_is_only_hinted_at():
    assert faults(chain(TREES, where("state = '${params.state}'"))) == []


def test_an_unquoted_placeholder_in_braces_is_explained_and_quoted(project):
    text = PARAMS + chain(TREES, ("kept", "base.filter_rows")).replace("{}", "{expression: age > ${params.least}}")
    assert project.faults(project.fixed(text)) == []


def test_the_items_of_a_split_have_their_sizes(project):
    analysis = project.analyze(for_each(where("age > ${params.least}")))
    sizes = [size_label(analysis.facts_of(block)) for block in analysis.blocks]
    assert sizes == ["4 rows", "4 rows in 3 tables", "4 → 2 rows in 3 tables", "2 rows"]


def test_a_placeholder_is_described_and_leads_to_its_source(project):
    analysis = project.analyze(text := for_each(where("age > ${params.least} AND state = ${item.state}")))
    param, item = (text.index(each) + 3 for each in ("${params", "${item"))
    assert "`10`" in hover(analysis, param).markdown
    assert "`@each`" in hover(analysis, item).markdown
    assert [covered(analysis, definition(analysis, each).span) for each in (param, item)] == ["least", '"@each"']


def completed(project, marked):
    text = marked.replace("$0", "")
    items = complete_placeholder(project.analyze(text), marked.index("$0"))
    return {item.label: apply_edits(text, [Edit(item.start, item.end, item.text)]) for item in items}


@pytest.mark.parametrize("typed", ["${$0", "${$0}", "${item.$0}", "${it$0em.key}"])
def test_names_are_completed(project, typed):
    offered = completed(project, for_each(mutate(a=f"'{typed}'")))
    assert list(offered) == ["item.state", "item.key", "params.least", "params.column", "params.state"]
    assert offered["item.state"] == for_each(mutate(a="'${item.state}'"))


def test_outside_a_map_only_parameters_are_offered(project):
    assert "item.key" not in completed(project, PARAMS + chain(TREES, where("age > ${$0")))


@pytest.mark.parametrize("cursor", ["least: ", "least}"])
def test_a_parameter_is_renamed_with_its_uses(project, cursor):
    text = for_each(where("age > ${params.least}"), mutate(a="${params.least} + 1"))
    edits = rename_at(project.analyze(text), text.index(cursor) + 1, "youngest")
    assert apply_edits(text, edits) == text.replace("least", "youngest")


def test_renaming_a_column_renames_the_items_value(project):
    def pipeline(name):
        each = ("each", "table.split", f"by: {name}")
        return chain(TREES, mutate(**{name: "LOWER(state)"}), each, write(f"out/${{item.{name}}}.csv"))

    analysis = project.analyze(text := pipeline("code"))
    assert apply_edits(text, rename_column(analysis, column_at(analysis, text.index("code") + 1), "st")) == pipeline(
        "st"
    )
