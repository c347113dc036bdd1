"""SQL inside JSON inside YAML."""

import json

import pytest
import yaml

from spade_lsp.analysis.fixing import silencers_for
from spade_lsp.syntax.source import apply_edits
from tests.data.project import chain, read

VALUE = json.dumps(
    [{"name": "é", "expr": "CASE WHEN state = 'ME' THEN \"forest acres\" ELSE forest_acres END"}], indent=0
)
STYLES = {style: yaml.safe_dump({"expressions": VALUE}, default_style=style, width=30).strip() for style in "'\"|>"}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("style", STYLES)
def test_a_column_is_underlined_fixed_and_silenced_in_every_style(project, style, line_end):
    text = chain(read(), ("more", "base.mutate", STYLES[style])).replace("\n", line_end)
    assert project.faults(text) == [("unknown-column", "forest_acres")]
    mended = yaml.safe_load(project.fixed(text))["blocks"][1]["args"]["expressions"]
    assert mended == VALUE.replace("forest_acres", '\\"forest acres\\"')

    analysis = project.analyze(text)
    [silencer] = silencers_for(analysis, analysis.diagnostics[0])
    silenced = apply_edits(text, silencer.edits)
    assert (project.faults(silenced), yaml.safe_load(silenced)) == ([], yaml.safe_load(text))


def test_a_plain_scalar_in_flow_style_gains_the_quotes_that_it_needs(project):
    text = (
        chain(read())
        + '  - {id: "@a", name: base.select_columns, inputs: ["@trees"], args: {columns: %s, mode: keep}}\n'
    )
    assert project.fixed(text % "plot age") == text % "'plot, age'"


def test_an_alias_is_underlined_where_it_is_used(project):
    steps = [("a", "base.filter_rows", "expression: &old age > 50"), read("plots.csv", "plots")]
    assert project.faults(chain(read(), *steps, ("b", "base.filter_rows", "expression: *old"))) == [
        ("unknown-column", "*old")
    ]
