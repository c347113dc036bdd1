"""Rules, what they report, and the fixes that they offer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from spade_lsp.analysis.model import Analysis
from spade_lsp.syntax.nodes import Span
from spade_lsp.syntax.source import Edit, Source

Severity = Literal["error", "warning", "hint"]


class Fix(NamedTuple):
    title: str
    edits: list[Edit]
    safe: bool = False
    """Whether it is the one right answer and changes no value and no wire, so that fix-all may apply it."""


Fixer = Callable[[Analysis], Iterable[Fix]]
"""Fixes are worked out when someone asks, and not on each keystroke."""


class Related(NamedTuple):
    span: Span
    message: str
    source: Source | None = None
    """None for the file of the diagnostic."""


class Diagnostic(NamedTuple):
    code: str
    severity: Severity
    span: Span
    message: str
    related: Sequence[Related] = ()
    fixer: Fixer | None = None
    scope: Span | None = None
    """A comment on any of these lines silences it, since none can stand inside a text of several lines."""
    left_out: Sequence["Diagnostic"] = ()
    """Those that it stands for, in a file that has too many to show."""


@dataclass(frozen=True)
class Rule:
    code: str
    severity: Severity
    documentation: str
    has_safe_fixes: bool = False
    """Fix-all asks no other rule for its fixes, some of which search the whole file."""

    def at(self, span: Span, message: str, fixer: Fixer | None = None, related: Sequence[Related] = ()) -> Diagnostic:
        return Diagnostic(self.code, self.severity, span, message, related, fixer)


@dataclass(eq=False)
class CheckedAnalysis(Analysis):
    """An analysis with what the rules found in it. Rules and fixes see only the `Analysis`."""

    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def all_diagnostics(self) -> list[Diagnostic]:
        """Also those that are too many to show."""
        return [each for shown in self.diagnostics for each in shown.left_out or [shown]]

    @property
    def has_errors(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.diagnostics)
