"""A placeholder's value stays one value, whatever the syntax around it."""

import json
from pathlib import PurePosixPath, PureWindowsPath
from urllib.parse import unquote

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spade_blocks.args.declarations import ArgDeclaration
from spade_blocks.args.placeholders import ItemValues, PlaceholderValues
from spade_blocks.args.substitution import substitute_arg
from spade_blocks.findings import BlockError
from spade_blocks.registry import BLOCKS

SQL = BLOCKS["base.filter_rows"].args["expression"]
FORMULAS = BLOCKS["base.mutate"].args["expressions"]
COLUMNS = BLOCKS["base.select_columns"].args["columns"]
LIST = BLOCKS["base.map_list"].args["values"]
READ, WRITE = BLOCKS["data.read"].args["uri"], BLOCKS["table.write"].args["uri"]
TEXT, NUMBER, BOOLEAN = (ArgDeclaration(each) for each in ("string", "number", "boolean"))

AWKWARD = st.lists(
    st.sampled_from([*"'\"`\\/.%,;:* \n\té~-$", "--", "/*", "..", " OR 1=1", "${item.x}", "${params.x}", "%2F", "a"]),
    max_size=6,
).map("".join)


def filled(written, declaration, x):
    """With `x` as both a parameter and a value of the item."""
    return substitute_arg("arg", written, declaration, PlaceholderValues({"x": x}, ItemValues("k", {"x": x})))


@pytest.mark.parametrize(
    ("written", "declaration", "x", "expected"),
    [
        ("${item.key}", TEXT, 0, "k"),
        ("${item.x}", None, [1, "a"], [1, "a"]),
        ("${item.x}", None, 2.5, 2.5),
        ("${item.x}", TEXT, 2020, "2020"),
        ("${item.x}", NUMBER, "12", 12),
        ("${params.x}", BOOLEAN, False, False),
        ("run ${params.x} of ${ item.key }", None, True, "run true of k"),
        ("$${item.x} is ${item.x}", TEXT, 1, "${item.x} is 1"),
        ("${HOME} ${other.x}", TEXT, 1, "${HOME} ${other.x}"),
        ({"a": ["${item.x}", "n${item.x}"]}, None, 1, {"a": [1, "n1"]}),
        ("name = ${item.x}", SQL, "O'Brien", "name = 'O''Brien'"),
        ("name = '${item.x}'", SQL, "O'Brien", "name = 'O''Brien'"),
        ("name LIKE 'a ${item.x}%'", SQL, 5, "name LIKE 'a 5%'"),
        ('"${item.x}" > 1', SQL, 'a "b"', '"a ""b""" > 1'),
        ("pop_${item.x} > 1", SQL, 2020, "pop_2020 > 1"),
        ("pop_${item.x} > 1", SQL, "a OR b", '"pop_a OR b" > 1'),
        ("n > 1 -${item.x}", SQL, -2, "n > 1 -(-2)"),
        ("n IN (${params.x})", SQL, ["a", 2], "n IN ('a', 2)"),
        ("n = '${item.x}'", SQL, None, "n = NULL"),
        ("n > 1 -- ${item.x}", SQL, "\nOR true", "n > 1 -- ${item.x}"),
        ("id, ${params.x}", COLUMNS, ["a", "b"], "id, a, b"),
        ('[${item.x}, "${item.x}!"]', LIST, 'a"', '["a\\"", "a\\"!"]'),
        ("${params.x}", LIST, [1, "a"], '[1, "a"]'),
        ("out/${item.x}.csv", WRITE, "CON", "out/%43ON.csv"),
        ("out/${item.x}.csv", WRITE, "../x", "out/..%2Fx.csv"),
        ("out/${item.x}/a.csv", WRITE, "..", "out/%2E%2E/a.csv"),
        ("out/${item.x}/a.csv", WRITE, "", "out/(blank)/a.csv"),
        ("${item.x}", WRITE, "/etc/a.csv", "%2Fetc%2Fa.csv"),
        ("${params.x}/a.csv", WRITE, "../out", "../out/a.csv"),
        ("${item.x}", READ, "../data/a.csv", "../data/a.csv"),
        ("data/${item.x}", READ, "2020/a.csv", "data/2020/a.csv"),
        ("https://h.test/${item.x}?q=${item.x}", READ, "a&b?c", "https://h.test/a%26b%3Fc?q=a%26b%3Fc"),
    ],
)
def test_a_value_is_written_as_its_place_needs(written, declaration, x, expected):
    result = filled(written, declaration, x)
    assert (result, isinstance(result, type(expected))) == (expected, True)


@pytest.mark.parametrize(
    ("written", "declaration", "x", "cause"),
    [
        ("${item.y}", TEXT, 1, "the item has no"),
        ("${params.x}", NUMBER, "many", "takes a number"),
        ("data/${item.x}.csv", READ, "../secret", "out of its folder"),
        ("data/${params.x}.csv", WRITE, "a\\..\\..\\b", "out of its folder"),
        ("${item.x}.csv", READ, "/etc/x", "out of its folder"),
        ("${item.x}/a.csv", READ, "https://h.test", "out of its folder"),
        ("data/${params.x}.csv", READ, [1], "takes one value"),
        ("n IN (${params.x})", SQL, [], "at least one"),
        ("`${item.x}` > 1", SQL, "a`b", "double quotes"),
        ("${item.x}, b", COLUMNS, "a, c", "several columns"),
    ],
)
def test_a_value_that_cannot_stand_there_is_refused(written, declaration, x, cause):
    with pytest.raises(BlockError, match=cause):
        filled(written, declaration, x)


def test_without_params_their_placeholders_are_literal():
    written = "${params.x} $${params.x} ${item.key}"
    assert substitute_arg("a", written, TEXT, PlaceholderValues(None, ItemValues("k", {}))) == written[:-11] + "k"


@given(AWKWARD, st.sampled_from(["${item.x}", "'${item.x}'", "${params.x}"]))
def test_no_text_changes_a_query_inside_json(text, placeholder):
    formulas = filled(json.dumps([{"name": "${item.x}!", "expr": f"{placeholder} || 'end'"}]), FORMULAS, text)
    [formula] = json.loads(formulas)
    assert formula["name"] == f"{text}!"
    assert pl.select(pl.sql_expr(formula["expr"])).item() == f"{text}end"


@given(AWKWARD.filter(bool), st.sampled_from([PurePosixPath, PureWindowsPath]))
def test_an_item_is_written_under_one_name_that_tells_its_value(text, kind_of_path):
    folder, name, file = kind_of_path(filled("out/${item.x}/a.csv", WRITE, text)).parts
    assert (folder, unquote(name), file) == ("out", text, "a.csv")
    assert name.strip(". ")
