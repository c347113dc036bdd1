"""Errors and warnings as data, so that a run can print them and an editor can underline them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from spade_blocks.wording import without_credentials

FindingCode = Literal[
    # Args
    "invalid-arg",
    "invalid-json",
    "invalid-sql",
    "unknown-block",
    "unknown-function",
    "integer-division",
    "null-comparison",
    "text-addition",
    # Columns and values
    "cannot-compute",
    "column-type",
    "dropped-rows",
    "duplicate-column",
    "lookalike-columns",
    "lookalike-values",
    "no-columns",
    "replaced-column",
    "rounded-integers",
    "unknown-column",
    # Reading a table
    "blank-rows",
    "dates-as-text",
    "footer-row",
    "nan-values",
    "numbers-as-text",
    "suspect-header",
    "suspect-number",
    "unreadable-table",
    "wrong-delimiter",
    # Files
    "destination-exists",
    "invalid-input",
    "leftover-files",
    "missing-file",
    "separated-sidecars",
    "skipped-files",
    "storage-error",
    "system-error",
    "too-many-files",
]


class ArgLocation(NamedTuple):
    arg: str
    span: tuple[int, int] | None = None
    """Start and end in the arg's value, in code points. None if the value is absent, or is not text."""


@dataclass(frozen=True)
class Finding:
    code: FindingCode
    message: str
    """The cause and, where there is one, the remedy. It becomes one line, and its URLs lose their credentials."""
    location: ArgLocation | None = None
    """None if it is about the data, and no arg is at fault."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "message", without_credentials(" ".join(self.message.splitlines())))


class BlockError(Exception):
    """A fault in the user's args or data. Any other exception, but one from the system, is a bug of ours."""

    def __init__(self, code: FindingCode, message: str, location: ArgLocation | None = None) -> None:
        self.finding = Finding(code, message, location)
        super().__init__(self.finding.message)


@contextmanager
def errors_at(location: ArgLocation) -> Iterator[None]:
    """Gives this location to an error that has none."""
    try:
        yield
    except BlockError as error:
        error.finding = replace(error.finding, location=error.finding.location or location)
        raise
