"""A list of columns: `state, year`."""

import re
from collections import Counter
from collections.abc import Sequence

from spade_blocks.args.text import ArgText, location_of
from spade_blocks.findings import BlockError
from spade_blocks.wording import listed


def parse_columns(text: ArgText) -> list[ArgText]:
    """Spaces around a name are no part of it, and blank names are left out."""
    names = (text.part(*between_commas.span()).trimmed() for between_commas in re.finditer("[^,]+", text))
    return [name for name in names if name]


def is_pattern(name: str) -> bool:
    """Whether Polars would take this name for all columns, or for a regular expression."""
    return name == "*" or (name.startswith("^") and name.endswith("$"))


def require_distinct(names: Sequence[str], where: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        locations = (location_of(name) for name in reversed(names) if name == repeated[0])
        message = f"{listed(repeated)} may appear only once in {where}"
        raise BlockError("duplicate-column", message, next(filter(None, locations), None), repeated[0])
