"""Pipelines with the verdict, wiring and nesting that Spade's own validator gave for each."""

import pytest
import yaml

from spade_lsp.analysis.analyzer import Analyzer
from spade_lsp.analysis.fixing import fixes_for, silencers_for
from spade_lsp.syntax.source import Source, apply_edits
from tests.sources import analyze, catalog, conformance_cases, fixed, wiring
from tests.tools import FIXTURES

NO_ID = "00000000-0000-0000-0000-000000000000"
BATCHES = 8
batches = pytest.mark.parametrize("batch", range(BATCHES))
STYLES = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text.removeprefix("\ufeff"),
    "unended": lambda text: text.rstrip("\r\n"),
}


def cases(batch):
    return conformance_cases()[batch::BATCHES]


def sources(batch):
    examples = sorted((FIXTURES / "rules").glob("*.yaml"))[batch::BATCHES]
    return [case["source"] for case in cases(batch)] + [path.read_text() for path in examples]


@batches
@pytest.mark.parametrize("style", STYLES)
def test_we_agree_with_spade(batch, style):
    for case in cases(batch):
        analysis = analyze(STYLES[style](case["source"]))
        errors = {each.code for each in analysis.diagnostics if each.severity == "error"}
        if case["spade"] == "varies":
            assert errors & {"ambiguous-output", "ambiguous-match"}, case["name"]
        elif case["spade"] == "rejects":
            wanted = set(case["codes"])
            if wanted & {"missing-input", "ambiguous-match"}:  # Either can follow from Spade's random pick.
                wanted.add("ambiguous-output")
            assert errors & wanted if wanted else errors, case["name"]
        else:
            assert not errors, case["name"]
            if NO_ID not in case["wiring"]:
                assert resolved(analysis) == (case["wiring"], case["context"]), case["name"]


def resolved(analysis):
    wires = {
        block.label: {name: [wire.reference.source.label, wire.output] for name, wire in block.wiring.wires.items()}
        for block in analysis.blocks
    }
    return wires, {block.label: [map_block.label for map_block in block.context] for block in analysis.blocks}


def editor():
    """Analyses as an editor does after a fix, reading only the entries that changed. Each result ends with the next."""
    analyzer = Analyzer()
    return lambda text: analyzer.analyze(Source(text), catalog())


def identity(diagnostic, place):
    """What is missing has no place of its own, so several such diagnostics can share one."""
    return diagnostic.code, place, diagnostic.code in ("missing-input", "missing-field") and diagnostic.message


@batches
def test_each_fix_gives_yaml_without_that_diagnostic_there(batch):
    offered = 0
    for number, source in enumerate(sources(batch)):
        text = list(STYLES.values())[number % len(STYLES)](source)
        analysis, reanalyze = analyze(text), editor()
        parsed = not analysis.document.faults
        for diagnostic in analysis.diagnostics:
            for fix in fixes_for(analysis, diagnostic) + silencers_for(analysis, diagnostic):
                offered += 1
                result = apply_edits(text, fix.edits)
                after = reanalyze(result)
                if parsed:
                    assert not after.document.faults, (fix.title, result)
                    next(yaml.compose_all(result, yaml.CSafeLoader))
                start = diagnostic.span.start
                place = start + sum(len(new) - (last - first) for first, last, new in fix.edits if last <= start)
                is_deleted = any(first <= start < last and not new for first, last, new in fix.edits)
                assert is_deleted or identity(diagnostic, place) not in [
                    identity(each, each.span.start) for each in after.diagnostics
                ], (fix.title, result)
                assert ("\r" in text) == ("\n" not in result.replace("\r\n", "")) or "\n" not in text
    assert offered > 100


def comments(analysis):
    return sorted(analysis.editor.guard.comments(0, len(analysis.document.source.text)))


@batches
def test_no_fix_loses_a_comment(batch):
    kept = 0
    for source in sources(batch):
        text = "".join(f"{line}  # {number}\n" for number, line in enumerate(source.splitlines()))
        analysis, reanalyze = analyze(text), editor()
        before = comments(analysis)
        for diagnostic in analysis.diagnostics if not analysis.document.faults else ():
            for fix in fixes_for(analysis, diagnostic):
                assert comments(reanalyze(apply_edits(text, fix.edits))) == before, (fix.title, text)
                kept += len(before)
    assert kept > 1000


@batches
def test_fix_all_is_idempotent_and_keeps_the_wiring(batch):
    for text in sources(batch):
        if (result := fixed(text)) == text:
            continue
        assert fixed(result) == result
        assert wiring(result) == wiring(text) or analyze(text).document.unread or not analyze(text).blocks
