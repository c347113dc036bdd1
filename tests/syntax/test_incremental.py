"""Reading a file entry by entry, and keeping entries between edits, must give what a fresh whole parse does."""

import os
import random

import pytest

from spade_lsp.analysis.analyzer import Analyzer
from spade_lsp.syntax.document import Parser, parse
from spade_lsp.syntax.nodes import AliasNode, ScalarNode, walk
from spade_lsp.syntax.source import Source
from tests.mutations import edits_of, seed_texts
from tests.sources import catalog

ROUNDS = int(os.environ.get("SPADE_LSP_FUZZ_ROUNDS", "40"))


def shape(document):
    def details(node):
        if isinstance(node, AliasNode):
            return node.target and node.target.start
        return (node.text, node.style) if isinstance(node, ScalarNode) else None

    nodes = [(type(node), node.start, node.end, details(node)) for node in walk(document.root)] if document.root else []
    return nodes, sorted((fault.span.start, fault.message) for fault in document.faults)


def findings(analysis):
    diagnostics = [(each.code, each.span.start, each.span.end, each.message) for each in analysis.diagnostics]
    wires = [
        [(wire.input, wire.output, wire.reference.key) for wire in block.wiring.wires.values()]
        for block in analysis.blocks
    ]
    contexts = [block.context and [map_block.key for map_block in block.context] for block in analysis.blocks]
    return diagnostics, wires, contexts


@pytest.mark.parametrize("seed", range(4))
def test_entry_by_entry_agrees_with_a_whole_parse(seed):
    chance, sound = random.Random(seed), 0
    for _ in range(ROUNDS):
        parser = Parser("blocks")
        for text in edits_of(chance.choice(seed_texts()), chance, 25):
            split, whole = parser.parse(Source(text)), parse(Source(text))
            assert bool(split.faults) == bool(whole.faults), repr(text)
            if not whole.faults:
                sound += 1
                assert shape(split) == shape(whole), repr(text)
    assert sound > ROUNDS


@pytest.mark.parametrize("seed", range(4))
def test_a_kept_analysis_agrees_with_a_fresh_one(seed):
    chance = random.Random(seed)
    for _ in range(ROUNDS):
        analyzer = Analyzer()
        for text in edits_of(chance.choice(seed_texts()), chance, 25):
            kept = findings(analyzer.analyze(Source(text), catalog()))
            assert kept == findings(Analyzer().analyze(Source(text), catalog())), repr(text)
            assert all(0 <= start <= end <= len(text) for _, start, end, _ in kept[0]), repr(text)
