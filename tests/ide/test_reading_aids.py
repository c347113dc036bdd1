"""Hover, hints and navigation."""

import pytest

from spade_lsp.ide import navigation
from spade_lsp.ide.describing import literal, prose
from spade_lsp.ide.hints import hints
from spade_lsp.ide.hover import hover
from tests.sources import analyze, at_cursor, covered, join_of, pipeline

TEXT = pipeline("""
    - id: "@scenes"
      name: geo.scenes
    - id: "@model"
      name: geo.train
    - id: "@tiles"
      name: geo.tiles
      inputs: ["@scenes"]
      args: {zoom: 14}
    - id: "@classify"
      name: geo.classify
      inputs:
        - block: "@tiles"
          output: tile
          as: image
        - "@model"
    - {id: "@mosaic", name: geo.mosaic, inputs: ["@classify"]}
    - {id: "@all", name: geo.mosaic, inputs: ["@mosaic"]}
""")


def inside(words):
    """An offset near the end of the first such text."""
    return TEXT.index(words) + len(words) - 1


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ('id: "@classify', "Runs once per item of `@scenes`, then of `@tiles`."),
        ('id: "@classify', "- `model` ← `model` of `@model` (the only free input that fits, broadcast)"),
        ('id: "@classify', "Used by `@mosaic`."),
        ('id: "@mosaic', "Runs once per item of `@scenes`. It gathers the items of `@tiles`."),
        ('block: "@tiles', "`tile` of `@tiles` goes to `image`: named by `as`."),
        ('- "@model', "It is broadcast: every item of `@tiles` gets the same one."),
        ("geo.tiles", "Cuts a scene into tiles."),
        ("geo.tiles", "- `zoom` (number, default 14): The zoom level."),
        ("output: tile", "`tile`: expansion, GeoTIFF"),
        ("as: image", "Takes `tile` of `@tiles`."),
        ("zoom", "The zoom level."),
        ("inputs", "The blocks whose outputs this one takes"),
    ],
)
def test_hover(words, said):
    assert said in hover(analyze(TEXT), inside(words)).markdown


def test_users_text_stays_text_in_markdown():
    assert prose("![x](http://a) <img> `<b>` # c") == r"!\[x\](http\://a) \<img\> `<b>` \# c"
    assert literal("a` [b](c)\n") == "`` a` [b](c)\\n ``"


def test_hints():
    found = [
        (TEXT[: hint.offset].split()[-1], hint.label) for hint in hints(analyze(TEXT), 0, inside('id: "@all') - 10)
    ]
    assert found == [
        ('"@tiles"', "per item of @scenes"),
        ('["@scenes"', "→ scene"),
        ('"@classify"', "per item of @scenes / @tiles"),
        ('"@model"', "→ model, broadcast"),
        ('"@mosaic"', "gathers @tiles, per item of @scenes"),
        ('["@classify"', "→ tiles"),
    ]


@pytest.mark.parametrize(
    ("words", "file", "line"),
    [
        ('block: "@tiles', None, '- id: "@tiles"'),
        ("geo.tiles", "tiles.yaml", "id: geo.tiles"),
        ("output: tile", "tiles.yaml", "tile: {type: expansion"),
        ("as: image", "classify.yaml", "image: {type: file"),
        ("zoom", "tiles.yaml", "zoom: {type: number"),
    ],
)
def test_definitions(words, file, line):
    source, span = navigation.definition(analyze(TEXT), inside(words))
    assert (source.path and source.path.rpartition("/")[2]) == file
    assert source.line_text(span.start).strip().startswith(line)


def test_mentions_symbols_and_folds():
    analysis = analyze(TEXT)
    found = navigation.mentions(analysis, inside('- "@model'))
    assert [(covered(analysis, span), is_definition) for span, is_definition in found] == [
        ('"@model"', True),
        ('"@model"', False),
    ]
    assert [symbol[:3] for symbol in navigation.symbols(analysis)][:2] == [
        ("@scenes", "geo.scenes", "map"),
        ("@model", "geo.train", "standard"),
    ]
    assert navigation.folds(analysis) == [(2, 19), (3, 4), (5, 6), (7, 10), (11, 17), (13, 17), (14, 16)]


def test_hover_says_that_a_reference_wires_nothing_only_when_that_is_certain():
    def says_so(inputs):
        return "wires nothing" in hover(*at_cursor(join_of(inputs))).markdown

    assert not says_so('- "@pl$0ots"\n- "@counties"')
    assert says_so(
        '- {block: "@plots", output: file, as: left}\n- {block: "@plots", output: file, as: right}\n- "@cou$0nties"'
    )
