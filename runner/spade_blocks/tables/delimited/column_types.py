"""What a column of delimited text may turn out to hold. The patterns are valid in both Python and Polars."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl


class ColumnType(NamedTuple):
    dtype: pl.DataType
    pattern: str
    """Matches every value that is not empty."""

    def fits(self, values: Sequence[str]) -> bool:
        return all(map(re.compile(f"(?:{self.pattern})?").fullmatch, values))


# No leading zero or plus, which would be lost, and nothing that might overflow 64 bits.
_INTEGER = r"-?(?:0|[1-9][0-9]{0,17}|[1-8][0-9]{18})"
_WHOLE_PART = r"(?:0|[1-9][0-9]*)"
_EXPONENT = r"[eE][-+]?[0-9]{1,3}"
_DECIMAL = rf"[-+]?(?:(?:{_WHOLE_PART}\.[0-9]*|\.[0-9]+)(?:{_EXPONENT})?|{_WHOLE_PART}{_EXPONENT}|inf)"

EMPTY = ColumnType(pl.String(), "")
BOOLEAN = ColumnType(pl.Boolean(), "true|false|True|False|TRUE|FALSE")
INTEGER = ColumnType(pl.Int64(), _INTEGER)
FLOAT = ColumnType(pl.Float64(), f"{_INTEGER}|{_DECIMAL}")
FLOAT_OR_NAN = ColumnType(pl.Float64(), f"{FLOAT.pattern}|NaN")
TEXT = ColumnType(pl.String(), r"(?s:.*)")


def candidate_types(sample: Sequence[str]) -> list[ColumnType]:
    """The types that a column which begins with these values may have, narrowest first."""
    return [*(each for each in (EMPTY, BOOLEAN, INTEGER, FLOAT, FLOAT_OR_NAN) if each.fits(sample)), TEXT]
