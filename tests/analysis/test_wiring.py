"""How references resolve, and the fixes where they do not."""

import pytest

from spade_lsp.analysis.analyzer import Analyzer
from spade_lsp.analysis.fixing import fixes_for
from spade_lsp.syntax.source import Source
from spade_lsp.workspace.library import Library
from tests.sources import (
    COLLECTIONS,
    analyze,
    block,
    check_fix,
    faults,
    fixed,
    fixes,
    join_of,
    message,
    pipeline,
    wiring,
)

PINNED = """
    - block: "@plots"
      output: file
      as: left
    - block: "@counties"
      output: file
      as: right
"""
AS_LISTED = {"@join": {"left": "@plots.file", "right": "@counties.file"}}
SWAPPED = {"@join": {"left": "@counties.file", "right": "@plots.file"}}
UNPINNED = '- {block: "@plots", output: file}\n- {block: "@counties", output: file}'


def test_a_bare_reference_takes_the_one_input_that_fits():
    text = pipeline(block("a", "geo.image") + block("m", "geo.train") + block("c", "geo.classify", '["@m", "@a"]'))
    assert (faults(text), wiring(text)) == ([], {"@c": {"image": "@a.image", "model": "@m.model"}})


def test_two_bare_references_into_a_join_are_one_fault():
    text = join_of('- "@plots"\n- "@counties"')
    assert faults(text) == [("ambiguous-match", '"@plots"')]
    assert message(text, "ambiguous-match").startswith(
        "ambiguous type match: `@plots` fits the inputs `left` and `right`"
    )
    check_fix("ambiguous-match", text, join_of(PINNED))
    assert [wiring(each) for each in fixes(text, "ambiguous-match").values()] == [AS_LISTED, SWAPPED]
    assert fixed(text) == text


def test_as_wires_whatever_the_order():
    text = join_of('- {block: "@counties", output: file, as: right}\n- {block: "@plots", output: file, as: left}')
    assert (faults(text), wiring(text)) == ([], AS_LISTED)


def test_explicit_references_resolve_before_bare_ones():
    text = join_of('- "@counties"\n- {block: "@plots", output: file, as: left}')
    assert (faults(text), wiring(text)) == ([], AS_LISTED)


def test_without_as_the_order_decides_and_we_say_so():
    text = join_of(UNPINNED)
    assert (faults(text), wiring(text)) == ([("order-dependent-wiring", '"@plots"')], AS_LISTED)
    assert wiring(join_of("\n".join(reversed(UNPINNED.splitlines())))) == SWAPPED
    results = fixes(text, "order-dependent-wiring").values()
    assert [(faults(each), wiring(each)) for each in results] == [([], AS_LISTED), ([], SWAPPED)]


def test_assignments_are_ranked_by_name_before_order():
    text = pipeline(block("bands", "geo.bands") + block("ndvi", "geo.ndvi", '["@bands"]'))
    best = next(iter(fixes(text, "ambiguous-match").values()))
    assert wiring(best) == {"@ndvi": {"red": "@bands.red", "nir": "@bands.nir"}}


def test_assignments_are_ranked_by_format_first(tmp_path):
    (tmp_path / "blocks").mkdir()
    (tmp_path / "blocks" / "sample.yaml").write_text(
        "id: x.sample\nversion: '1'\noutputs: {}\n"
        "inputs: {a: {type: file, format: CSV}, b: {type: file, format: GeoTIFF}}\n"
    )
    text = pipeline(block("a", "geo.image") + block("b", "data.read") + block("s", "x.sample", '["@a", "@b"]'))
    analysis = Analyzer().analyze(Source(text), Library([tmp_path, *COLLECTIONS]).catalog_for(None))
    assert fixes_for(analysis, analysis.diagnostics[-1])[0].title == "Wire `@b` as `a` and `@a` as `b`"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_fix_keeps_comments_quotes_and_line_ends(newline):
    before = join_of("- '@plots'  # outer map\n# between\n- \"@counties\"")
    after = join_of("""
        - block: '@plots'  # outer map
          output: file
          as: left
        # between
        - block: "@counties"
          output: file
          as: right
    """)
    check_fix("ambiguous-match", before.replace("\n", newline), after.replace("\n", newline))


def test_removing_a_reference_keeps_its_comment():
    before = join_of(PINNED + '    - "@plots"  # why\n')
    check_fix("unused-reference", before, join_of(PINNED + "    # why\n"))


def test_any_takes_every_output_and_an_optional_input_may_stay_empty():
    text = pipeline(block("m", "geo.train") + block("i", "geo.inspect", '["@m"]'))
    assert (faults(text), wiring(text)) == ([], {"@i": {"thing": "@m.model"}})


def test_a_missing_input_says_why_the_listed_reference_did_not_fit():
    text = pipeline(block("m", "geo.train") + block("s", "geo.smooth", '["@m"]'))
    assert faults(text) == [("missing-input", "inputs")]
    assert message(text, "missing-input").endswith("`@m` gives only `model` (json)")


def test_the_fix_for_a_missing_input_makes_no_cycle():
    text = pipeline(block("a", "geo.image") + block("s", "geo.smooth") + block("t", "geo.smooth", '["@s"]'))
    assert list(fixes(text, "missing-input")) == ["Wire `image` of `@a` to `image`"]


@pytest.mark.parametrize(
    ("inputs", "fault"),
    [
        ('- "@plost"\n- "@counties"', ("unknown-reference", '"@plost"')),
        ('- {block: "@plots", output: flie}\n- "@counties"', ("unknown-output", "flie")),
        ('- {block: "@plots"}\n- "@counties"', ("unknown-output", '"@plots"')),
        ('- {block: "@plots", output: file, as: lfet}\n- "@counties"', ("unknown-input", "lfet")),
        ('- {block: "@plots", output: file, as: how}\n- "@counties"', ("type-mismatch", "how")),
        ('- {output: file}\n- "@counties"', ("invalid-structure", "{output: file}")),
    ],
)
def test_what_follows_from_a_faulty_reference_is_not_reported(inputs, fault):
    assert faults(join_of(inputs)) == [fault]


def test_an_unknown_type_is_one_fault():
    text = pipeline(block("s", "geo.scenes") + block("x", "geo.smoth", '["@s"]') + block("m", "geo.mosaic", '["@x"]'))
    assert faults(text) == [("unknown-block", "geo.smoth")]


def test_independent_faults_are_all_reported():
    text = pipeline(block("a", "geo.imgae") + block("b", "geo.smooth", '["@c"]') + block("a", "geo.tiles"))
    assert [code for code, _ in faults(text)] == [
        *["unknown-block", "unknown-reference", "duplicate-id", "unclosed-map", "missing-input", "missing-arg"]
    ]


def test_every_spelling_of_a_uuid_names_one_block():
    text = pipeline("""
        - {id: 0198c5a0-1111-7222-8333-abcdefabcdef, name: geo.image}
        - {id: "@s", name: geo.smooth, inputs: ["{0198C5A0-1111-7222-8333-ABCDEFABCDEF}"]}
        - {id: "@t", name: geo.smooth, inputs: [0198c5a0111172228333abcdefabcdef]}
    """)
    analysis = analyze(text)
    assert not analysis.diagnostics
    assert [each.references[0].source for each in analysis.blocks[1:]] == [analysis.blocks[0]] * 2
