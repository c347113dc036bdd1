"""No text and no cursor makes a feature raise, or point outside the file."""

import os
import random
from contextlib import suppress

import pytest

from spade_lsp.analysis.analyzer import Analyzer, analyze_manifest
from spade_lsp.analysis.fixing import fixes_for, silencers_for
from spade_lsp.catalog.block_type import BlockType
from spade_lsp.ide import navigation
from spade_lsp.ide.completion import complete
from spade_lsp.ide.graph import outline
from spade_lsp.ide.hints import hints
from spade_lsp.ide.hover import hover
from spade_lsp.ide.refactoring import CannotRename, make_explicit, rename_at, use_short_codes
from spade_lsp.syntax.source import Source
from spade_lsp.workspace.library import Library
from tests.mutations import ANCHORED, edits_of, seed_texts
from tests.sources import EXAMPLES, catalog
from tests.tools import FIXTURES

ROUNDS = int(os.environ.get("SPADE_LSP_FUZZ_ROUNDS", "40"))


def assist(analysis, offset):
    """The number of things on offer."""
    items, _ = complete(analysis, offset, lambda folder: ["data/", "a b.csv"])
    assert all(item.start <= offset <= item.end for item in items), repr(analysis.document.source.text[:offset])
    found = hover(analysis, offset)
    assert found is None or found.span.touches(offset)
    return len(items) + bool(found)


def assert_applicable(edits, text):
    bounds = [bound for edit in sorted(edits, key=lambda edit: edit[:2]) for bound in edit[:2]]
    assert [0, *bounds, len(text)] == sorted([0, *bounds, len(text)]), (text, edits)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.parent.name)
def test_typing_an_example_one_character_at_a_time(path):
    text, analyzer, own = path.read_text(), Analyzer(), Library().catalog_for(path.parent)
    assert sum(assist(analyzer.analyze(Source(text[:end]), own), end) for end in range(len(text) + 1)) > len(text) / 2


def test_typing_anchors_and_a_manifest():
    assert sum(assist(Analyzer().analyze(Source(ANCHORED[:end]), catalog()), end) for end in range(len(ANCHORED)))
    text = (FIXTURES / "collections/geo/blocks/tiles.yaml").read_text()
    assert sum(assist(analyze_manifest(BlockType(Source(text[:end]), "workspace")), end) for end in range(len(text)))


@pytest.mark.parametrize("seed", range(4))
def test_every_feature_on_damaged_text(seed):
    chance = random.Random(seed)
    for _ in range(ROUNDS):
        analyzer = Analyzer()
        for text in edits_of(chance.choice(seed_texts()), chance, 10):
            analysis = analyzer.analyze(Source(text), catalog())
            for offset in (chance.randint(0, len(text)) for _ in range(4)):
                assist(analysis, offset)
                navigation.definition(analysis, offset)
                navigation.mentions(analysis, offset)
                with suppress(CannotRename):
                    assert_applicable(rename_at(analysis, offset, "@new"), text)
            offered = [
                fix
                for each in analysis.diagnostics
                for fix in fixes_for(analysis, each) + silencers_for(analysis, each)
            ]
            for fix in [*offered, *make_explicit(analysis, 0, len(text)), *(use_short_codes(analysis) or ())[:1]]:
                assert_applicable(fix.edits, text)
            for symbol in navigation.symbols(analysis):
                assert symbol.span.start <= symbol.head.start <= symbol.head.end <= symbol.span.end, repr(text)
            assert all(first < last for first, last in navigation.folds(analysis))
            assert all(0 <= hint.offset <= len(text) for hint in hints(analysis, 0, len(text)))
            assert len(outline(analysis)[1]) == len(analysis.blocks)
