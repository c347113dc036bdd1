"""Chooses the table in a file that has several: a sheet, a file of an archive, or a list in JSON."""

import re
from collections.abc import Sequence
from typing import Literal

from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgFix, ArgLocation, BlockError, Finding
from spade_blocks.tables.options import ReadOptions
from spade_blocks.wording import listed, nearest, quoted

ChoosingArg = Literal["sheet", "member"]

_MOST_FIXES = 10
_DOCUMENTATION = re.compile(
    r"(?<![a-z])(read.?me|meta.?data|data.?dictionary|code.?book|datapackage|notes.*\.txt)(?![a-z])"
    r"|^(notes?|about|info|information|(table of )?contents|cover( page| sheet)?|instructions|licen[cs]e|citation"
    r"|dictionary|legend|glossary|definitions|manifest|schema)(\.\w+)?$",
    re.IGNORECASE,
)


def choose_only(
    arg: ChoosingArg, tables: Sequence[str], names: Sequence[str], label: str, options: ReadOptions
) -> tuple[str, list[Finding]]:
    """The one of `tables`, with a warning if that passes over others of `names`.

    table.read takes the first of several sheets, since their order is the author's, and that of files is nobody's.
    """
    location = ArgLocation(arg) if options.tidies else None
    remedy = options.remedy(arg)

    if len(tables) > 1 and not (arg == "sheet" and options.tidies):
        message = f"{label} holds several tables; {remedy} to one of {listed(tables)}"
        raise BlockError("ambiguous-format", message, location, fixes=reading_fixes(arg, tables))
    chosen = tables[0]
    if not (others := [name for name in names if name != chosen]):
        return chosen, []
    message = f"read {quoted(chosen)} of {label}, and not {listed(others, 5)}; to choose, {remedy}"
    return chosen, [Finding("assumed-member", message, location, fixes=reading_fixes(arg, [chosen, *others]))]


def choose_named(arg: ChoosingArg, name: ArgText, names: Sequence[str], label: str) -> str:
    if name in names:
        return str(name)
    fixes = tuple(name.fix(f"Change to {quoted(each)}", each) for each in nearest(name, names))
    message = f"{label} has no {arg} {quoted(name)} (it has {listed(names)})"
    fixes = fixes or reading_fixes(arg, names)
    raise BlockError.of(Finding("invalid-arg", message, name.location, fixes=fixes, choices=tuple(names)))


def reading_fixes(arg: ChoosingArg, names: Sequence[str]) -> tuple[ArgFix, ...]:
    """They have no span, so the checker takes none for what was meant."""
    return tuple(ArgFix(f"Read {quoted(name)}", ArgLocation(arg), name) for name in names[:_MOST_FIXES])


def is_documentation(name: str) -> bool:
    """Whether a sheet or a file is named as those are that describe the data, such as `README.txt`."""
    return _DOCUMENTATION.search(name.rpartition("/")[2].strip()) is not None
