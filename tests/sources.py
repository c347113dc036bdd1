"""Tiny sources, and the helpers that tests run them through. `$0` is the cursor."""

import json
from functools import cache
from textwrap import dedent, indent

from spade_lsp.analysis.analyzer import Analyzer
from spade_lsp.analysis.fixing import fix_all, fixes_for
from spade_lsp.syntax.source import Source, apply_edits
from spade_lsp.workspace.library import Library
from tests.tools import FIXTURES

COLLECTIONS = [FIXTURES / "collections", FIXTURES / "conformance" / "t"]
HEADER = 'name: test\nversion: "1.0"\nblocks:\n'
EXAMPLES = sorted((FIXTURES / "examples").glob("*/pipeline.spade.yaml"))


@cache
def catalog():
    return Library(COLLECTIONS).catalog_for(None)


@cache
def conformance_cases():
    files = sorted((FIXTURES / "conformance").glob("*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def pipeline(blocks):
    """A whole file, from the entries of `blocks`."""
    return HEADER + indent(dedent(blocks).lstrip("\n").rstrip(" "), "  ")


def analyze(text, **options):
    return Analyzer().analyze(Source(text), catalog(), **options)


def at_cursor(text):
    return analyze(text.replace("$0", "")), text.index("$0")


def covered(analysis, span):
    return analysis.document.source.text[span.start : span.end]


def faults(text, **options):
    """Each error and warning, as its code and the text that it underlines."""
    analysis = analyze(text, **options)
    return [(each.code, covered(analysis, each.span)) for each in analysis.diagnostics if each.severity != "hint"]


def message(text, code):
    return next(each.message for each in analyze(text).diagnostics if each.code == code)


def fixes(text, code):
    """From the title of each fix for the first such diagnostic to the text that it gives."""
    analysis = analyze(text)
    diagnostic = next(each for each in analysis.diagnostics if each.code == code)
    return {fix.title: apply_edits(text, fix.edits) for fix in fixes_for(analysis, diagnostic)}


def check_fix(code, before, after):
    assert next(iter(fixes(before, code).values())) == after


def fixed(text):
    return fix_all(analyze(text), lambda source: analyze(source.text))[0]


def wiring(text):
    """From block id to input to `source.output`."""
    return {
        block.label: {name: f"{wire.reference.source.label}.{wire.output}" for name, wire in block.wiring.wires.items()}
        for block in analyze(text).blocks
        if block.wiring.wires
    }


def block(name, block_type, inputs="[]", args="{}"):
    """An entry on one line, for tests that are not about layout."""
    return f'- {{id: "@{name}", name: {block_type}, inputs: {inputs}, args: {args}}}\n'


TWO_TABLES = block("plots", "t.src_file") + block("counties", "t.src_file")


def join_of(inputs):
    """A pipeline whose join has those lines under `inputs`."""
    listed = indent(dedent(inputs).strip("\n").rstrip(" "), "    ").rstrip("\n")
    return pipeline(
        f'{TWO_TABLES}- id: "@join"\n  name: base.join\n  inputs:\n{listed}\n  args: {{on: fips, how: inner}}\n'
    )
