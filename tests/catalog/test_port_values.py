"""A port's `type`, `default` and `choices`."""

import pytest

from tests.catalog.checked import findings, with_input, written

MEANT_TYPES = {
    **dict.fromkeys(["int", "integer", "Int64", "float", "double", "numeric", "Number", "nubmer"], ("number",)),
    **dict.fromkeys(["str", "text", "character", "STRING"], ("string",)),
    **dict.fromkeys(["bool", "logical", "Boolean"], ("boolean",)),
    **dict.fromkeys(["folder", "dir", "Directory"], ("directory",)),
    **dict.fromkeys(["File", "CSV", "flie"], ("file",)),
    "path": ("file", "directory"),
    "list": ("collection",),
    "dict": ("json",),
    "42": (),
}


@pytest.mark.parametrize(("typed", "meant"), MEANT_TYPES.items())
def test_another_name_for_a_type_gets_the_right_one(tmp_path, typed, meant):
    fixed = [with_input(f"type: {each}") for each in meant]
    assert findings(written(tmp_path, with_input(f"type: {typed}"))) == [("invalid-manifest", typed, fixed)]


@pytest.mark.parametrize(("typed", "meant"), [("int", "json"), ("string", "json"), ("folder", "directory")])
def test_an_output_gets_a_type_that_outputs_have(tmp_path, typed, meant):
    text = "id: x.a\nversion: 1\ninputs:\noutputs:\n  o:\n    type: {}\n"
    assert findings(written(tmp_path, text.format(typed))) == [("invalid-manifest", typed, [text.format(meant)])]


def test_the_type_of_a_records_field_is_fixed_too(tmp_path):
    text = with_input("type: string, syntax: json-records, fields: {a: {type: string}, b: {type: float}}")
    assert findings(written(tmp_path, text)) == [("unknown-syntax", "fields", [text.replace("float", "number")])]


@pytest.mark.parametrize(
    ("port", "wrong", "meant"),
    [
        ("type: number, default: %s", "ten", []),
        ("type: number, default: %s", "true", []),
        ("type: number, default: %s", "''", []),
        ("type: number, default: %s", "2020-01-01", []),
        ("type: number, default: %s", "010", ["10"]),
        ("type: boolean, default: %s", "yes", ["true"]),
        ("type: boolean, default: %s", "0", ["false"]),
        ("type: boolean, default: %s", "flase", ["false"]),
        ("type: boolean, default: %s", "maybe", []),
        ("type: string, choices: [inner, left], default: %s", "Left", ["left"]),
        ("type: string, choices: [inner, left], default: %s", "cross", ["inner", "left"]),
        ("type: string, choices: ['01', '02'], default: %s", "'1'", ["'01'"]),
        ("type: number, choices: [10, 30], default: %s", "5", ["10", "30"]),
        ("type: number, choices: [10, %s]", "thirty", []),
    ],
)
def test_a_default_or_a_choice_that_the_arg_cannot_take(tmp_path, port, wrong, meant):
    fixed = [with_input(port % each) for each in meant]
    assert findings(written(tmp_path, with_input(port % wrong))) == [("invalid-default", wrong, fixed)]


@pytest.mark.parametrize(
    "port",
    [
        "type: number, default: -1.5e3",
        "type: number, default: '3'",
        "type: number, default: null",
        "type: number, default: '${params.n}'",
        "type: number, choices: [1, 2], default: 2.0",
        "type: boolean, default: True",
        "type: string, default: 01003",
        "type: string, choices: [1, no], default: 'no'",
    ],
)
def test_a_default_that_works_is_left_alone(tmp_path, port):
    assert findings(written(tmp_path, with_input(port))) == []
