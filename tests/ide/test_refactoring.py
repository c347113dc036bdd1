import pytest

from spade_lsp.analysis.lockfile import Lockfile, move_binding
from spade_lsp.ide.refactoring import CannotRename, make_explicit, rename_at, renamed_code, use_short_codes
from spade_lsp.syntax.source import Source, apply_edits
from tests.sources import analyze, at_cursor, block, conformance_cases, pipeline, wiring

TEXT = pipeline("""
    - id: "@ti$0les"
      name: geo.image
      args: {note: "@tiles"}
    - id: "@a"
      name: geo.smooth
      inputs:
        - '@tiles'  # outer map: @tiles
    - {id: "@b", name: geo.smooth, inputs: [{block: "@tiles", output: image}]}
""")
FIRST, SECOND = "0198c5a0-1111-7222-8333-000000000001", "0198c5a0-1111-7222-8333-000000000002"


def renamed(text, name):
    return apply_edits(text.replace("$0", ""), rename_at(*at_cursor(text), name))


@pytest.mark.parametrize("name", ["@cut", "cut", '"@cut"'])
def test_rename_changes_ids_and_no_other_byte(name):
    wanted = TEXT.replace("@ti$0les", "@cut").replace("'@tiles'", "'@cut'").replace('block: "@tiles"', 'block: "@cut"')
    assert renamed(TEXT, name) == wanted


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        (TEXT, "@a", "The block on line 7 already has the id `@a`"),
        (TEXT, "@my-step", "`@my-step` is not an id"),
        (TEXT + '  - name: : x\n    inputs: ["@tiles"]\n', "@cut", "A YAML error hides some uses"),
        (TEXT + "  " + block("c", "geo.smooth", '["@cut"]'), "@cut", "Line 12 already uses `@cut`"),
        (TEXT + '  - name: : x\n    inputs: ["@cut"]\n', "@cut", "A YAML error hides a use of `@cut`"),
        (
            "params: {a$0: 1}\n" + pipeline(block("c", "geo.image", args='{x: "${params.b}"}')),
            "b",
            "Line 5 already uses `b`",
        ),
        (pipeline("- name: geo.im$0age"), "@cut", "Only the id"),
    ],
)
def test_rename_refuses_with_a_reason(text, name, reason):
    with pytest.raises(CannotRename, match=reason):
        renamed(text, name)


def test_renaming_the_second_of_two_equal_ids_leaves_the_first():
    twins = block("a", "geo.image") + block("a$0", "geo.image") + block("s", "geo.smooth", '["@a"]')
    assert renamed(pipeline(twins), "@b") == pipeline(twins.replace("a$0", "b"))
    assert renamed_code(*at_cursor(pipeline(twins)), "@b") is None


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("\n  '@a': A  # kept\n  '@z': Z\n", "\n  '@b': A  # kept\n  '@z': Z\n"),
        ('\r\n  "@a": A\r\n  "@b": B\r\n', '\r\n  "@b": A\r\n'),
        ('\n  "@b": B\n  "@a": A', '\n  "@b": A'),
        (' {"@b": B, "@a": A}', ' {"@b": A}'),
        (' {"@a": A, "@b": B}', ' {"@b": A}'),
        (' {"@b": B}', ' {"@b": B}'),
        (' {"@a": A', ' {"@a": A'),
    ],
)
def test_a_binding_moves_and_replaces_one_that_is_left_over(before, after):
    text = f"bindings:{before}"
    assert apply_edits(text, move_binding(Source(text), "@a", "@b")) == f"bindings:{after}"


def test_making_references_explicit_never_changes_a_wiring():
    changed = 0
    for text in (case["source"] for case in conformance_cases() if case["spade"] == "accepts"):
        for fix in make_explicit(analyze(text), 0, len(text)):
            changed += 1
            assert wiring(apply_edits(text, fix.edits)) == wiring(text), text
    assert changed > 100


def test_uuids_become_short_codes_that_the_lockfile_does_not_have_for_another():
    export = "- {{id: {0}, name: geo.image}}\n- {{id: {1}, name: geo.smooth, inputs: [{2}]}}\n"
    text = pipeline(export.format(FIRST, SECOND, FIRST.upper()))
    fix, bindings = use_short_codes(analyze(text, lockfile=Lockfile(bindings={"@image": "f" * 32})))
    assert bindings == {"@image_2": FIRST, "@smooth": SECOND}
    assert apply_edits(text, fix.edits) == pipeline(export.format('"@image_2"', '"@smooth"', '"@image_2"'))
