"""Errors and warnings as data, so that a run can print them and an editor can underline them."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

from spade_blocks.wording import without_credentials

# Each fault has its own, so that one is not taken for a repeat of another.
UntidyCode = Literal[
    "assumed-century",
    "assumed-date-order",
    "assumed-decimal-mark",
    "assumed-delimiter",
    "assumed-encoding",
    "assumed-format",
    "assumed-header",
    "assumed-member",
    "assumed-missing",
    "assumed-negative",
    "blank-rows",
    "comment-lines",
    "dates-as-text",
    "differing-columns",
    "footer-row",
    "joined-header",
    "label-rows",
    "merged-cells",
    "merged-header",
    "nan-values",
    "repeated-header",
    "short-rows",
    "skipped-lines",
    "stray-quotes",
    "suspect-header",
    "suspect-number",
    "total-row",
    "unnamed-columns",
    "unused-arg",
]
FindingCode = Literal[
    # Args
    "invalid-arg",
    "invalid-json",
    "invalid-sql",
    "no-condition",
    "unknown-block",
    "unknown-function",
    "unknown-key",
    "unknown-placeholder",
    "unquoted-column",
    "integer-division",
    "null-comparison",
    "null-sum",
    "text-addition",
    "wrong-quotes",
    # Columns and values
    "cannot-compute",
    "changed-values",
    "column-type",
    "dropped-rows",
    "duplicate-column",
    "failed-expectation",
    "lookalike-columns",
    "lookalike-values",
    "misspelt-value",
    "no-columns",
    "no-matching-keys",
    "repeated-keys",
    "replaced-column",
    "rounded-integers",
    "unknown-column",
    "unknown-value",
    # Reading a table
    UntidyCode,
    "ambiguous-format",
    "numbers-as-text",
    "unreadable-table",
    "wrong-delimiter",
    # Files
    "destination-exists",
    "invalid-input",
    "leftover-files",
    "missing-file",
    "missing-folder",
    "separated-sidecars",
    "skipped-files",
    "storage-error",
    "system-error",
    "too-many-files",
    # Checking
    "not-checked",
]


class ArgLocation(NamedTuple):
    arg: str
    span: tuple[int, int] | None = None
    """Start and end in the arg's value, in code points. None if the value is absent, or is not text."""

    def touches(self, other: "ArgLocation | None") -> bool:
        if other is None or self.arg != other.arg:
            return False
        return not (self.span and other.span) or (self.span[0] <= other.span[1] and other.span[0] <= self.span[1])


class ArgFix(NamedTuple):
    title: str
    location: ArgLocation
    text: str
    """What takes the place of that span in the arg's value, or else of the whole value.

    Without a span, a JSON list is added to the one that the arg holds.
    """


def setting(arg: str, value: object) -> ArgFix:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return ArgFix(f"Set `{arg}` to `{text}`", ArgLocation(arg), text)


def adding(title: str, arg: str, entries: Iterable[object]) -> ArgFix:
    """To a JSON list. A `${` in a file's text must not become a placeholder."""
    return ArgFix(title, ArgLocation(arg), json.dumps(list(entries), ensure_ascii=False).replace("${", r"$\u007b"))


@dataclass(frozen=True)
class Finding:
    code: FindingCode
    message: str
    """The cause and, where there is one, the remedy. It becomes one line, and its URLs lose their credentials."""
    location: ArgLocation | None = None
    """None if it is about the data, and no arg is at fault."""
    column: str | None = None
    """The one column that it is about."""
    fixes: tuple[ArgFix, ...] = ()
    """The likeliest first."""
    subject: str = ""
    """The start of `message` that only says where the fault is, which an underline shows better."""
    choices: tuple[str, ...] = ()
    """For a name that a file does not have, all that it has."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "message", _one_line(self.message))
        object.__setattr__(self, "subject", _one_line(self.subject))
        # An `ArgText` would carry its offsets along.
        object.__setattr__(self, "column", self.column and str(self.column))

    def about(self, subject: str) -> Self:
        return replace(self, message=subject + self.message, subject=subject)


class BlockError(Exception):
    """A fault in the user's args or data. Any other exception, but one from the system, is a bug of ours."""

    def __init__(
        self,
        code: FindingCode,
        message: str,
        location: ArgLocation | None = None,
        column: str | None = None,
        fixes: tuple[ArgFix, ...] = (),
    ) -> None:
        self.finding = Finding(code, message, location, column, fixes)
        super().__init__(self.finding.message)

    @classmethod
    def of(cls, finding: Finding) -> Self:
        error = cls(finding.code, finding.message)
        error.finding = finding
        return error


@contextmanager
def errors_at(location: ArgLocation) -> Iterator[None]:
    """Gives this location to an error that has none."""
    try:
        yield
    except BlockError as error:
        error.finding = replace(error.finding, location=error.finding.location or location)
        raise


def _one_line(text: str) -> str:
    return without_credentials(" ".join(text.splitlines()))
