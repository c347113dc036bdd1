"""Fix-all changes no meaning. PyYAML, and not our own parser, says what each text holds."""

import os
import random
import re
from decimal import Decimal

import pytest
import yaml

from spade_lsp.analysis.diagnostics import Fix
from spade_lsp.analysis.fixing import fix_all, fixes_for
from spade_lsp.analysis.rules.arguments import ARG_TYPE
from spade_lsp.syntax.nodes import Span
from spade_lsp.syntax.source import Edit, apply_edits
from tests.mutations import random_edit
from tests.sources import TWO_TABLES, analyze, block, faults, fixed, fixes, pipeline, wiring

ROUNDS = int(os.environ.get("SPADE_LSP_FUZZ_ROUNDS", "40"))
SIDES = '[{block: "@plots", output: file, as: left}, {block: "@counties", output: file, as: right}]'
JOIN = pipeline(f'{TWO_TABLES}- id: "@j"\n  name: base.join\n  inputs: {SIDES}\n') + "    args:\n      on: "
DEFAULTS = {"how": "inner", "delimiter": ",", "has_header": "true", "format": "", "step": "1"}


def load(text):
    return yaml.load(text, yaml.CBaseLoader)


@pytest.mark.parametrize("header", ["|", ">", "|-", "|+", ">+", "|2", "|+2 # note", "&a |"])
@pytest.mark.parametrize("body", ["", "\n        fips", "\n        a\n\n        b  ", "\n        a\n           "])
@pytest.mark.parametrize("end", ["", "\n", "\n\n\n", "\n\n  ", "\n\n# note\n", "\n\ndescription: x"])
def test_lines_of_text_stay_as_they_are_when_an_arg_is_added_after_them(header, body, end):
    for newline in ("\n", "\r\n"):
        text = (JOIN + header + body + end).replace("\n", newline)
        wanted = load(text)
        wanted["blocks"][2]["args"]["how"] = "inner"
        assert load(fixed(text)) == wanted


def test_a_fix_whose_edits_overlap_is_not_offered():
    assert fixes(JOIN.replace("    args:", "    args: {}\n    args:") + "|\n        fips", "missing-arg") == {}


def test_a_quick_fix_keeps_lines_of_text_too():
    text = pipeline('- id: "@m"\n  name: base.map_list\n  args:\n    values: |\n      [1]')
    assert {load(each)["blocks"][0]["args"]["values"] for each in fixes(text, "unclosed-map").values()} == {"[1]"}


@pytest.mark.parametrize(
    "rest",
    [
        "fips\n        how:left",
        "fips\n        kind:left",
        "fips\n        how=left",
        "fips, how:left",
        "fips # the key      how: left",
        "|\n        fips\n        how: left",
        '"fips\n      how: left"',
        "fips\n    how: left",
        "fips\n  - how: left",
        "fips\n  - args: {how: left}",
        "fips\nhow: left",
        "fips\nhwo: left",
        "fips\nparams: {how: left}",
        "fips\n    args: {kind: left}",
        "fips\n    secrets:\n      how: left",
        "fips\n      <<: *undefined",
        "fips\n---\nhow: left",
    ],
)
def test_no_default_is_added_where_a_written_value_may_be_meant(rest):
    text = f"{JOIN}{rest}\n"
    assert "missing-arg" in dict(faults(text))
    assert fixed(text) == text


def test_no_default_is_added_for_a_value_in_a_reference_or_in_args_that_a_merge_loses():
    misplaced = JOIN.replace("as: right", "as: right, kind: left") + "fips\n"
    merged = (
        JOIN.replace('- id: "@j"', '- &j\n    id: "@j"') + 'a\n      how: left\n  - {<<: *j, id: "@k", args: {on: b}}\n'
    )
    for text in (misplaced, merged):
        assert (dict(faults(text))["missing-arg"], fixed(text)) == ("args", text)


def test_what_other_blocks_and_comments_say_does_not_keep_a_default_out():
    other = "  " + block("k", "base.join", SIDES, "{on: a, how: left}")
    text = f"# Author: me\n{JOIN}state,\n        county  # see: the manual\n{other}"
    assert fixed(text) == text.replace("manual\n", "manual\n      how: inner\n")


@pytest.mark.parametrize("written", ['"0.12345678901234567890123"', '"123456789012345678901234567"', "*n"])
def test_a_conversion_that_would_lose_digits_or_an_alias_is_only_offered(written):
    text = 'x: &n "3"\n' + pipeline(block("a", "t.src_many", args=f"{{limit: {written}}}"))
    assert (len(fixes(text, "arg-type")), fixed(text)) == (1, text)


def test_a_tab_in_lines_of_text_behind_an_anchor_is_not_replaced():
    text = JOIN.replace("    name:", "\tname:") + "&a |\n        a\n        \tb\n      how: left\n"
    assert fixed(text) == text


@pytest.mark.parametrize(
    ("old", "new"),
    [("fips", "fip"), ("      how: left\n", ""), ("      how", "    how"), ("left\n", "left\n  ]"), ("@j", "@k")],
)
def test_a_harmful_fix_is_withheld_even_if_its_rule_calls_it_safe(old, new):
    text = f"{JOIN}fips\n      how: left\n".replace('"@plots", name', "@plots, name")

    def with_harmful_fix(source):
        analysis, at = analyze(source), source.rindex(old)
        harmful = Fix("", [Edit(at, at + len(old), new)], safe=True)
        analysis.diagnostics.append(ARG_TYPE.at(Span(at, at), "", lambda _: [harmful]))
        return analysis

    result = fix_all(with_harmful_fix(text), lambda source: with_harmful_fix(source.text))
    assert result == (text.replace("@plots, name", '"@plots", name'), 1)


def random_pipeline(chance):
    """Faults that fix-all mends, in many layouts."""
    texts = [
        "fips",
        "01003",
        "1.10",
        "'a'",
        "a\n        b",
        "|\n        a",
        ">+\n        a\n",
        "|-\n        1\n          ",
    ]
    numbers, truths = ["3", '"3"', "'1.50'", '"1e3"', ">-\n        7", "010"], ["true", "no", '"False"', "1"]
    types = {
        "base.join": {"on": texts, "how": ["left"]},
        "base.csv_to_parquet": {"delimiter": ['";"', "1"], "has_header": truths},
        "base.map_range": {"start": numbers, "end": numbers, "step": numbers},
        "data.read": {"uri": texts, "format": texts},
    }
    lines = ['  - {id: "@a", name: t.src_file}']
    for number in range(chance.randint(1, 3)):
        name, args = chance.choice(list(types.items()))
        pairs = [f"\n      {arg}: {chance.choice(values)}" for arg, values in args.items() if chance.random() < 0.7]
        inputs = chance.choice(['["@a"]', '"@a"', '\n      block: "@a"\n      output: |-\n        file'])
        fields = [f'id: "@b{number}"', f"name: {name}", f"inputs: {inputs}"]
        fields.append("args:" + ("".join(pairs) or chance.choice(["", " []", " {}", " # none"])))
        lines.append("  - " + "\n    ".join(chance.sample(fields, len(fields))))
    text = "blocks:\n" + "\n".join(lines) + chance.choice(["", "\n", "\n\n"])
    for _ in range(chance.randint(0, 2)):
        start, end, new = random_edit(text, chance)
        text = text[:start] + new + text[end:]
    return text.replace("\n", chance.choice(["\n", "\r\n"]))


def assert_same_meaning(old, new, key=None):
    if key in ("inputs", "blocks") and isinstance(new, list) and not isinstance(old, list):
        old = [old]
    if key == "args" and old in ("", [], "null") and isinstance(new, dict):
        old = {}
    if isinstance(old, dict):
        assert old.keys() <= new.keys()
        for name, value in new.items():
            if name in old or name == "args":
                assert_same_meaning(old.get(name, {}), value, name)
            else:
                assert (key, value) == ("args", DEFAULTS[name])
                assert not re.search(rf"\b{name}:", "\n".join(map(str, old.values())))
    elif isinstance(old, list):
        for before, after in zip(old, new, strict=True):
            assert_same_meaning(before, after)
    elif key == "has_header" and old != new:
        assert new == ("true" if old.lower() in ("true", "1", "yes", "y", "on") else "false")
    elif old != new:
        assert (key in ("start", "end", "step"), Decimal(old)) == (True, Decimal(new))


@pytest.mark.parametrize("seed", range(4))
def test_random_pipelines_keep_their_meaning(seed):
    chance, changed = random.Random(seed), 0
    for _ in range(ROUNDS * 4):
        text = random_pipeline(chance)
        result, analysis = fixed(text), analyze(text)
        assert fixed(result) == result, text
        if analysis.document.faults or analysis.document.segments[-1].extra or result == text:
            continue
        try:
            old = load(text)
        except yaml.YAMLError:
            continue
        changed += 1
        assert_same_meaning(old, load(result))
        assert wiring(result) == wiring(text), text
        # An editor offers these one by one, with no guard.
        for fix in (fix for each in analysis.diagnostics for fix in fixes_for(analysis, each) if fix.safe):
            assert_same_meaning(old, load(apply_edits(text, fix.edits)))
    assert changed > ROUNDS
