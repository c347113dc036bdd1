"""Publishes what checking found, and the failures of the last run."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from lsprotocol import types

import spade_lsp
from spade_lsp.analysis.diagnostics import Diagnostic
from spade_lsp.analysis.model import Analysis
from spade_lsp.server.core import Server
from spade_lsp.server.documents import OpenDocument

_SOURCE = "spade"
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "hint": types.DiagnosticSeverity.Hint,
}
_TAIL_LINES = 8
_START = types.Range(types.Position(0, 0), types.Position(0, 0))


def publish(server: Server, document: OpenDocument) -> None:
    found: list[types.Diagnostic] = []
    if document.kind != "other":
        analysis = server.analysis_of(document)
        found += [convert(server, document, each) for each in analysis.diagnostics]
        found += _failures(server, document, analysis)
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
        code_description=_documentation(diagnostic.code),
        source=_SOURCE,
        related_information=related or None,
    )


def _failures(server: Server, document: OpenDocument, analysis: Analysis) -> Iterator[types.Diagnostic]:
    for block, failure in document.last_run.failures(analysis) if document.last_run else ():
        from spade_lsp.run_model.wording import failure_details, failure_headline

        names = ["stderr.log", "stdout.log"] if failure.stdout_tail else ["stderr.log"]
        logs = [failure.logs / name for name in names] if failure.logs else []
        yield types.Diagnostic(
            range=document.positions.range(block.head),
            # The cause comes first, since editors show one line until asked for more.
            message="\n".join([failure_headline(failure), *failure_details(failure, _TAIL_LINES)]),
            severity=types.DiagnosticSeverity.Error,
            code="run-failed",
            code_description=_documentation("run-failed"),
            source=_SOURCE,
            related_information=[
                types.DiagnosticRelatedInformation(types.Location(server.uri_of(log), _START), f"the whole {log.stem}")
                for log in logs
            ],
        )


@cache
def _documentation(code: str) -> types.CodeDescription:
    """A wheel carries the page; in a checkout it is under docs/."""
    package = Path(spade_lsp.__file__).parent
    page = package / "rules.md" if (package / "rules.md").exists() else package.parent / "docs" / "rules.md"
    return types.CodeDescription(f"{page.as_uri()}#{code}")
