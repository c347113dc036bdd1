"""Which errors keep a run up to a block from starting."""

import pytest

from spade_lsp.workspace.planning import CannotRun, make_plan
from spade_runner.plan import Options
from tests.sources import analyze, block, pipeline

NEEDED = block("a", "geo.image") + block("b", "geo.smooth", '["@a"]')


@pytest.mark.parametrize(
    "other",
    [
        block("c", "geo.smoth"),
        block("c", "geo.smooth", '["@lost"]'),
        block("c", "geo.smooth", '["@c"]'),
        "- id: @c\n  name: geo.image\n",
        '- id: "@c"\n  name: geo.image\n  args:\n    a: b: c\n',
        '- id: "@c"\n',
    ],
)
def test_an_error_in_a_block_that_is_not_needed_is_passed_over(tmp_path, other):
    for text in (pipeline(NEEDED + other), pipeline(other + NEEDED)):
        analysis = analyze(text)
        assert analysis.has_errors
        assert [each.id for each in make_plan(analysis, tmp_path, Options(), "@b").blocks] == ["@a", "@b"]


@pytest.mark.parametrize(
    "text",
    [
        pipeline(NEEDED.replace("geo.image", "geo.imag")),
        pipeline(NEEDED + block("a", "geo.image")),
        pipeline(NEEDED + block("b", "geo.image")),
        pipeline(block("a", "geo.smooth", '["@b"]') + block("b", "geo.smooth", '["@a"]')),
        pipeline(NEEDED) + "params: {a: b: c}\n",
        '{name: p, version: "1", blocks: [{id: "@b", name: geo.image}, {id: "@c", name: a: b}], params: {n: 1}}',
    ],
)
def test_any_other_error_is_in_the_way(tmp_path, text):
    with pytest.raises(CannotRun) as refusal:
        make_plan(analyze(text), tmp_path, Options(), "@b")
    assert refusal.value.error.severity == "error"
