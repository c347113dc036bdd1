"""Slips that people make in their first pipelines, and the look-alikes that they mean."""

import json

import pytest
import yaml

from spade_lsp.analysis.analyzer import Analyzer
from spade_lsp.analysis.rewriting import starting_value
from spade_lsp.syntax.source import Source
from spade_lsp.workspace.library import Library
from tests.sources import (
    TWO_TABLES,
    block,
    catalog,
    check_fix,
    faults,
    fixed,
    fixes,
    join_of,
    message,
    pipeline,
    wiring,
)
from tests.tools import spade_lsp, write_manifest

JOINED = {"@join": {"left": "@plots.file", "right": "@counties.file"}}


def with_args(name, *lines):
    inputs = "[]" if name == "data.read" else '["@plots"]'
    args = "".join(f"    {line}\n" for line in lines)
    return pipeline(f'{TWO_TABLES}- id: "@b"\n  name: {name}\n  inputs: {inputs}\n  args:\n{args}')


def last_args(text):
    return yaml.load(text, yaml.CBaseLoader)["blocks"][-1]["args"]


def first_fix(text, code="yaml-syntax"):
    return next(iter(fixes(text, code).values()))


def test_several_misspelt_args_are_respelt_at_once():
    wrong = with_args("base.csv_to_parquet", "delimeter: ;", "has_heder: false")
    right = with_args("base.csv_to_parquet", "delimiter: ;", "has_header: false")
    check_fix("missing-arg", wrong, right)
    assert (right in fixes(wrong, "unknown-arg").values(), fixed(wrong)) == (True, wrong)


def test_respelling_adds_what_is_still_missing():
    wrong = with_args("base.csv_to_parquet", "delimeter: ;")
    check_fix("missing-arg", wrong, with_args("base.csv_to_parquet", "delimiter: ;", "has_header: true"))


def test_two_typos_never_become_one_arg():
    wrong = with_args("base.pivot", "direction: wider", "id_columns: a", "nam_from: b", "name_from: c", "fill: '0'")
    assert list(last_args(first_fix(wrong, "missing-arg")).items())[2:4] == [("values_from", "b"), ("names_from", "c")]


def test_an_arg_that_the_line_above_swallowed_is_named_and_released():
    wrong = with_args("base.select_columns", "columns: a,", "  b", "  mode:drop")
    assert "is read as part of `columns`" in message(wrong, "missing-arg")
    check_fix("missing-arg", wrong, with_args("base.select_columns", "columns: a,", "  b", "mode: drop"))


@pytest.mark.parametrize(
    "form",
    [
        '- "{}"\n  as: {}\n',
        '- "{}"\nas: {}\n',
        '- "{}"  # note\n     as: "{}"  # more\n',
        "- '{}' as: {}\n",
        "- {}\n  as: {}\n",
        '- "{}"\n  output: file\n  as: {}\n',
        '- "{}"\n  as: {}\n  output: file\n',
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_as_under_a_bare_id_is_one_fault_with_one_fix(form, newline):
    text = join_of(form.format("@plots", "left") + form.format("@counties", "right")).replace("\n", newline)
    assert [code for code, _ in faults(text)] == ["yaml-syntax"]
    assert "cannot follow a bare id" in message(text, "yaml-syntax")
    result = first_fix(text)
    assert (faults(result), wiring(result), result.count("#")) == ([], JOINED, text.count("#"))
    assert (fixed(text), result.count("\n")) == (text, result.count(newline))


@pytest.mark.parametrize(
    ("code", "inputs"),
    [
        ("yaml-syntax", '["@plots" as: left, "@counties"]'),
        ("invalid-structure", '["@plots", as: left, "@counties"]'),
        ("invalid-structure", '["@counties", "@plots", {as: left}]'),
        ("invalid-structure", '- "@plots"\n- as: left\n- "@counties"'),
    ],
)
def test_as_beside_a_bare_id(code, inputs):
    result = first_fix(join_of(inputs), code)
    assert (faults(result), wiring(result)) == ([], JOINED)


def test_no_output_is_guessed_for_a_bare_id():
    text = pipeline(block("a", "geo.bands") + '- id: "@s"\n  name: geo.smooth\n  inputs:\n  - "@a"\n    as: image\n')
    assert list(fixes(first_fix(text), "unknown-output")) == ["Take the output `red`", "Take the output `nir`"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("'state = 'ME''", "state = 'ME'"),
        ("'state = 'ME'", "state = 'ME'"),
        ("'state = 'ME' AND age > 3'", "state = 'ME' AND age > 3"),
        ("'state IN ('ME', 'NH', 'VT')'", "state IN ('ME', 'NH', 'VT')"),
        ("'a = 'x, y' OR b = 'no #1''", "a = 'x, y' OR b = 'no #1'"),
        ("'a = 'x' AND b != '''", "a = 'x' AND b != ''"),
        ("''ME' = state'", "'ME' = state"),
        ("'O'Brien'", "O'Brien"),
        ("""'"tree age" > 3 AND s ~ '\\d''""", """"tree age" > 3 AND s ~ '\\d'"""),
        ('"state = "ME""', 'state = "ME"'),
        ('"[{"column": "a", "as": "b"}]"', '[{"column": "a", "as": "b"}]'),
        ("""'[{"expr": "s = 'ME'"}]'""", """[{"expr": "s = 'ME'"}]"""),
    ],
)
@pytest.mark.parametrize("layout", ["expression: {}", "expression: {}  # it's so, 'really'", "{{expression: {}}}"])
def test_quotes_inside_quotes(written, meant, layout):
    text = with_args("base.filter_rows", layout.format(written))
    assert (faults(text), fixed(text)) == ([("yaml-syntax", written[0])], text)
    assert {last_args(each)["expression"] for each in fixes(text, "yaml-syntax").values()} == {meant}


@pytest.mark.parametrize("written", ['"tree age" > 3', '"tree age" > "plot age"', "'ME' = state"])
def test_text_that_only_starts_with_a_quote_is_quoted_whole(written):
    assert last_args(first_fix(with_args("base.filter_rows", f"expression: {written}"))) == {"expression": written}


def test_requoting_leaves_the_next_value_on_the_line_alone():
    text = with_args("data.read", "{uri: 'a 'b'', format: 'c 'd''}")
    assert last_args(first_fix(first_fix(text))) == {"uri": "a 'b'", "format": "c 'd'"}


@pytest.mark.parametrize("line", ['{uri: "a" format: "b"}', 'uri: "a" format: b', 'uri: ["a" "b"]', 'uri: "a'])
def test_a_missing_comma_or_line_break_is_not_taken_for_an_inner_quote(line):
    assert fixes(with_args("data.read", line), "yaml-syntax") == {}


@pytest.mark.parametrize(
    ("code", "path"),
    [
        ("windows-path", r"C:\temp\new.csv"),
        ("windows-path", r"raw\trees.csv"),
        ("windows-path", r"\\nas\forest\ann's.csv"),
        ("yaml-syntax", r"C:\Users\me\plots.csv"),
        ("yaml-syntax", r"C:\temp\data.csv"),
        ("yaml-syntax", "C:\\temp\\"),
    ],
)
@pytest.mark.parametrize("other", ["CSV", '"CSV"'])
def test_a_windows_path_in_double_quotes(code, path, other):
    text = with_args("data.read", f'uri: "{path}"', f"format: {other}")
    assert ([each for each, _ in faults(text)], fixed(text)) == ([code], text)
    results = [last_args(each)["uri"] for each in fixes(text, code).values()]
    assert results == [path, path.replace("\\", "/")][: 1 + (code == "windows-path")]


@pytest.mark.parametrize("path", [r"C:\temp", r"d:\new folder\a.tif", r"..\raw\a.csv", r"data\trees.csv"])
def test_what_looks_like_a_windows_path_in_any_arg_or_parameter(path):
    for text in (with_args("geo.inspect", f'note: "{path}"'), f'params: {{a: "{path}"}}\n' + pipeline(TWO_TABLES)):
        assert faults(text) == [("windows-path", f'"{path}"')]


@pytest.mark.parametrize(
    "text",
    [r"\t", r"a\tb", r"one\ntwo", r"Q:\nWhat", r"x:\ty", r"a.csv\nb.csv", r"Done.\nSee a.txt", r"C:\\temp\\a.csv"],
)
def test_an_escape_that_is_meant(text):
    assert faults(with_args("geo.inspect", f'note: "{text}"')) == []


@pytest.mark.parametrize("uri", [r'"C:\\temp\\new.csv"', r"'C:\temp\new.csv'", r"C:\temp\new.csv", r'"/a\u00a0b.csv"'])
def test_a_path_that_is_written_well(uri):
    assert faults(with_args("data.read", f"uri: {uri}", "format: CSV")) == []


def test_a_mangled_path_is_not_also_reported_as_missing(tmp_path):
    (tmp_path / "p.yaml").write_text(pipeline(block("a", "data.read", args=r'{uri: "raw\trees.csv", format: CSV}')))
    found = json.loads(spade_lsp("check", "p.yaml", "--format", "json", cwd=tmp_path).stdout)
    assert [each["code"] for each in found] == ["windows-path"]


@pytest.mark.parametrize(
    ("name", "port", "wanted"),
    [
        ("place", "description: The name of a town.", ["warning"]),
        ("place", "description: A non-empty name.", ["warning"]),
        ("label", "syntax: column", ["warning"]),
        ("place", "", ["hint"]),
        ("place", "description: A town. Leave it blank for all.", []),
        ("place", "description: Optional town., syntax: column", []),
        ("place", "description: A town., default: Bangor", []),
        ("place", "description: A town., optional: true", []),
        ("name_prefix", "description: What goes before each name.", []),
        ("state", "description: A state.", []),
    ],
)
def test_a_blank_arg_is_reported_unless_its_manifest_allows_it(tmp_path, name, port, wanted):
    area = "area: {type: string, optional: true, description: Mutually exclusive with `state`.}"
    write_manifest(tmp_path / "x", "x.a", f"inputs:\n  {name}: {{type: string, {port}}}\n  {area}\noutputs: {{}}\n")
    for value, severities in (('""', wanted), ('" "', [])):
        text = pipeline(block("a", "x.a", args=f"{{{name}: {value}}}"))
        found = Analyzer().analyze(Source(text), Library([tmp_path]).catalog_for(None)).diagnostics
        assert [(each.code, each.severity) for each in found] == [("blank-arg", each) for each in severities]


def test_each_bundled_block_reports_the_blanks_that_completion_leaves(tmp_path):
    entries = []
    for name, each in catalog().visible.items():
        ports = {arg: port for arg, port in each.manifest.parameters.items() if not port.optional}
        if each.provenance == "bundled" and any(p.type == "string" and p.default is None for p in ports.values()):
            args = json.dumps({arg: starting_value(port) for arg, port in ports.items()})
            entries.append(block(f"b{len(entries)}", name, '["@"]', args))
    (tmp_path / "p.yaml").write_text(pipeline("".join(entries)))
    found = json.loads(spade_lsp("check", "p.yaml", "--format", "json", cwd=tmp_path).stdout)
    lines = {each["line"] for each in found if each["code"] == "invalid-arg" and "blank" in each["message"]}
    assert (len(lines), len(entries) > 10) == (len(entries), True)


def test_a_blank_reference_says_so_and_offers_the_block_above():
    right = pipeline(block("image", "geo.image") + block("s", "geo.smooth", '[{block: "@image", output: "image"}]'))
    no_id, no_output = right.replace('block: "@image"', 'block: "@"'), right.replace('"image"}', '""}')
    assert message(no_id, "invalid-id").startswith("this id is still blank")
    assert message(no_output, "unknown-output").startswith("`output` must say what to take")
    check_fix("invalid-id", no_id, right)
    check_fix("unknown-output", no_output, right)


def test_ids_that_differ_only_in_case():
    text = pipeline(block("raw", "geo.image") + block("Raw", "geo.image") + block("RAW_2", "geo.smooth", '["@Raw"]'))
    assert (faults(text), fixed(text)) == ([("lookalike-id", '"@Raw"')], text)
    check_fix("lookalike-id", text, text.replace("@Raw", "@raw_3"))
