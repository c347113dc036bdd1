"""Diagnostics for programs: JSON, SARIF and GitHub's annotations."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from spade_lsp.analysis.diagnostics import Rule
from spade_lsp.analysis.rules.index import RULES
from spade_lsp.cli.loading import LoadedFile
from spade_runner import __version__

# It is relative to docs/, and so leads nowhere from a report.
_MANUAL_LINK = re.compile(r"\[([^\[\]]+)\]\([\w.#-]+\)")


class ReportEntry(NamedTuple):
    file: str
    code: str
    severity: str
    message: str
    line: int
    column: int
    end_line: int
    end_column: int


def entries_of(file: LoadedFile) -> Iterator[ReportEntry]:
    source = file.analysis.document.source
    for code, severity, span, message in (each[:4] for each in file.analysis.diagnostics):
        start, end = ((source.line_of(at) + 1, source.column(at) + 1) for at in (span.start, span.end))
        yield ReportEntry(file.name, code, severity, message, *start, *end)


def as_json(entries: list[ReportEntry]) -> str:
    return json.dumps([entry._asdict() for entry in entries], indent=2)


def as_github(entries: list[ReportEntry]) -> list[str]:
    return list(map(_annotation, entries))


def as_sarif(entries: list[ReportEntry]) -> str:
    rules = list(map(_sarif_rule, RULES.values()))
    run = {
        "tool": {"driver": {"name": "spade-lsp", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": list(map(_sarif_result, entries)),
    }
    schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _sarif_rule(rule: Rule) -> dict[str, object]:
    from spade_lsp.ide.plain_text import plain_text  # Slow to import.

    description = _MANUAL_LINK.sub(r"\1", rule.documentation)
    if rule.severity == "error":
        silencing = "An error cannot be silenced."
    else:
        silencing = f"To silence it, put `# spade: ignore[{rule.code}]` on its line, or pass `--ignore {rule.code}`."
    advice = f"{description}\n\n{silencing}"
    return {
        "id": rule.code,
        "shortDescription": {"text": description.partition(". ")[0].rstrip(".") + "."},
        "fullDescription": {"text": description},
        "help": {"text": plain_text(advice), "markdown": advice},
        "defaultConfiguration": {"level": _sarif_level(rule.severity)},
    }


def _sarif_level(severity: str) -> str:
    return "note" if severity == "hint" else severity


def _sarif_result(entry: ReportEntry) -> dict[str, object]:
    path = Path(entry.file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    region = dict(zip(("startLine", "startColumn", "endLine", "endColumn"), entry[4:], strict=True))
    return {
        "ruleId": entry.code,
        "ruleIndex": list(RULES).index(entry.code),
        "level": _sarif_level(entry.severity),
        "message": {"text": entry.message},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
    }


def _annotation(entry: ReportEntry) -> str:
    file = _escape(Path(entry.file).as_posix()).replace(":", "%3A").replace(",", "%2C")
    place = f"file={file},line={entry.line},endLine={entry.end_line}"
    # GitHub drops an annotation that has columns and spans lines.
    if entry.line == entry.end_line:
        place += f",col={entry.column},endColumn={entry.end_column}"
    level = "notice" if entry.severity == "hint" else entry.severity
    return f"::{level} {place},title={entry.code}::{_escape(entry.message)}"


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
