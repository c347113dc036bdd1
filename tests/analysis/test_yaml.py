"""Half-typed and unusual YAML."""

import pytest

from spade_lsp.analysis.analyzer import Analyzer
from spade_lsp.syntax.source import Source
from tests.sources import HEADER, analyze, block, catalog, check_fix, faults, fixed, pipeline

LATER = '- id: "@z"\n  name: geo.imgae\n'
READ = "args: {uri: s3://b/k, format: CSV}"


@pytest.mark.parametrize(
    "half_typed",
    [
        '- id: "@b',
        '- id: "@b"\n  name',
        '- id: "@b"\n  name: geo.smooth\n  inputs: ["@a"',
        '- id: "@b"\n  name: geo.smooth\n  inputs:\n    - "@',
        '- id: "@b"\n  name: geo.smooth\n  args: {zoom: ',
        '- id: "@b"\n   name: geo.smooth',
        '- id: "@b"\n  name: geo.smooth: x',
        '- id: "@b"\n  name: *',
    ],
)
def test_a_half_typed_block_is_one_fault_and_leaves_the_others_analysed(half_typed):
    text = pipeline(f"{block('a', 'geo.image')}{half_typed}\n{LATER}")
    assert [code for code, _ in faults(text)] == ["yaml-syntax", "unknown-block"]


def test_an_unquoted_code_is_one_error_and_its_block_still_counts():
    text = pipeline("- id: @raw\n  name: geo.image\n" + block("s", "geo.smooth", '["@raw"]') + LATER)
    assert faults(text) == [("yaml-syntax", "@raw"), ("unknown-block", "geo.imgae")]
    check_fix("yaml-syntax", text, text.replace("id: @raw", 'id: "@raw"'))


def test_a_tab_is_underlined_and_fixed():
    text = HEADER + '  - id: "@a"\n\tname: geo.image\n'
    assert faults(text) == [("yaml-syntax", "\t")]
    assert fixed(text) == text.replace("\t", "    ")


def test_a_file_indented_with_tabs_throughout():
    text = HEADER + '\t- id: "@a"\n\t  name: data.read\n\t  args:\n\t\t  uri: /a\n\t\t  format: CSV\n'
    assert faults(fixed(text)) == []


def test_merges_and_aliases_are_clean_and_editing_the_anchor_rechecks_both_blocks():
    text = pipeline("""
        - {id: "@a", name: data.read, args: &common {uri: /a, format: CSV}}
        - {id: "@b", name: data.read, args: *common}
        - {id: "@c", name: data.read, args: {<<: *common, uri: /c}}
    """)
    analyzer = Analyzer()
    assert analyzer.analyze(Source(text), catalog()).diagnostics == []
    edited = analyzer.analyze(Source(text.replace(", format: CSV", "")), catalog())
    assert [each.code for each in edited.diagnostics] == ["missing-arg"] * 3


def test_an_alias_of_the_wrong_shape_is_blamed_and_not_its_anchor():
    text = "x-shared: &a {b: c}\n" + pipeline('- id: "@a"\n  name: *a\n')
    assert faults(text) == [("invalid-structure", "*a")]


def test_a_short_code_cannot_come_from_outside_blocks():
    text = 'x: &a "@a"\n' + pipeline(block("a", "geo.image") + block("s", "geo.smooth", "[*a]"))
    assert faults(text) == [("invalid-id", "*a")]


def test_a_url_in_flow_style_and_a_tab_after_a_colon_are_fine():
    assert faults(pipeline(f'- id:\t"@a"\n  name: data.read\n  {READ}\n')) == []


@pytest.mark.parametrize("text", ["", "# nothing\n", "[]", "words", "name: a\nversion: b\nblocks:\n"])
def test_what_is_not_a_pipeline_says_so(text):
    assert [code for code, _ in faults(text)] == ["invalid-structure"]


def test_another_languages_key_is_one_warning_with_a_fix():
    text = pipeline(block("a", "geo.image"))
    assert faults(text.replace("blocks:", "steps:")) == [("unknown-key", "steps")]
    check_fix("unknown-key", text.replace("blocks:", "steps:"), text)


def test_a_lone_explicit_reference_is_wrapped():
    start = block("a", "geo.image") + '- id: "@s"\n  name: geo.smooth\n  inputs:\n'
    before, after = '    block: "@a"\n    output: image\n', '    - block: "@a"\n      output: image\n'
    assert fixed(pipeline(start + before)) == pipeline(start + after)


def test_missing_fields_are_inserted_in_their_usual_order():
    check_fix("missing-field", "name: a\nblocks: []\n", 'name: a\nversion: "1.0"\nblocks: []\n')
    assert analyze("\ufeffblocks: []\n").diagnostics[0].span.start == 1
