"""Hover, hints, navigation and rename. `$0` is the cursor."""

import polars as pl
import pytest

from spade_lsp.ide.columns.describing import describe_column
from spade_lsp.ide.columns.navigation import column_definitions, column_references
from spade_lsp.ide.columns.renaming import rename_column
from spade_lsp.ide.columns.resolution import column_at, tables_holding
from spade_lsp.ide.refactoring import CannotRename
from spade_lsp.ide.sizes import size_label
from spade_lsp.syntax.source import apply_edits
from tests.data.project import STACK, chain, each_of, join, mutate, of, pivot, read, select, summarise, where

PLOTS = read("plots.csv", "plots")


def at(project, *steps):
    marked = chain(*steps)
    analysis = project.analyze(marked.replace("$0", ""))
    return analysis, column_at(analysis, marked.index("$0"))


def hover(project, *steps):
    analysis, use = at(project, *steps)
    name = use.mention.name
    return describe_column(name, [(each, project.profile(each.query(name))) for each in tables_holding(analysis, use)])


def definitions(project, *steps):
    places = column_definitions(*at(project, *steps))
    return [(source.path.rpartition("/")[2], span.start, source.text[span.start : span.end]) for source, span in places]


def sizes(project, *steps):
    analysis = project.analyze(chain(*steps))
    return [size_label(analysis.facts_of(block)) for block in analysis.blocks]


def renamed(project, name, *steps):
    analysis, use = at(project, *steps)
    return apply_edits(analysis.document.source.text, rename_column(analysis, use, name))


def test_a_column_of_numbers_shows_its_range_and_its_file(project):
    assert hover(project, read(), where("a$0ge > 1")).split("\n\n") == [
        "**`age`** · Int64",
        "4 rows: 1 null, 3 distinct values.",
        "From `9` to `100`.",
        "From `trees.csv`, which `@trees` reads.",
    ]


def test_a_column_of_text_shows_its_values_as_text_and_its_block(project):
    text = hover(project, read(), mutate(link="'[x](http://a) `' || state"), select("$0link"))
    assert "Values: `` [x](http://a) `ME `` (2), " in text
    assert text.endswith("Made by `@more` from `state`.")


def test_sizes(project):
    steps = (
        read(),
        where("age > 10"),
        PLOTS,
        join("trees", "plots", "plot"),
        join("plots", "trees", "plot", name="back"),
    )
    assert sizes(project, *steps) == [
        "4 rows",
        "4 → 2 rows",
        "3 rows",
        "4 → 3 rows; no match for 1 left and 1 right",
        "3 rows; no match for 1 left and 1 right, several for 1 left",
    ]
    assert sizes(project, *each_of(), where("age > 5"), STACK)[1:] == [
        "3 rows in 3 tables",
        "3 → 2 rows in 3 tables",
        "2 rows",
    ]


def test_no_size_is_given_after_a_fault(project):
    assert sizes(project, read(), where("agee > 10"), select("plot")) == ["4 rows", "", ""]


def test_a_definition_is_in_the_header_or_in_the_arg_that_makes_the_column(project):
    assert definitions(project, read(), select("age, plot"), where("$0age > 1")) == [("trees.csv", 13, "age")]
    assert definitions(project, read(), mutate(old="age"), where("$0old > 1"))[0][::2] == ("p.spade.yaml", "old")
    assert definitions(project, read(), summarise(of("age")), select("$0age_mean"))[0][2] == of("age")[1:-1]
    assert [each[0] for each in definitions(project, *each_of(), STACK, select("$0age"))] == [
        "2022.csv",
        "2023.csv",
        "2024.csv",
    ]
    joined = read(), PLOTS, join("trees", "plots", "plot")
    assert [each[0] for each in definitions(project, *joined, select("$0plot"))] == ["trees.csv", "plots.csv"]
    assert [each[0] for each in definitions(project, *joined, select("$0state"))] == ["trees.csv"]
    assert definitions(project, *joined, select("$0state_right")) == [("plots.csv", 12, "state")]


def test_a_column_of_a_parquet_file_leads_to_the_arg_that_names_the_file(project):
    project.write({"a.parquet": pl.DataFrame({"n": [1]})})
    assert definitions(project, read("a.parquet"), select("$0n"))[0][2] == "a.parquet"


def test_references_leave_out_another_column_of_that_name(project):
    steps = read(), where("$0state = 'ME'"), select("state"), PLOTS, where("state = 'NH'", "other")
    assert [use.block.label for use in column_references(*at(project, *steps)).uses] == ["@kept", "@narrow"]


def test_a_rename_reaches_every_use_and_every_derived_name(project):
    def steps(name, sql, cursor=""):
        return (
            read(),
            mutate(**{name: "age + 1", "other": f"{sql} * 2"}),
            mutate("again", **{name: f"{sql} - 1"}),
            select(f"plot, {cursor}{name}"),
            summarise(of(name), "plot"),
            summarise(of(f"{name}_mean", "max"), name="top"),
            where("0 < " + sql.replace(name, f"{name}_mean_max")),
        )

    after = renamed(project, "tree age", *steps("years", "years", "$0"))
    assert (after, project.faults(after)) == (chain(*steps("tree age", '"tree age"')), [])


def test_a_rename_reaches_a_subquery_and_quotes_a_keyword(project):
    def steps(name, sql, cursor=""):
        return read(), mutate(**{name: "age"}), where(f"age > (SELECT AVG(q.{sql}) FROM t AS q) + {cursor}{sql}")

    after = renamed(project, '" trim "', *steps("years", "years", "$0"))
    assert (after, project.faults(after)) == (chain(*steps("trim", '"trim"')), [])


def test_a_derived_name_is_renamed_by_giving_it_one(project):
    after = renamed(project, "average", read(), summarise(of("age")), where("$0age_mean > 1"))
    assert after == chain(read(), summarise(of("age", **{"as": "average"})), where("average > 1"))


def test_both_sides_of_a_join_are_renamed_together(project):
    def steps(name, cursor=""):
        sides = read(), mutate("a", **{name: "plot"}), PLOTS, mutate("b", **{name: "plot"})
        return *sides, join("a.result", "b.result", cursor + name)

    assert renamed(project, "id", *steps("key", "$0")) == chain(*steps("id"))


@pytest.mark.parametrize(
    ("name", "steps", "reason"),
    [
        ("x", [where("$0age > 1")], "comes from the file of `@trees`"),
        ("x", [mutate(age="age + 1"), select("$0age")], "comes from the file"),
        ("x", [mutate(county="state"), PLOTS, join("more.result", "plots", "$0county")], "comes from the file"),
        ("age", [mutate(old="age"), select("$0old")], "`@more` already has a column `age`"),
        (
            "county",
            [mutate(old="age"), where("$0old > 1"), PLOTS, join("kept.result", "plots", "plot")],
            "`@joined` already has",
        ),
        (
            "x",
            [mutate(county="age"), where("$0county > 1"), PLOTS, join("kept.result", "plots", "plot")],
            "`county_right` would",
        ),
        ("x", [mutate(old="age"), pivot("longer", "plot", values="$0old")], "into the values"),
        ("x", [pivot("wider", "plot", "species", "age"), select("$0oak")], "`@pivoted` chooses the name"),
        ("x", [mutate(old="age"), select("$0old"), ("own", "t.one")], "its own code may need"),
        ("x", [mutate(old="age"), select("$0old"), where("old >")], "has a problem"),
        ("x", [mutate(old="age"), select("$0old"), select("[old]", name="listed")], "YAML list"),
        (
            "x",
            [mutate(state_right="age"), where("$0state_right > 1"), PLOTS, join("kept.result", "plots", "plot")],
            "by whether `state_right` is taken",
        ),
        ("x", [mutate(old="age"), select("$0old"), read("out.csv", "again"), where("old > 1")], "is not known"),
        ("a, b", [mutate(old="age"), select("$0old")], "could not stand"),
    ],
)
def test_a_rename_that_could_change_the_result_is_refused(project, name, steps, reason):
    with pytest.raises(CannotRename, match=reason):
        renamed(project, name, read(), *steps)
