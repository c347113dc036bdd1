"""One mistake gives one diagnostic, on its characters. `«wrong→right»` marks it, and what the first fix makes of it."""

import re

import pytest

from tests.data.project import (
    STACK,
    chain,
    convert,
    each_of,
    join,
    mutate,
    of,
    pivot,
    read,
    select,
    summarise,
    where,
)

MARK = re.compile("«(.*?)(?:→(.*?))?»", re.DOTALL)
PLOTS = read("plots.csv", "plots")
COUNTS = read("counts.csv", "counts")
TO_CSV = ("csv", "base.parquet_to_csv", 'delimiter: ","', "include_header: true")


def save(uri, overwrite=True):
    return "save", "data.write", f"uri: {uri}", f"overwrite: {str(overwrite).lower()}"


def on_trees(*steps):
    return chain(read(), *steps)


def with_json(value, arg="aggregations", block="base.aggregate"):
    return on_trees(("b", block, f"{arg}: {value}", *(['group_by: ""'] if arg == "aggregations" else [])))


NEED_DATA = [
    # Columns
    ("unknown-column", on_trees(where("«agee→age» > 3"))),
    ("unknown-column", on_trees(where("age > 3 AND «Species→species» = 'oak'"))),
    ("unknown-column", on_trees(where("«height→height_m» > 3"))),
    ("unknown-column", on_trees(where('age > 3 AND «forest acres→"forest acres"» > 3'))),
    ("unknown-column", on_trees(where('age > 3 AND «Forest acers→"forest acres"» > 3'))),
    ("unknown-column", on_trees(where('age > 3 AND «forest_acres→"forest acres"» > 3'))),
    ("unknown-column", on_trees(where("state = «ME→'ME'»"))),
    ("unknown-column", on_trees(where("""state IN ('NH', «"ME"→'ME'»)"""))),
    ("unknown-column", on_trees(where("age > 1 ORDER BY «nothing»"))),
    ("unknown-column", on_trees(select("plot, «speceis→species», age"))),
    ("unknown-column", on_trees(select("«plot age→plot, age»"))),
    ("unknown-column", on_trees(select("«Age→age»", "drop"))),
    ("unknown-column", on_trees(mutate(a="age * 2", b="a * «hieght_m→height_m»"))),
    ("unknown-column", on_trees(mutate(double="age * 2", b="«dubble→double» + 1"))),
    ("unknown-column", on_trees(mutate(a="«b» + 1", b="age"))),
    ("unknown-column", on_trees(summarise(of("«agee→age»")))),
    ("unknown-column", on_trees(summarise(of("age"), "plot, «stat→state»"))),
    ("unknown-column", on_trees(summarise(of("age"), "plot"), where("«age→age_mean» > 3"))),
    ("unknown-column", on_trees(summarise(of("age"), "plot"), where("«age_avg→age_mean» > 3"))),
    ("unknown-column", on_trees(pivot("wider", "plot", "«specie→species»", "age"))),
    ("unknown-column", on_trees(pivot("wider", "plot", "species", "age"), select("plot, «Oak→oak»"))),
    ("unknown-column", on_trees(PLOTS, join("trees", "plots", "«plt→plot»"))),
    ("unknown-column", on_trees(PLOTS, join("trees", "plots", "plot, «county»"))),
    ("unknown-column", chain(*each_of(), where("«crew» = 'A'"), STACK)),
    ("unknown-column", chain(*each_of(), ("all", "base.reduce_join", '"on": «crew»', "how: inner"))),
    ("unknown-column", on_trees(TO_CSV, select("«x»"))),
    ("unknown-column", on_trees(where("age > 0 AND t.«agee→age» > 1"))),
    ("unknown-column", on_trees(where("age > (SELECT AVG(q.«agee→age») FROM t q)"))),
    ("unknown-column", on_trees(mutate(a="CASE WHEN age > 9 THEN «big→'big'» END"))),
    ("unknown-column", on_trees(select('plot, «"forest acres"→forest acres»'))),
    ("unknown-column", on_trees(select("«agee», age"))),
    ("unknown-column", on_trees(summarise(of("«*»", "count")))),
    ("unknown-column", on_trees(summarise(of("age"), '"«^a.*$»"'))),
    ("unknown-column", chain(read("wide.csv"), select("«Pop», 1990"))),
    ("unknown-column", chain(read("boxes.parquet"), where("bbox.«xmn→xmin» > 0"))),
    # Files
    ("untidy-file", chain(read(), (*convert()[:3], "has_header: «false→true»"), where("age > 3"))),
    ("invalid-arg", on_trees(save("«years»"))),
    ("invalid-arg", on_trees(save("«plots.csv/a.csv»"))),
    ("invalid-arg", on_trees(save("«plots.csv»", overwrite=False))),
    ("invalid-arg", on_trees(select("age"), save("«boxes.parquet»", overwrite=False))),
    ("invalid-arg", on_trees(where("age > 9"), TO_CSV, save("«trees.csv»", overwrite=False))),
    ("missing-file", chain(read("«tres.csv→trees.csv»"), where("age > 3"))),
    ("missing-file", chain(read("«years/2025.CSV→years/2022.csv»"))),
    ("missing-file", chain(*each_of("«years/*.cvs→years/*.csv»"), STACK)),
    ("missing-file", chain(read("«yeers/2022.csv→years/2022.csv»"))),
    ("unreadable-file", chain(read("semicolons.csv"), convert('"«,→;»"'), where("age > 3"))),
    ("unreadable-file", chain(read("«ragged.csv»"), where("age > 3"))),
    ("unreadable-file", chain(read("«years»"))),
    ("invalid-arg", chain(("all", "data.read_collection", "uri: years/", "format: CSV", "max_items: «2»"))),
    # Types
    ("column-type", on_trees(where("plot > 0 AND «age = '40'→age = 40»"))),
    ("column-type", on_trees(where("plot > 0 AND «species > 3»"))),
    ("column-type", on_trees(mutate(a="1 + LENGTH(«UPPER(age)»)"))),
    ("column-type", on_trees(mutate(a="age", b="«CAST(state AS INT)» + 1"))),
    ("column-type", on_trees(summarise(of("«species»")))),
    ("column-type", chain(COUNTS, summarise(of("«count»", "sum")))),
    ("column-type", on_trees(mutate(county="age"), PLOTS, join("more.result", "plots", "«county»"))),
    ("invalid-sql", on_trees(where("«age»"))),
    # Probably wrong
    ("wrong-quotes", on_trees(where("""age > 1 AND «'forest acres'→"forest acres"» > 5"""))),
    ("wrong-quotes", on_trees(where("age > 1 AND «'state'→state» = 'ME'"))),
    ("wrong-quotes", chain(read("wide.csv"), where('plot > 0 AND «2020→"2020"» > 1'))),
    ("wrong-quotes", chain(read("wide.csv"), mutate(a="«2020» * 2"))),
    ("unknown-value", on_trees(where("state = «'me'→'ME'»"))),
    ("unknown-value", on_trees(where("species IN ('oak', «'pien'→'pine'»)"))),
    ("unknown-value", on_trees(where("species != «'Oak'→'oak'»"))),
    ("unknown-value", on_trees(mutate(a="CASE WHEN «'Texas'» = state THEN 1 END"))),
    ("unknown-value", chain(*each_of(), where("status = «'alive'→'live'»"), STACK)),
    ("no-matching-keys", on_trees(mutate(county="species"), PLOTS, join("more.result", "plots", "«county»"))),
    ("repeated-keys", on_trees(read(name="again"), join("trees", "again", "«plot, state»"))),
    ("numbers-as-text", chain(COUNTS, summarise(of("«count»", "max")))),
    ("numbers-as-text", chain(COUNTS, where("site != '' ORDER BY «count→TRY_CAST(count AS DOUBLE)» DESC"))),
    ("numbers-as-text", chain(read("«counts.csv»"), where("site = 'a'"))),
    ("numbers-as-text", on_trees(pivot("longer", "plot", values='"age, «state»"'))),
    ("integer-division", on_trees(mutate(a="age «/→* 1.0 /» plot"))),
    ("null-sum", on_trees(mutate(a="«age + plot→COALESCE(age, 0) + COALESCE(plot, 0)»"))),
    ("null-sum", on_trees(mutate(a="(«plot+age→COALESCE(plot, 0) + COALESCE(age, 0)») * 2"))),
    ("text-addition", on_trees(mutate(a="state «+→||» species"))),
    ("replaced-column", on_trees(mutate(age="age + 1", b="«age» * 2"))),
    ("lost-values", on_trees(pivot("wider", "«plot»", "state", "age"))),
]
NEED_NONE = [
    ("invalid-sql", on_trees(where("age «>»"))),
    ("invalid-sql", on_trees(where("age > 3 «plot» = 1"))),
    ("invalid-sql", on_trees(where("age «=>→>=» 3"))),
    ("invalid-sql", on_trees(where("age > 3« && → AND »plot = 1"))),
    ("invalid-sql", on_trees(where("«WHERE →»age > 3"))),
    ("invalid-sql", on_trees(where("state = «'ME→'ME'»"))),
    ("invalid-sql", on_trees(where("state = «\u2018ME\u2019→'ME'»"))),
    ("invalid-sql", on_trees(where("(age > «3→3)»"))),
    ("invalid-sql", on_trees(where("0 < age «<→AND age <» 9"))),
    ("invalid-sql", on_trees(where("«LEN→LENGTH»(state) = 2"))),
    ("invalid-sql", on_trees(where("«age + 1»"))),
    ("invalid-sql", on_trees(mutate(a="«ROUDN→ROUND»(height_m, 1)"))),
    ("invalid-sql", on_trees(mutate(a="1 + «ROUND(height_m, 1, 2)»"))),
    ("invalid-sql", on_trees(where("«SELECT * FROM t WHERE →»age > 3"))),
    ("invalid-sql", on_trees(where("species = «red oak» AND age > 3"))),
    ("invalid-sql", on_trees(where("state = 'ME' «||» state = 'NH'"))),
    ("invalid-sql", on_trees(where("age > 1 «&» plot < 3"))),
    ("invalid-sql", on_trees(mutate(a="CAST(age AS «DOUBEL→DOUBLE»)"))),
    ("wrong-quotes", on_trees(where("planted > «2005-01-01→'2005-01-01'» AND plot > 0"))),
    ("unknown-value", on_trees(where("LOWER(state) = «'ME'→'me'»"))),
    ("null-comparison", on_trees(where("state NOT IN ('NH', «NULL»)"))),
    ("null-comparison", on_trees(where("age «=» NULL"))),
    ("invalid-json", with_json("""'[{"column": "age", "function": "mean"}«,→»]'""")),
    ("invalid-json", with_json("""'[{"column": "age", "function": "mean"«}→}]»'""")),
    ("invalid-json", with_json("""'[{"column": "age" «"»function": "mean"}]'""")),
    (
        "invalid-json",
        with_json("""'«{"column": "age", "function": "mean"}→[{"column": "age", "function": "mean"}]»'"""),
    ),
    ("invalid-json", with_json("""'[{"«colum→column»": "age", "function": "mean"}]'""")),
    ("invalid-json", with_json("""'[{"column": "age", "function": "mean", "«alias→as»": "x"}]'""")),
    ("invalid-json", with_json("""'[«{"column": "age"}»]'""")),
    ("invalid-json", on_trees(summarise(of("age", "«avg→mean»")))),
    ("invalid-json", with_json("""'[{"column": "age", "function": "percentile", "p": «90→0.9»}]'""")),
    ("invalid-json", with_json("""'[{"name": "a", "«expression→expr»": "age"}]'""", "expressions", "base.mutate")),
    ("invalid-json", chain(("years", "base.map_list", "values: '[1, «[2]»]'"), ("all", "base.reduce_collection"))),
    ("invalid-arg", on_trees(select("age, plot, «age»"))),
    ("invalid-arg", on_trees(where('«""»'))),
    ("invalid-arg", on_trees(convert("«tab»"))),
    ("invalid-arg", on_trees(pivot("wider", "plot", '«""»', "age"))),
    ("invalid-arg", on_trees(pivot("wider", "plot", "species", "age", "«none»"))),
    (
        "invalid-arg",
        chain(("r", "base.map_range", "start: 5", "end: 1", "step: «1»"), ("all", "base.reduce_collection")),
    ),
    ("invalid-arg", on_trees(save("«out/»"))),
    ("invalid-arg", chain(*each_of("«years/**/*.csv»"), STACK)),
]


def short(value):
    return MARK.search(value)[1] if "«" in value else value


@pytest.mark.parametrize(("code", "marked"), NEED_DATA + NEED_NONE, ids=short)
def test_a_mistake_is_underlined_and_its_fix_mends_it(project, code, marked):
    text, mark = MARK.sub(r"\1", marked), MARK.search(marked)
    found = project.analyze(text).diagnostics
    assert [(each.code, text[each.span.start : each.span.end]) for each in found] == [(code, mark[1])], found
    assert found[0].span.start == mark.start()
    if mark[2] is not None:
        assert project.fixed(text) == MARK.sub(r"\2", marked)
        assert project.faults(project.fixed(text)) == []


@pytest.mark.parametrize(("code", "marked"), NEED_NONE, ids=short)
def test_what_needs_no_data_is_found_without_it(project, code, marked):
    text, expected = MARK.sub(r"\1", marked), [(code, MARK.search(marked)[1])]
    assert project.faults(text, reads_data=False) == expected
    assert project.faults(text.replace("trees.csv", "https://example.invalid/trees.csv")) == expected


@pytest.mark.parametrize(("code", "marked"), NEED_DATA, ids=short)
def test_what_needs_data_is_not_guessed_without_it(project, code, marked):
    # Without its table, a name with a space is just a fault of syntax.
    expected = ["invalid-sql"] if re.search("«Forest a|«forest a", marked) else []
    assert [found for found, _ in project.faults(MARK.sub(r"\1", marked), reads_data=False)] == expected


@pytest.mark.parametrize(
    "steps",
    [
        [where("species != 'unknown' AND state NOT IN ('', 'XX') AND age IS NOT NULL")],
        [where("species = 'O''Brien''s ash' OR LOWER(state) = 'me' OR state || 'x' = 'MEx'")],
        [where("""'"forest acres" > AVG("forest acres") ORDER BY state, age DESC NULLS LAST LIMIT 2'""")],
        [where("EXTRACT(year FROM DATE(planted)) > 2000 AND planted > '2001'")],
        [where("t.age IN (SELECT MAX(age) AS oldest FROM t)")],
        [mutate(a="age * 1.0 / plot", b="RANK() OVER (PARTITION BY state ORDER BY a)", state="LOWER(state)")],
        [mutate(kind="IF(age > 50, 'old', 'young')"), where("kind = 'old'")],
        [mutate(a="plot + height_m", b="age + age", c="age - plot", d="IF(age IS NULL, plot, (age + plot))")],
        [summarise(of("planted", "max"), "state")],
        [pivot("longer", "plot", "ignored", '"age, height_m"'), where("variable = 'age'")],
        [PLOTS, join("trees", "plots", "plot", "outer"), select("plot_right, state_right, county")],
        [COUNTS, mutate(count="CAST(NULLIF(count, 'NA') AS DOUBLE)"), summarise(of("count", "max"))],
        [*each_of(), where("status = 'dead'"), STACK, select("crew")],
        [COUNTS, mutate(n="NULLIF(count, 'NA')"), mutate("last", n="CAST(n AS DOUBLE)")],
        [COUNTS, select("site")],
        [mutate(flag="CASE WHEN age < 0 THEN 'bad' ELSE 'ok' END"), where("flag = 'bad'")],
        [mutate(decade="FLOOR(age / 10) * 10", source="'age'", label="'age' || state")],
        [where("(age > 1) & (plot > 1) OR 'age' IN (state, species) OR state || species = 'MEoak'")],
        [read("wide.csv", "wide"), where("plot < 2020")],
        [read("plots.csv", "plots"), where("plot > 0"), TO_CSV, save("plots.csv", overwrite=False)],
        [save("made.csv"), read("made.csv", "again"), select("whatever")],
        [("own", "t.one"), select("whatever")],
    ],
)
def test_what_is_right_or_unknown_gives_nothing(project, steps):
    assert project.faults(on_trees(*steps)) == []


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([where("agee > 3")], 'the table has no column "agee"; did you mean "age"?'),
        ([select("plot"), where("age > 3")], 'the table has no column "age", since `@narrow` dropped it'),
        (
            [summarise(of("age")), where("age > 3")],
            'the table has no column "age", since `@summary` turned it into `age_mean`',
        ),
        ([*each_of(), where("crew = 'A'"), STACK], 'items `2022` and `2023` have no column "crew"'),
        (
            [PLOTS, join("trees", "plots", "age")],
            'the right table has no column "age"; it has "plot", "county", "state"',
        ),
        ([where("state = 'Texas'")], 'no row has \'Texas\' in "state"; it holds "ME", "NH", "VT"'),
    ],
)
def test_the_message_names_the_cause(project, steps, message):
    assert project.message(on_trees(*steps)) == message


def test_an_item_that_spells_a_value_its_own_way_is_not_left_out_in_silence(project):
    def keeping(expression):
        return chain(*each_of(), where(expression), STACK)

    project.write({"years/2023.csv": "plot,age,status\n1,6,Live\n"})
    expected = "in item `2023`, no row has 'live' in \"status\", but some have 'Live'"
    assert (project.message(keeping("status = 'live'")), project.fixed(keeping("status = 'live'"))) == (expected, None)
    for mended in ("LOWER(status) = 'live'", "status IN ('live', 'Live')"):
        assert project.faults(keeping(mended)) == []


@pytest.mark.parametrize(("columns", "mode", "kept"), [("plot", "keep", "plot, age"), ("age, state", "drop", "state")])
def test_a_dropped_column_can_be_kept(project, columns, mode, kept):
    assert project.fixed(on_trees(select(columns, mode), where("age > 3"))) == on_trees(
        select(kept, mode), where("age > 3")
    )


@pytest.mark.parametrize(
    "steps",
    [
        [select("plot, agee"), where("agee > 3"), summarise(of("agee")), select("agee_mean", name="last")],
        [select("plot, agee"), where("age > 3"), summarise(of("age")), select("age_mean", name="last")],
        [select("plot, years"), where("age > 3")],
        [where("years > 3"), summarise(of("years")), select("years_mean")],
        [where("age >"), mutate(a="CAST(species AS INT)")],
        [mutate(a="age +"), where("a = 'x'"), select("a")],
        [summarise(of("age", alias="old")), select("old")],
        [where("state = 'me'"), where("species = 'oak'", "oaks"), PLOTS, join("oaks.result", "plots", "plot")],
        [COUNTS, convert(), summarise(of("count", "max"), "site"), summarise(of("count_max", "count"), name="n")],
        [where("state = 'me'"), pivot("wider", "plot", "species", "age"), mutate(a="oak - pine")],
        [summarise(of("age", "avg")), where("age_avg > 5")],
        [COUNTS, where("count > 1"), summarise(of("count"))],
        [*each_of("mixed/"), where("n > 0"), STACK],
        [read("/elsewhere/a.csv", "a"), read("/elsewhere/b.csv", "b")],
        [
            read("ragged.csv", "a"),
            where("age > 1"),
            ("other", "base.select_columns", '["@a"]', "columns: age", "mode: keep"),
        ],
    ],
)
def test_nothing_repeats_a_cause(project, steps):
    assert len(project.faults(on_trees(*steps))) == 1


def test_a_column_that_is_read_before_it_is_dropped_keeps_its_files_warning(project):
    assert project.faults(chain(COUNTS, where("count = '9'"), select("site"))) == [("numbers-as-text", "counts.csv")]


def test_a_message_lists_no_name_that_only_the_user_wrote(project):
    found = project.analyze(on_trees(select("plot"), where("first > 1 AND zzz > 1"))).diagnostics
    assert found[1].message == 'the table has no column "zzz"; it has "plot"'


def test_a_fix_that_only_deletes_hides_no_repeated_name(project):
    entry = of("age", **{"as": "old"})[1:-1]
    faults = project.faults(on_trees(summarise(f"[{entry}, {entry},]")))
    assert faults == [("invalid-arg", "old"), ("invalid-json", ",")]


def test_a_taken_destination_can_be_overwritten(project):
    assert project.fixed(on_trees(save("plots.csv", overwrite=False))) == on_trees(save("plots.csv"))


def test_one_check_finds_every_independent_mistake(project):
    steps = (
        where("agee > 3 AND nothing = 1"),
        mutate(tall="height_m >", wide="plot"),
        select("plot, speceis, age, tall, wide"),
        summarise(of("Age", "avg"), "plot"),
        where("age_mean > 1 AND county = 'York'", "last"),
    )
    expected = ["agee", "nothing", ">", "speceis", "Age", "avg", "county"]
    assert [text for _, text in project.faults(on_trees(*steps))] == expected


def test_an_absent_folder_is_only_a_hint(project):
    [diagnostic] = project.analyze(chain(read("/elsewhere/a.csv"), select("x"))).diagnostics
    assert (diagnostic.code, diagnostic.severity) == ("missing-file", "hint")


def test_the_known_side_of_a_join_is_checked(project):
    remote = read("https://example.invalid/a.csv", "far")
    assert project.faults(on_trees(remote, join("trees", "far", "plt"), select("x"))) == [("unknown-column", "plt")]


def test_an_empty_value_is_shown_as_such(project):
    assert project.message(on_trees(select("age", '""'))).endswith('not `""`')


def test_a_fault_of_another_rule_is_not_repeated(project):
    assert project.faults(on_trees(select("age", "omit"))) == [("arg-choice", "omit")]
    assert project.faults(on_trees(("kept", "base.filter_rows"))) == [("missing-arg", "args")]
    assert project.faults(on_trees(select("[plot, agee]"))) == [("arg-type", "columns"), ("unknown-column", "agee")]
