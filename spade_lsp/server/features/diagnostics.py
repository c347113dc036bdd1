"""Publishes what checking found, and the failures and warnings of the last run."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from lsprotocol import types

import spade_lsp
from spade_lsp.analysis.diagnostics import CheckedAnalysis, Diagnostic
from spade_lsp.analysis.model import Block
from spade_lsp.server.core import Server
from spade_lsp.server.documents import OpenDocument

if TYPE_CHECKING:
    from spade_lsp.run_model.block_run import BlockRun
    from spade_runner.events import Failure

_SOURCE = "spade"
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "hint": types.DiagnosticSeverity.Hint,
}
_START = types.Range(types.Position(0, 0), types.Position(0, 0))


def publish(server: Server, document: OpenDocument) -> None:
    found: list[types.Diagnostic] = []
    if document.kind != "other":
        analysis = server.analysis_of(document)
        found += [convert(server, document, each) for each in analysis.diagnostics]
        if document.kind == "pipeline":
            server.runs.note_change(document)
            found += _of_runs(server, document, analysis) if document.last_run else ()
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, found, document.version))


def convert(server: Server, document: OpenDocument, diagnostic: Diagnostic) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(server.location(document, source, span), message)
        for span, message, source in diagnostic.related
    ]
    return types.Diagnostic(
        range=document.positions.range(diagnostic.span),
        message=diagnostic.message,
        severity=_SEVERITIES[diagnostic.severity],
        code=diagnostic.code,
        code_description=_documentation(diagnostic.code) if server.client_features.code_descriptions else None,
        source=_SOURCE,
        related_information=related if related and server.client_features.related_information else None,
    )


def run_warnings(server: Server, analysis: CheckedAnalysis, block: Block, run: "BlockRun | None") -> list[Diagnostic]:
    if not (run and run.warnings):
        return []
    from spade_lsp.run_model.warnings import warning_diagnostics  # Slow to import.

    return warning_diagnostics(analysis, block, run, server.settings.ignore)


def _of_runs(server: Server, document: OpenDocument, analysis: CheckedAnalysis) -> Iterator[types.Diagnostic]:
    for block in analysis.by_key.values():
        if (run := server.runs.of(document, block)) and (run.failures or run.warnings):
            if run.failures and not run.is_edited:
                yield _failure(server, document, block, run)
            yield from (convert(server, document, each) for each in run_warnings(server, analysis, block, run))


def _failure(server: Server, document: OpenDocument, block: Block, run: "BlockRun") -> types.Diagnostic:
    """One for the block, however many of its items failed."""
    from spade_lsp.run_model.failures import FAILURES_DESCRIBED, describe_failures, in_item_order, item_name

    group = in_item_order(run.failures)
    related = [
        types.DiagnosticRelatedInformation(
            types.Location(server.uri_of(path), _START),
            f"item {item_name(failure.keys)}: {title}" if failure.keys and len(group) > 1 else title,
        )
        for failure in group[:FAILURES_DESCRIBED]
        for path, title in _files_of(failure)
    ]
    since = f"\nout of date: {'; '.join(run.out_of_date)}" if run.out_of_date else ""
    features, message = server.client_features, describe_failures(group) + since
    if not features.related_information:
        message += "".join(f"\n{title}: {path}" for path, title in _files_of(group[0]))
    return types.Diagnostic(
        range=document.positions.range(block.head),
        message=message,
        severity=types.DiagnosticSeverity.Error,
        code="run-failed",
        code_description=_documentation("run-failed") if features.code_descriptions else None,
        source=_SOURCE,
        related_information=related if features.related_information else None,
    )


def _files_of(failure: "Failure") -> Iterator[tuple[Path, str]]:
    if failure.logs:
        yield failure.logs / "stderr.log", "the whole stderr"
    if failure.logs and failure.stdout_tail:
        yield failure.logs / "stdout.log", "the whole stdout"
    if failure.repeat:
        yield failure.repeat, "the script that repeats it"


@cache
def _documentation(code: str) -> types.CodeDescription:
    """A wheel carries the page; in a checkout it is under docs/."""
    package = Path(spade_lsp.__file__).parent
    page = package / "rules.md" if (package / "rules.md").exists() else package.parent / "docs" / "rules.md"
    return types.CodeDescription(f"{page.as_uri()}#{code}")
