"""Directives and escapes. Each verdict is the one that Go's yaml.v3 3.0.1 gives."""

import string

import pytest

from spade_lsp.analysis.analyzer import analyze_manifest
from spade_lsp.analysis.lockfile import move_binding, read_lockfile
from spade_lsp.catalog.block_type import BlockType
from spade_lsp.ide.completion import complete
from spade_lsp.ide.completion.arg_cursor import find_arg_cursor
from spade_lsp.ide.refactoring import rename_at
from spade_lsp.syntax.document import parse
from spade_lsp.syntax.nodes import fields_of
from spade_lsp.syntax.scalar_text import ScalarText
from spade_lsp.syntax.source import Edit, Source, apply_edits
from tests.sources import analyze, at_cursor, block, check_fix, faults, fixed, message, pipeline

SOUND = pipeline(block("a", "geo.image"))
UUID = "0198c5a0-1111-7222-8333-000000000001"


def values(text):
    """None if it is refused."""
    document = parse(Source(text))
    return None if document.faults else {key: pair.value.text for key, pair in fields_of(document.root).items()}


def stat(uri):
    return pipeline(block("a", "data.stat", args=f"{{uri: {uri}}}"))


@pytest.mark.parametrize(
    "opening",
    ["%YAML 1.1", "%YAML\t01.01 # why", "# first\n\n%YAML 1.1\n# last", "%TAG !e! tag:example.org,2000:\n%YAML 1.1"],
)
def test_directives_that_spade_takes(opening):
    assert faults(f"{opening}\n---\n{SOUND}") == []


@pytest.mark.parametrize("version", ["1.2", "1.0", "1.3", "2.0", "1.10", "001.1", "1", "1.1.1", "x"])
def test_another_version_is_one_error_with_a_safe_fix_and_the_rest_is_checked(version):
    text = f"%YAML {version}\n---\n{SOUND}"
    assert faults(text.replace("image", "imgae")) == [
        ("yaml-syntax", f"%YAML {version}"),
        ("unknown-block", "geo.imgae"),
    ]
    assert fixed(text) == f"---\n{SOUND}"


@pytest.mark.parametrize(
    ("before", "underlined", "after"),
    [
        ("\ufeff%YAML 1.2\r\n---\r\n", "%YAML 1.2", "\ufeff---\r\n"),
        ("%YAML 1.2 # why\n---\n", "%YAML 1.2", "# why\n---\n"),
        ("%YAML 1.2\n", "%YAML 1.2", ""),
        ("%TAG ! a\n%YAML 1.2\n---\n", "%YAML 1.2", "%TAG ! a\n---\n"),
        ("%YAML 1.1\n%YAML  1.1\n---\n", "%YAML  1.1", "%YAML 1.1\n---\n"),
        ("%FOO bar\n---\n", "%FOO bar", "---\n"),
        ("%YAML 1.1 # why\n", "%YAML 1.1", "%YAML 1.1 # why\n---\n"),
    ],
)
def test_a_faulty_directive_is_underlined_and_fixed(before, underlined, after):
    assert faults(before + SOUND) == [("yaml-syntax", underlined)]
    check_fix("yaml-syntax", before + SOUND, after + SOUND)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"%TAG !e tag:a\n---\n{SOUND}", "takes a handle and a prefix"),
        (f"%TAG !e! a\n%TAG !e! b\n---\n{SOUND}", "repeated"),
        (f"%TAG !e! a%c0%80\n---\n{SOUND}", "not UTF-8"),
        (SOUND.replace("blocks", "%YAML 1.1\nblocks"), "not at the top"),
        (stat(r'"\ud800"'), "is no character"),
        (stat(r'"\U00110000"'), "is no character"),
    ],
)
def test_a_fault_without_a_fix_is_explained(text, words):
    assert words in message(text, "yaml-syntax")


def test_the_directives_of_a_second_document_are_not_read():
    assert faults(f"{SOUND}%YAML 1.3\n---\na: b\n") == [("extra-document", "---")]


def test_the_escapes_of_one_character():
    accepted = {each for each in string.printable if values(f'key: "a\\{each}z"')}
    assert accepted == set("0abtnvfre \t\n\r\"'\\N_LP")


def test_a_backslash_before_an_apostrophe_is_an_escape_only_in_double_quotes():
    text = r"""{a: "\'\\\'\\'", b: 'x\', c: x\'y, "\'": "\'"}"""
    assert values(text) == {"a": r"'\'\'", "b": "x\\", "c": r"x\'y", "'": "'"}


def test_a_backslash_before_a_slash_is_refused_only_as_an_escape():
    assert values(r"""{a: "\\/", b: '\/', c: \/} # "\/" """) == dict.fromkeys("abc", r"\/")


@pytest.mark.parametrize(
    ("before", "underlined", "after"),
    [
        (r'"s3:\/\/b\\/k"', r"\/", r'"s3://b\\/k"'),
        (r'"/it\'s\/"', r"\/", r'"/it\'s/"'),
        (r'"/\ud83c\udf32\uD83C\uDF32"', r"\ud83c\udf32\uD83C\uDF32", '"/🌲🌲"'),
    ],
)
def test_an_escape_from_json_is_one_error_with_a_safe_fix(before, underlined, after):
    assert faults(stat(before)) == [("yaml-syntax", underlined)]
    assert fixed(stat(before)) == stat(after)


def test_single_quotes_keep_an_escaped_apostrophe_as_it_was_meant():
    assert faults(stat(r'"/it\'s\d"')) == [("yaml-syntax", r"\d")]
    check_fix("yaml-syntax", stat(r'"/it\'s\d"'), stat(r"'/it''s\d'"))


def test_text_after_an_escaped_apostrophe_is_found_and_replaced():
    source = Source(r'key: "a = \'x\' OR NAME"')
    scalar = ScalarText(fields_of(parse(source).root)["key"].value, source)
    assert apply_edits(source.text, scalar.edits([Edit(5, 6, "y"), Edit(11, 15, "b")])) == r'key: "a = \'y\' OR b"'


def test_completion_and_rename_work_beside_an_escaped_apostrophe():
    text = pipeline(
        block("a", "geo.image") + block("f", "base.filter_rows", '["@a"]', r"""{expression: "s = \'x\' OR n"}""")
    )
    assert find_arg_cursor(*at_cursor(text.replace("OR n", "OR n$0"))).text.startswith("s = 'x' OR n")
    offered, _ = complete(*at_cursor(text.replace("base.filter_rows", "base.filter$0")), lambda _: [])
    assert "base.filter_rows" in [item.label for item in offered]
    assert apply_edits(text, rename_at(analyze(text), text.index("@a"), "b")) == text.replace("@a", "@b")


def test_a_lockfile_is_read_by_the_same_rules():
    text = f'pipeline: "it\\\'s"\nbindings:\n  "@a": {UUID}\n'
    assert list(read_lockfile(Source(text)).bindings) == ["@a"]
    assert apply_edits(text, move_binding(Source(text), "@a", "@b")) == text.replace("@a", "@b")
    assert len(read_lockfile(Source("%YAML 1.2\n---\n" + text.replace("'", "/"))).problems) == 2


@pytest.mark.parametrize(("escape", "codes"), [(r"\'", []), (r"\/", ["invalid-manifest"])])
def test_a_manifest_is_read_by_the_same_rules(escape, codes):
    text = f'id: t.a\nversion: 1.0.0\ndescription: "a{escape}b"\ninputs: {{}}\noutputs:\n  file: {{type: file}}\n'
    assert [each.code for each in analyze_manifest(BlockType(Source(text), "workspace")).diagnostics] == codes


@pytest.mark.parametrize(
    ("value", "read"), [("🌲\t/", "🌲\t/"), ("\U000e0001\x7f\x85", "\U000e0001\x7f\x85"), ("a\udce9", "a\ufffd")]
)
def test_we_write_no_escape_that_spade_refuses(value, read):
    source = Source('key: "x"')
    scalar = ScalarText(fields_of(parse(source).root)["key"].value, source)
    assert values(f"key: {analyze(SOUND).editor.render(value)}") == {"key": read}
    assert values(apply_edits(source.text, scalar.edits([Edit(0, 1, value)]))) == {"key": read}
