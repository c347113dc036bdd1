import json

import pytest

from tests.sources import block, pipeline
from tests.tools import FIXTURES, spade_lsp, write_manifest

NESTED = pipeline(
    block("scenes", "geo.scenes")
    + block("model", "geo.train")
    + block("classify", "geo.classify", '["@scenes", "@model"]')
    + block("all", "geo.mosaic", '["@classify"]')
)


@pytest.fixture
def graph(tmp_path):
    def run(text, *flags):
        (tmp_path / "p.yaml").write_text(text)
        return spade_lsp("graph", "p.yaml", "--blocks", FIXTURES / "collections", *flags, cwd=tmp_path)

    return run


def test_json(graph):
    result = json.loads(graph(NESTED, "--format", "json").stdout)
    wiring = {"image": {"block": "@scenes", "output": "scene"}, "model": {"block": "@model", "output": "model"}}
    assert result["file"] == "p.yaml"
    assert result["blocks"][2] == {"id": "@classify", "name": "geo.classify", "context": ["@scenes"], "wiring": wiring}


def test_mermaid_boxes_a_context_and_dashes_a_broadcast(graph):
    text = graph(NESTED).stdout
    assert '  subgraph in_b0 ["for each item of @scenes"]\n    b2["@classify<br>geo.classify"]\n  end\n' in text
    assert '  b1 -.->|"model → model"| b2\n' in text


def test_dot(graph):
    text = graph(NESTED, "--format", "dot").stdout
    assert 'subgraph cluster_b0 { label="for each item of @scenes";' in text
    assert 'b1 -> b2 [label="model → model", style=dashed];' in text


@pytest.mark.parametrize(("form", "wanted"), [("mermaid", "a#34;#93;#60;b#62;#92;"), ("dot", 'a\\"]<b>\\\\')])
def test_a_faulty_pipeline_is_drawn_with_its_text_as_text(graph, form, wanted):
    done = graph(pipeline(block("a", "'a\"]<b>\\'")), "--format", form)
    assert (done.returncode, "unknown-block" in done.stderr, wanted in done.stdout) == (1, True, True)


def test_blocks_says_where_each_came_from(tmp_path):
    write_manifest(tmp_path / "mine", "base.join", "description: My [b]own[/b]. More.\ninputs: {}\noutputs: {}\n")
    write_manifest(tmp_path / "mine", "mine.bad", "inputs: {}\n")
    rows = {line.split()[0]: line.split()[1:] for line in spade_lsp("blocks", cwd=tmp_path).stdout.splitlines()}
    assert len(rows) == 26
    assert rows["base.join"] == ["mine", "My", "[b]own[/b]"]
    assert rows["mine.bad"] == ["mine", "broken:", "`outputs`", "is", "missing"]
    assert rows["data.read"][0] == "bundled"


def test_blocks_describes_one(tmp_path):
    assert (
        "string; inner, left, right, outer or full; default inner"
        in spade_lsp("blocks", "base.join", cwd=tmp_path).stdout
    )
    done = spade_lsp("blocks", "base.jion", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (
        1,
        "error: no block type is named `base.jion`; did you mean `base.join`?\n",
    )


def test_ports_without_descriptions_are_shown_whole(tmp_path):
    write_manifest(tmp_path / "mine", "mine.x", "inputs: {words: {type: string}}\noutputs: {result: {type: file}}\n")
    assert spade_lsp("blocks", "mine.x", cwd=tmp_path).stdout.endswith(
        "Args\n  words  string\n\nOutputs\n  result  file\n"
    )


def test_a_block_of_spades_that_is_not_bundled_names_its_collection(tmp_path):
    done = spade_lsp("blocks", "data.fia", cwd=tmp_path)
    assert (done.returncode, done.stderr.endswith("it needs Spade's `data` collection installed\n")) == (1, True)
