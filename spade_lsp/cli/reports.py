"""Diagnostics for programs: JSON, SARIF and GitHub's annotations."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from spade_lsp.analysis.rules.index import RULES
from spade_lsp.cli.loading import File
from spade_runner import __version__


class Finding(NamedTuple):
    file: str
    code: str
    severity: str
    message: str
    line: int
    column: int
    end_line: int
    end_column: int


def findings_of(file: File) -> Iterator[Finding]:
    source = file.analysis.document.source
    for code, severity, span, message, _, _ in file.analysis.diagnostics:
        start, end = ((source.line_of(at) + 1, source.column(at) + 1) for at in (span.start, span.end))
        yield Finding(file.name, code, severity, message, *start, *end)


def as_json(findings: list[Finding]) -> str:
    return json.dumps([finding._asdict() for finding in findings], indent=2)


def as_github(findings: list[Finding]) -> str:
    return "\n".join(map(_annotation, findings))


def as_sarif(findings: list[Finding]) -> str:
    rules = [
        {
            "id": rule.code,
            "shortDescription": {"text": rule.documentation.partition(". ")[0].rstrip(".") + "."},
            "fullDescription": {"text": rule.documentation},
            "defaultConfiguration": {"level": _sarif_level(rule.severity)},
        }
        for rule in RULES.values()
    ]
    run = {
        "tool": {"driver": {"name": "spade-lsp", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": list(map(_sarif_result, findings)),
    }
    schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _sarif_level(severity: str) -> str:
    return "note" if severity == "hint" else severity


def _sarif_result(finding: Finding) -> dict[str, object]:
    path = Path(finding.file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    region = dict(zip(("startLine", "startColumn", "endLine", "endColumn"), finding[4:], strict=True))
    return {
        "ruleId": finding.code,
        "ruleIndex": list(RULES).index(finding.code),
        "level": _sarif_level(finding.severity),
        "message": {"text": finding.message},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
    }


def _annotation(finding: Finding) -> str:
    file = _escape(Path(finding.file).as_posix()).replace(":", "%3A").replace(",", "%2C")
    place = f"file={file},line={finding.line},endLine={finding.end_line}"
    # GitHub drops an annotation that has columns and spans lines.
    if finding.line == finding.end_line:
        place += f",col={finding.column},endColumn={finding.end_column}"
    level = "notice" if finding.severity == "hint" else finding.severity
    return f"::{level} {place},title={finding.code}::{_escape(finding.message)}"


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
