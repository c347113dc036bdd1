"""What follows from the syntax that a manifest declares for an arg."""

import pytest

from spade_lsp.analysis.analyzer import Analyzer
from spade_lsp.ide.completion import complete
from spade_lsp.syntax.source import Source
from spade_lsp.workspace.checking import Checker
from spade_lsp.workspace.disk import read_source
from spade_lsp.workspace.library import Library
from tests.sources import block, covered, fixes, pipeline
from tests.tools import write_manifest


@pytest.fixture
def analyze(tmp_path):
    return lambda text: Analyzer().analyze(Source(text), Library().catalog_for(tmp_path))


def declare(collection, name, **args):
    inputs = ", ".join(f"{arg}: {{type: string, {rest}}}" for arg, rest in args.items())
    return write_manifest(
        collection, name, f"inputs: {{item: {{type: file, optional: true}}, {inputs}}}\noutputs: {{}}\n"
    )


def marked(analysis):
    return [(each.code, covered(analysis, each.span)) for each in analysis.diagnostics]


def completed(analyze, text):
    items, _ = complete(analyze(text.replace("$0", "")), text.index("$0"), lambda _: ["a.csv", "old/"])
    return [item.label for item in items]


@pytest.mark.parametrize("syntax", ["read-file", "read-folder", "write-file", "write-folder"])
def test_a_path_is_known_by_its_declaration_and_not_by_its_name(analyze, tmp_path, syntax):
    declare(tmp_path / "x", "x.a", dem=f"syntax: {syntax}", uri="")
    assert marked(analyze(pipeline(block("a", "x.a", args="{dem: d.tif, uri: u.tif}")))) == [("not-portable", "d.tif")]
    offered = ["a.csv", "old/"] if syntax == "read-file" else ["old/"]
    assert completed(analyze, pipeline(block("a", "x.a", args="{dem: $0, uri: u}"))) == offered
    assert completed(analyze, pipeline(block("a", "x.a", args="{dem: d, uri: $0}"))) == []


@pytest.mark.parametrize(
    ("uri", "is_portable"),
    [
        *((uri, True) for uri in ("/a", "s3://b/a", "file:///a", "file://host/a", "C:/a", r"\\host\a", "${x}/a", "")),
        *((uri, False) for uri in ("a", "./a", "~/a", "12:30.csv", "a/${x}")),
    ],
)
def test_which_paths_are_relative(analyze, uri, is_portable):
    analysis = analyze(pipeline(block("a", "data.stat", args=f"{{uri: '{uri}'}}")))
    assert marked(analysis) == ([] if is_portable else [("not-portable", f"'{uri}'")])


@pytest.mark.parametrize(
    ("syntax", "is_reported"), [("write-file", True), ("write-folder", False), ("read-file", False)]
)
def test_one_file_for_every_item_of_a_map(analyze, tmp_path, syntax, is_reported):
    declare(tmp_path / "x", "x.a", to=f"syntax: {syntax}")
    text = pipeline(block("m", "base.map_list", args="{values: '[1]'}") + block("a", "x.a", '["@m"]', "{to: /out}"))
    assert (("same-destination", "/out") in marked(analyze(text))) == is_reported


def test_spades_own_manifests_get_our_declarations(analyze, tmp_path, monkeypatch):
    monkeypatch.setenv("SPADE_DIR", str(tmp_path / ".spade"))
    declare(tmp_path / ".spade/blocks/data/1.0.0", "data.read", uri="", extra="")
    declare(tmp_path / ".spade/blocks/base/1.0.0", "base.mutate", expressions="")
    declare(tmp_path / ".spade/blocks/base/1.0.0", "base.join", on="syntax: column")
    text = pipeline(block("a", "data.read", args="{uri: a$0, extra: b}"))
    analysis = analyze(text.replace("$0", ""))
    assert (analysis.blocks[0].type.provenance, marked(analysis)) == ("installed", [("not-portable", "a")])
    assert completed(analyze, text) == ["a.csv", "old/"]
    assert analysis.catalog.find("base.mutate").manifest.inputs["expressions"].fields["expr"].syntax == "sql"
    assert analysis.catalog.find("base.join").manifest.inputs["on"].syntax == "column"


@pytest.mark.parametrize(
    ("port", "at_fault", "advice"),
    [
        ("{type: string, syntax: SQL}", "SQL", "did you mean `sql`?"),
        ("{type: string, syntax: [regex]}", "[regex]", "it can be `read-file`, "),
        ("{type: number, syntax: sql}", "syntax", "`a` is a number"),
        ("{type: string, syntax: json-records, fields: [a]}", "fields", "must map each key"),
        ("{type: string, syntax: json-records, fields: {a: {syntax: read-file}}}", "fields", "must map each key"),
    ],
)
def test_a_faulty_declaration_is_a_warning_and_the_block_still_works(analyze, tmp_path, port, at_fault, advice):
    path = write_manifest(tmp_path / "x", "x.a", f"inputs: {{a: {port}}}\noutputs: {{}}\n")
    analysis = Checker(path).analyze(read_source(path), "manifest", Library())
    assert marked(analysis) == [("unknown-syntax", at_fault)]
    assert advice in analysis.diagnostics[0].message
    assert not analyze(pipeline(block("a", "x.a", args="{a: 1}"))).has_errors


@pytest.mark.parametrize(
    ("name", "args", "titles"),
    [
        ("base.select_columns", "{columns: [a, b], mode: keep}", ["Join it with commas"]),
        ("base.select_columns", '{columns: ["a, cm", b], mode: keep}', []),
        ("base.map_list", "{values: [a, b]}", ["Write it as JSON text"]),
        ("data.read", "{uri: /a, format: [a, b]}", ["Write it as JSON text", "Join it with commas"]),
    ],
)
def test_a_list_becomes_text_in_the_declared_syntax(name, args, titles):
    assert list(fixes(pipeline(block("a", name, args=args)), "arg-type")) == titles
