import pytest

LONG = {"table": "id,year,n,m,note\nb,2021,1,5,x\na,2020,2,6,y\nb,2020,3,7,z\n"}
WIDER = {"id_columns": "id", "names_from": "year", "values_from": "n"}


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ({"fill": ""}, {"id": ["b", "a"], "2021": [1, None], "2020": [3, 2]}),
        ({"fill": 0}, {"id": ["b", "a"], "2021": [1.0, 0.0], "2020": [3.0, 2.0]}),
        ({"fill": "0", "values_from": "note"}, {"id": ["b", "a"], "2021": ["x", "0"], "2020": ["z", "y"]}),
        (
            {"values_from": "n,m"},
            {"id": ["b", "a"], "n_2021": [1, None], "n_2020": [3, 2], "m_2021": [5, None], "m_2020": [7, 6]},
        ),
        (
            {"names_from": "note,year"},
            {"id": ["b", "a"], '{"x",2021}': [1, None], '{"y",2020}': [None, 2], '{"z",2020}': [3, None]},
        ),
    ],
)
def test_wider(run, args, expected):
    outcome = run("base.pivot", LONG, **WIDER | args)
    assert (repr(outcome.columns), outcome.warnings) == (repr(expected), [])


def test_a_cell_with_several_values_keeps_the_first_and_says_so(run):
    outcome = run("base.pivot", {"table": "id,year,n\na,,1\na,,2\na,,3\n"}, **WIDER)
    assert outcome.columns == {"id": ["a"], "null": [1]}
    assert outcome.warnings[0].startswith("dropped 2 rows")


def test_a_column_without_values_is_filled_with_numbers(run):
    assert run("base.pivot", {"table": "id,year,n\na,2020,\n"}, **WIDER, fill="0").table.rows() == [("a", 0.0)]


def test_names_that_only_look_alike_are_shown(run):
    assert '"Fall" and "fall"' in run("base.pivot", {"table": "id,year,n\na,Fall,1\nb,fall,2\n"}, **WIDER).warnings[0]


def test_gathering_text_with_numbers_is_announced(run):
    outcome = run("base.pivot", {"table": "id,n,note\na,1,x\n"}, direction="longer", id_columns="id")
    assert outcome.columns["value"] == ["1", "x"]
    assert 'because of "note"' in outcome.warnings[0]


def test_longer(run):
    table = {"table": "id,x,y,z\na,1,0.5,\nb,2,,\n"}
    assert run("base.pivot", table, direction="longer", id_columns="id", fill="ignored").columns == {
        "id": ["a", "b"] * 3,
        "variable": ["x", "x", "y", "y", "z", "z"],
        "value": [1.0, 2.0, 0.5, None, None, None],
    }
    assert run("base.pivot", table, direction="LONGER", id_columns="id", values_from="x").columns["value"] == [1, 2]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"id_columns": ""}, "`id_columns` is required"),
        ({"names_from": ""}, "`names_from` is required"),
        ({"id_columns": "p", "values_from": "q"}, 'no column "p", "q"'),
        ({"direction": "up"}, "`direction` must be one of"),
        ({"fill": "none"}, "`fill` must be a finite number"),
        ({"direction": "longer", "id_columns": "id,year,n,m,note", "values_from": ""}, "none is left"),
    ],
)
def test_faults(run, args, message):
    assert message in run("base.pivot", LONG, **WIDER | args).error


def test_a_new_column_may_not_take_the_name_of_an_id(run):
    assert "would name a column that exists" in run("base.pivot", {"table": "id,year,n\na,id,1\n"}, **WIDER).error


def test_columns_named_like_those_of_the_result_can_be_gathered(run):
    outcome = run("base.pivot", {"table": "id,variable,value\na,1,2\n"}, direction="longer", id_columns="id")
    assert outcome.columns == {"id": ["a", "a"], "variable": ["variable", "value"], "value": [1, 2]}
