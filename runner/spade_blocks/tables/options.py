"""What the user says about a file, beyond what it shows itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spade_blocks.args.text import ArgText


class DeclaredType(NamedTuple):
    column: ArgText
    type: str
    format: ArgText | None = None
    """Of a date or a time, as for `strptime`."""


@dataclass(frozen=True)
class ReadOptions:
    """What is None is found out from the file."""

    tidies: bool = False
    """Whether dates, formatted numbers and `NA` are converted, as by table.read. Spade's blocks keep them as text."""
    sheet: ArgText | None = None
    member: ArgText | None = None
    skip: int | None = None
    encoding: ArgText | None = None
    delimiter: str | None = None
    decimal: str | None = None
    has_header: bool | None = None
    missing: Sequence[str] | None = None
    types: Sequence[DeclaredType] = ()

    def remedy(self, arg: str) -> str:
        """How a message tells the user to set one of these."""
        return f"set `{arg}`" if self.tidies else f"read it with table.read and set `{arg}`"
