"""A fix loses nothing, breaks no other block, and guesses nothing when it is applied unasked."""

import pytest

from spade_lsp.analysis.fixing import fixes_for
from spade_lsp.analysis.rules.index import RULES
from spade_lsp.ide.refactoring import make_explicit
from tests.sources import (
    TWO_TABLES,
    analyze,
    block,
    check_fix,
    conformance_cases,
    faults,
    fixed,
    fixes,
    join_of,
    message,
    pipeline,
    wiring,
)

IMAGE = block("a", "geo.image")
SMOOTH = IMAGE + '- id: "@s"\n  name: geo.smooth\n'
CONVERT = TWO_TABLES + '- id: "@c"\n  name: base.csv_to_parquet\n  inputs: ["@plots"]\n'


def test_a_tab_that_could_stand_for_two_depths_is_left_to_the_user():
    text = join_of('- {block: "@plots", output: file}\n- block: "@counties"\n  output: file\n  as: left')
    tabbed = text.replace("        as: left", "\tas: left")
    assert fixed(tabbed) == tabbed
    check_fix("yaml-syntax", tabbed, text)


def test_a_tab_inside_lines_of_text_is_not_replaced_unasked():
    text = pipeline('- id: "@a"\n  name: data.read\n  args:\n    uri: |\n      a\n      \tb\n    format: CSV\n')
    tabbed = text.replace("    name:", "\tname:")
    assert fixed(tabbed) == tabbed


@pytest.mark.parametrize(
    "inputs", ["\n    - @a\n      output: image", '\n    -"@a"', "\n    @a\n    @b", " @a, @b", ' [@a"]', " none"]
)
def test_half_typed_references_are_not_quoted_or_wrapped_unasked(inputs):
    text = pipeline(f"{SMOOTH}  inputs:{inputs}\n")
    assert fixed(text) == text


@pytest.mark.parametrize(
    "args",
    [
        "{\n    # note\n  }",
        "# note\n    {}",
        "[ # note\n    ]",
        '\n    delimiter: ","\n    has_header: >- # note\n      true',
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_fix_all_keeps_a_comment_in_the_text_that_it_replaces(args, newline):
    result = fixed(pipeline(f"{CONVERT}  args: {args}\n").replace("\n", newline))
    assert (result.count(f"# note{newline}"), faults(result)) == (1, [])


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("missing-input", f"{SMOOTH}  inputs: [ # note\n    ]\n"),
        ("unused-reference", f'{SMOOTH}  inputs: ["@a", "@b"] # note\n{block("b", "geo.image")}'),
        ("no-matching-input", IMAGE + block("b", "geo.image", '[{block: "@a", # note\n    output: image}]')),
        ("arg-type", '- id: "@m"\n  name: base.map_list\n  args:\n    values:\n      - "a # b" # note\n      - c\n'),
    ],
)
def test_a_quick_fix_keeps_comments_too(code, text):
    result = next(iter(fixes(pipeline(text), code).values()))
    assert (result.count("# note\n"), result.count("#")) == (1, text.count("#"))
    assert not {code, "yaml-syntax"} & dict(faults(result)).keys()


def test_wiring_an_input_does_not_overwrite_a_reference_that_lacks_its_list():
    assert fixes(join_of('block: "@plots"\noutput: file\nas: left'), "missing-input") == {}


def test_a_list_that_blocks_of_two_types_share_is_not_edited():
    shared = '&both [{block: "@plots", output: file}, {block: "@counties", output: file}]'
    joins = TWO_TABLES + block("j", "base.join", shared, "{on: a, how: inner}")
    text = pipeline(joins + block("k", "base.csv_to_parquet", "*both", "{delimiter: ;, has_header: true}"))
    assert fixes(text, "order-dependent-wiring") == fixes(text, "no-matching-input") == {}
    assert list(make_explicit(analyze(text), 0, len(text))) == []
    alike = pipeline(joins + block("k", "base.join", "*both", "{on: b, how: inner}"))
    pinned = next(iter(fixes(alike, "order-dependent-wiring").values()))
    assert (faults(pinned), wiring(pinned)) == ([], wiring(alike))


def test_an_anchor_that_an_alias_needs_is_not_removed():
    stray = block("b", "geo.image", '[{block: "@a", output: &o image}]')
    assert fixes(pipeline(IMAGE + stray), "no-matching-input")
    user = block("s", "geo.smooth", '[{block: "@a", output: *o}]')
    assert fixes(pipeline(IMAGE + stray + user), "no-matching-input") == {}


def test_fix_all_adds_nothing_to_an_entry_that_another_merges():
    merged = CONVERT.replace('- id: "@c"', '- &c\n  id: "@c"')
    assert fixed(pipeline(merged)) != pipeline(merged)
    text = pipeline(merged + '- {<<: *c, id: "@r", name: t.reduce}\n')
    assert fixed(text) == text


def test_missing_args_are_added_to_an_anchor_and_beside_an_alias():
    text = "x-csv: &csv {delimiter: ;}\n" + pipeline(f"{CONVERT}  args: *csv\n")
    assert fixed(text) == text.replace("*csv", "{<<: *csv, has_header: true}")
    text = pipeline(f"{CONVERT}  args: &unused {{delimiter: ;}}\n")
    assert fixed(text) == text.replace(";}", ";, has_header: true}")


def test_json_text_keeps_what_spade_would_misread():
    before = pipeline(block("m", "base.map_list", args="{values: [01003, 1.10, 2, true]}"))
    check_fix("arg-type", before, before.replace("[01003, 1.10, 2, true]", r'"[\"01003\", \"1.10\", 2, true]"'))


def test_a_pair_without_braces_gets_them():
    text = pipeline(f'{SMOOTH}  inputs: [block: "@a"]\n')
    check_fix("unknown-output", text, text.replace('block: "@a"', '{block: "@a", output: image}'))


@pytest.mark.parametrize(
    ("code", "right", "wrong"),
    [("missing-input", "inputs:", "input:"), ("missing-arg", "args:", "arg:"), ("unknown-output", "output:", "ouput:")],
)
def test_what_a_misspelt_key_hides_is_fixed_by_spelling_it_right(code, right, wrong):
    join = join_of('- {block: "@plots", as: left, output: file}\n- {block: "@counties", as: right, output: file}')
    assert list(fixes(wrong.join(join.rsplit(right, 1)), code).values()) == [join]


def test_a_forgotten_dash_is_one_fault():
    text = pipeline(
        '- id: "@a"\n  name: geo.image\n- id: "@b"\n  name: geo.image\n' + block("s", "geo.smooth", '["@b"]')
    )
    dashless = text.replace('- id: "@b"', '  id: "@b"')
    assert faults(dashless) == [("yaml-syntax", "id")]
    check_fix("yaml-syntax", dashless, text)


def test_an_id_without_its_at_sign_is_one_fault():
    text = pipeline(f'{SMOOTH}  inputs: ["@a"]\n')
    assert faults(text.replace('id: "@a"', "id: a")) == [("invalid-id", "a")]


def test_accents_are_dropped_from_a_short_code_and_not_their_letters():
    check_fix("invalid-id", pipeline(block("größe", "geo.image")), pipeline(block("grosse", "geo.image")))


@pytest.mark.parametrize(
    ("line", "underlined", "advice"),
    [("uri: *.csv", "*.csv", "needs quotes"), ("uri:\xa0/a", "\xa0", "U+00A0")],
)
def test_pasted_text_is_explained(line, underlined, advice):
    text = pipeline(f'- id: "@a"\n  name: data.read\n  args:\n    {line}\n    format: CSV\n')
    assert faults(text) == [("yaml-syntax", underlined)]
    assert advice in message(text, "yaml-syntax")


def test_fix_all_asks_exactly_the_rules_that_have_safe_fixes():
    texts = [case["source"] for case in conformance_cases()]
    texts += [pipeline(CONVERT), pipeline(f"{CONVERT}  args: {{delimiter: 01, has_header: no}}\n")]
    texts.append(pipeline(f"{SMOOTH}  inputs: @a\n"))
    with_safe = set()
    for analysis in map(analyze, texts):
        with_safe |= {each.code for each in analysis.diagnostics if any(fix.safe for fix in fixes_for(analysis, each))}
    assert with_safe == {code for code, rule in RULES.items() if rule.has_safe_fixes}
