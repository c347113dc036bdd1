"""Polars takes `*` for every column and `^a$` for a regular expression. To a block they are names like any other."""

import json

import polars as pl
import pytest

from tests.blocks.harness import numbered

ORDINARY = "ordinary"


def mutation(name, expression):
    return {"expressions": json.dumps([{"name": name, "expr": expression}])}


def summary(by, column, function, **more):
    return {"group_columns": by, "aggregations": json.dumps([{"column": column, "function": function, **more}])}


def pivot(direction, ids, values, names="", fill=""):
    return {"direction": direction, "id_columns": ids, "values_from": values, "names_from": names, "fill": fill}


CASES = [
    ("base.filter_rows", {"expression": "\"ordinary\" = '02' AND n > AVG(n)"}),
    ("base.select_columns", {"columns": "ordinary"}),
    ("base.select_columns", {"columns": "ordinary", "mode": "drop"}),
    ("base.mutate", mutation("ordinary", '"ordinary" * 2')),
    *(("base.join", {"on": on, "how": how}) for on in ("n", "ordinary") for how in ("inner", "right", "outer")),
    ("base.reduce_join", {"on": "ordinary", "how": "outer"}),
    ("base.reduce_stack", {}),
    ("base.group_by", summary("ordinary", "n", "sum")),
    ("base.group_by", summary("a", "ordinary", "mode")),
    ("base.group_by", summary("a", "n", "max", **{"as": "ordinary"})),
    ("base.pivot", pivot("wider", "ordinary", "n", names="a")),
    ("base.pivot", pivot("wider", "n", "ordinary, n", names="a")),
    ("base.pivot", pivot("wider", "n", "a", names="ordinary")),
    ("base.pivot", pivot("wider", "a", "n", names="label", fill="0")),
    ("base.pivot", pivot("longer", "ordinary", "n")),
    ("base.pivot", pivot("longer", "n", "ordinary")),
    ("table.split", {"by": "ordinary"}),
    ("table.expect", {"unique": "ordinary", "filled": "ordinary", "condition": '"ordinary" > 0'}),
]


def results(run, block, args, name):
    table = pl.DataFrame({"n": [1, 2], "a": ["x", "y"], name: ["01", "02"], "label": [name, "other"]})
    other = pl.DataFrame({name: [2], "n": [2]})
    inputs = {"table": table}
    if block == "base.join":
        inputs = {"left": table, "right": other}
    elif block.startswith("base.reduce"):
        inputs = {"tables": numbered(table, other)}
    outcome = run(block, inputs, **{arg: value.replace(ORDINARY, name) for arg, value in args.items()})
    files = sorted(outcome.output("").rglob("*.parquet"))
    assert files
    return repr([pl.read_parquet(file, glob=False).to_dict(as_series=False) for file in files])


@pytest.mark.parametrize("name", ["*", "^a$"])
@pytest.mark.parametrize(("block", "args"), CASES)
def test_a_name_is_never_a_pattern(run, block, args, name):
    assert results(run, block, args, name) == results(run, block, args, ORDINARY).replace(ORDINARY, name)
