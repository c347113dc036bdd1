import pytest

from spade_lsp.workspace.checking import Checker
from spade_lsp.workspace.disk import read_source
from spade_lsp.workspace.library import Library
from spade_runner.errors import RunError
from spade_runner.preparation.commands import find_collection, find_command
from tests.sources import covered
from tests.tools import write_manifest

PORTS = "inputs: {}\noutputs: {}\n"


def faults_of(path):
    analysis = Checker(path).analyze(read_source(path), "manifest", Library())
    assert {each.code for each in analysis.diagnostics} <= {"invalid-manifest"}
    return [(covered(analysis, each.span), each.message) for each in analysis.diagnostics]


@pytest.mark.parametrize(
    ("name", "rest", "wanted"),
    [
        ("x.a", PORTS + "unheard_of: 1\n", []),
        ("x.a", "inputs:\noutputs:\n", []),
        ("x.a", "inputs: {}\n", [("id", "`outputs` is missing")]),
        ("x.a", PORTS + "kind: mapp\n", [("mapp", "`kind` must be `standard`, `map` or `reduce`")]),
        ("x.a", "inputs: {a: {}}\noutputs: {}\n", [("a", "`inputs.a.type` is missing")]),
        ("x.a", "inputs: []\noutputs: {}\n", [("[]", "`inputs` must be a mapping")]),
        ("a", PORTS, [("a", "the id `a` must have the form `collection.block`")]),
        ("x.a", PORTS + "kind: map\n", [("map", "a map needs an output of type `expansion`")]),
        ("x.a", PORTS + "kind: reduce\n", [("reduce", "a reduce needs an input of type `collection`")]),
        ("x.a", PORTS + "id: x.b\n", [("id", "the key `id` is repeated")]),
    ],
)
def test_faults(tmp_path, name, rest, wanted):
    assert faults_of(write_manifest(tmp_path, name, rest)) == wanted


@pytest.mark.parametrize(
    ("entry", "file"),
    [(None, "src/my_blocks/a.py"), ("my_blocks.b", "src/my_blocks/b.py"), ("src/c.py", "src/c.py"), (None, "R/a.R")],
)
def test_a_source_collection_must_hold_the_entrypoint(tmp_path, entry, file):
    (tmp_path / file).parent.mkdir(parents=True)
    if file.endswith(".py"):
        (tmp_path / "pyproject.toml").write_text('[project]\nname = "my-blocks"\n')
    path = write_manifest(tmp_path, "x.a", PORTS + (f"entrypoint: {entry}\n" if entry else ""))
    assert faults_of(path) == [(entry or "id", f"the collection has no `{file}` for this block to start")]
    (tmp_path / file).touch()
    assert faults_of(path) == []


@pytest.mark.parametrize("entry", ["a", "R/a.R"])
def test_an_r_script_among_python_blocks_is_named(tmp_path, entry):
    (tmp_path / "R").mkdir()
    (tmp_path / "R/a.R").touch()
    (tmp_path / "pyproject.toml").write_text('[project]\nname = "x"\n')
    [(_, message)] = faults_of(write_manifest(tmp_path, "x.a", f"{PORTS}entrypoint: {entry}\n"))
    assert message.startswith("R/a.R cannot start, since pyproject.toml makes")
    with pytest.raises(RunError, match="a collection of their own"):
        find_command(find_collection(tmp_path), entry)


@pytest.mark.parametrize(
    ("written", "names", "faults"),
    [
        ("[A, b_1]", ("A", "b_1"), []),
        ("", (), []),
        ("A", (), ["A"]),
        ("{A: 1}", (), ["{A: 1}"]),
        ("[A=1, B, [C], null, GDAL_*]", ("B",), ["A=1", "[C]", "null", "GDAL_*"]),
    ],
)
def test_a_fault_in_env_is_reported_and_leaves_the_manifest_usable(tmp_path, written, names, faults):
    path = write_manifest(tmp_path, "x.a", f"{PORTS}env: {written}\n")
    analysis = Checker(path).analyze(read_source(path), "manifest", Library())
    assert [(each.code, covered(analysis, each.span)) for each in analysis.diagnostics] == [
        ("invalid-env", fault) for fault in faults
    ]
    assert Library().catalog_for(tmp_path).find("x.a").manifest.env == names
