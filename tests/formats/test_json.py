import json
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spade_blocks.base.fan_out import item_json
from tests.formats.files import COLUMNS, RECORDS, ROWS, json_lines


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + json.dumps(RECORDS),
        "\n" + json_lines(RECORDS).decode().replace("\n", "\r\n\r\n"),
        "\n".join(json.dumps(each, indent=2) for each in RECORDS),
        json.dumps({"data": RECORDS}),
        json.dumps(ROWS),
        json.dumps(COLUMNS),
        json.dumps({name: dict(enumerate(values)) for name, values in COLUMNS.items()}),
        json.dumps({"columns": ROWS[0], "index": [0, 1], "data": ROWS[1:]}),
    ],
)
def test_the_usual_layouts(read, text):
    outcome = read("a.json", text)
    assert (outcome.columns, outcome.warnings) == (COLUMNS, [])


@pytest.mark.parametrize("value", [5, 2.5, "007", "12", "NA", "O'Brien", True, None])
def test_an_item_keeps_its_value(read, value):
    for text in (item_json(value), json.dumps(value), json.dumps([value])):
        outcome = read("00.json", text)
        assert (outcome.columns, outcome.warnings) == ({"value": [value]}, [])


def test_records_under_a_key(read):
    text = json.dumps({"page": 1, "result": {"records": RECORDS}})
    outcome = read("a.json", text)
    assert outcome.columns == COLUMNS
    assert 'under "result.records" in a.json, and not "page"' in outcome.warnings[0]
    assert read("a.json", text, member="result.records").warnings == []
    text = json.dumps({"plots": RECORDS, "crews": [{"name": "A"}]})
    assert 'set `member` to one of "plots", "crews"' in read("a.json", text).error
    assert read("a.json", text, member="crews").columns == {"name": ["A"]}


def test_geojson_gives_its_properties(read):
    point = {"type": "Point", "coordinates": [1, 2.5]}
    features = [{"type": "Feature", "properties": each, "geometry": point} for each in RECORDS]
    outcome = read("a.geojson", json.dumps({"type": "FeatureCollection", "features": features}))
    assert outcome.columns == COLUMNS | {"geometry": [json.dumps(point)] * 2}


def test_types_are_those_of_all_the_records(read):
    records = [{"n": 1, "id": 1, "on": "2024-01-31"}] * 20_001 + [{"n": 0.5, "id": 2**64 + 1, "late": "x"}]
    table = read("a.jsonl", json_lines(records)).table
    assert table.row(0) == (1.0, "1", date(2024, 1, 31), None)
    assert table.row(-1) == (0.5, "18446744073709551617", None, "x")


def test_mixed_values(read, run):
    text = '[{"n": 1.5, "m": 1, "f": NaN}, {"n": "NA", "m": true, "f": 1}]'
    outcome = read("a.json", text)
    assert outcome.columns == {"n": [1.5, None], "m": ["1", "true"], "f": [None, 1.0]}
    assert [each.column for each in outcome.findings] == ["m"]
    assert run("base.select_columns", {"table": {"a.json": text}}, columns="n").columns == {"n": ["1.5", "NA"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": 1}\n{"a": 2}\n{"a": x}\n', "not valid JSON: Expecting value on line 3"),
        ('[{"a": 1},\n{"a": "x', "cut short"),
        ('[{"a": 1}, 2]', "records mixed with other values"),
        ('[{"a": "é"}]'.encode("cp1252"), "set `encoding`"),
        ('[{"a": "\\ud800"}]', "half a character"),
        ("[" * 5000, "nested too deeply"),
    ],
)
def test_bad_json_is_explained(read, content, message):
    assert message in read("a.json", content).error


def test_an_encoding(read):
    assert read("a.json", '[{"a": "é"}]'.encode("cp1252"), encoding="windows-1252").columns == {"a": ["é"]}


@pytest.mark.parametrize("text", ["[]", '{"data": []}'])
def test_no_records(read, text):
    outcome = read("a.json", text)
    assert (outcome.columns, outcome.warnings) == ({}, ["a.json has no records"])


SCALARS = [st.booleans(), st.integers(-(2**63) + 1, 2**63 - 1), st.floats(allow_nan=False), st.text("ab 0", max_size=3)]
TYPES = st.recursive(
    st.sampled_from(SCALARS).map(lambda values: st.none() | values),
    lambda inner: (
        inner.map(lambda values: st.none() | st.lists(values, max_size=3))
        | st.dictionaries(st.sampled_from("ab*"), inner, min_size=1).map(
            lambda of: st.none() | st.fixed_dictionaries(of)
        )
    ),
    max_leaves=4,
)


@settings(max_examples=60, deadline=None, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(TYPES.flatmap(lambda values: st.lists(values, min_size=1, max_size=4)))
def test_values_of_one_type_come_back(read, values):
    assert read("a.jsonl", json_lines({"v": each} for each in values)).columns == {"v": values}
