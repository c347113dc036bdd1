"""What a column of delimited text may turn out to hold. The patterns are valid in both Python and Polars."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl


class Kind(NamedTuple):
    dtype: pl.DataType
    pattern: str
    """Matches every value that is not empty."""

    def fits(self, values: Sequence[str]) -> bool:
        return all(map(re.compile(f"(?:{self.pattern})?").fullmatch, values))


# No leading zero or plus, which would be lost, and nothing that might overflow 64 bits.
_INTEGER = r"-?(?:0|[1-9][0-9]{0,17}|[1-8][0-9]{18})"
_WHOLE_PART = r"(?:0|[1-9][0-9]*)"
_EXPONENT = r"[eE][-+]?[0-9]{1,3}"
_DECIMAL = rf"[-+]?(?:(?:{_WHOLE_PART}\.[0-9]*|\.[0-9]+)(?:{_EXPONENT})?|{_WHOLE_PART}{_EXPONENT}|inf|NaN)"

VOID = Kind(pl.String(), "")
BOOLEAN = Kind(pl.Boolean(), "true|false|True|False|TRUE|FALSE")
INTEGER = Kind(pl.Int64(), _INTEGER)
FLOAT = Kind(pl.Float64(), f"{_INTEGER}|{_DECIMAL}")
TEXT = Kind(pl.String(), r"(?s:.*)")

_CODE = re.compile(r"0[0-9][0-9.]*|[0-9]{19,}")
_MISSING = re.compile(r"(?i)|#?n/?a|null|none|nan|-+|\.+|\?")
_NUMBER_FOR_PEOPLE = re.compile(r"[-+\u2212(]?[$€£]?(?:[0-9]{1,3}(?:[,.'\s][0-9]{3})+|[0-9]+)(?:[.,][0-9]+)?\s?[%)€-]?")


def candidates(sample: Sequence[str]) -> list[Kind]:
    """The kinds that a column which begins with these values may have, narrowest first."""
    return [*(kind for kind in (VOID, BOOLEAN, INTEGER, FLOAT) if kind.fits(sample)), TEXT]


def resembles_numbers(sample: Sequence[str]) -> bool:
    """Whether a person would take a column for quantities, whatever keeps it from being typed so."""
    values = [value for value in map(str.strip, sample) if not _MISSING.fullmatch(value)]
    numbers = sum(1 for value in values if _NUMBER_FOR_PEOPLE.fullmatch(value))
    return numbers > 0 and 2 * numbers >= len(values) and not any(map(_CODE.fullmatch, values))
