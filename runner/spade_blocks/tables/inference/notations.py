"""The ways in which a column of text may write its values. The patterns are valid in both Python and Polars."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import polars as pl


@dataclass(frozen=True)
class Notation:
    dtype: pl.DataType
    pattern: str
    """Matches every value that is not missing."""
    convention: str = ""
    """Its decimal mark, or its order of day and month, where another notation has the opposite."""

    def fits(self, values: Iterable[str]) -> bool:
        return all(map(self._regex.fullmatch, values))

    def accepts(self, text: pl.Expr) -> pl.Expr:
        return text.str.contains(f"^(?:{self.pattern})$")

    def parse(self, text: pl.Expr) -> pl.Expr:
        if self.dtype == pl.Boolean:
            return text.str.contains("^[tTyY1]")
        return text.cast(self.dtype, strict=False)

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern)


# No leading zero or plus, which would be lost, and nothing that might overflow 64 bits.
_INTEGER = r"-?(?:0|[1-9][0-9]{0,17}|[1-8][0-9]{18})"
_WHOLE_PART = r"(?:0|[1-9][0-9]*)"
_EXPONENT = r"[eE][-+]?[0-9]{1,3}"
_DECIMAL = rf"[-+]?(?:(?:{_WHOLE_PART}\.[0-9]*|\.[0-9]+)(?:{_EXPONENT})?|{_WHOLE_PART}{_EXPONENT}|inf)"

EMPTY = Notation(pl.String(), "")
ONLY_MISSING = Notation(pl.String(), "(?:)")
"""Of a column that holds nothing but `NA` and the like."""
TEXT = Notation(pl.String(), r"(?s:.*)")
BOOLEAN = Notation(pl.Boolean(), "true|false|True|False|TRUE|FALSE")
YES_OR_NO = Notation(pl.Boolean(), "(?i:true|false|yes|no|[tfyn10])")
INTEGER = Notation(pl.Int64(), _INTEGER)
FLOAT = Notation(pl.Float64(), f"{_INTEGER}|{_DECIMAL}")
FLOAT_OR_NAN = Notation(pl.Float64(), f"{FLOAT.pattern}|NaN")
EXACT_FLOAT = Notation(pl.Float64(), f"-?(?:0|[1-9][0-9]{{0,14}})|{_DECIMAL}|-?Inf", ".")
"""Leaves out the integers that are too long for a float to hold."""
DIGITS_AND_E = Notation(pl.String(), "[0-9]+(?:[eE][0-9]+)?")
"""Such as `12E3`, which is as often a code as a number."""

NATIVE = (EMPTY, BOOLEAN, INTEGER, FLOAT, FLOAT_OR_NAN, EXACT_FLOAT)
"""Those that Polars' CSV reader parses by itself."""

MISSING_WORDS = ("NA", "N/A", "n/a", "na", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null", "Null", "None", r"\N")
"""Among numbers or dates, these can mean nothing else."""
MISSING_SIGN = re.compile(
    r"(?i)[-\u2013\u2014.\u2026*?:]+|#[a-z/0]+[!?]|#nv|\(?(?:n[./]?[ad]\.?|x)\)?|\([a-z]\)|none|null|nil|missing"
)
"""These usually mean missing, but a dash may be a zero, and `(D)` a value that was withheld."""
# Not the French `Somme`, which is also a département.
TOTAL_LABEL = re.compile(
    r"(?i:(?:grand |sub-?)?total(?:s|e|es|t)?|totaal|totaux|sum|summe|summa|gesamt(?:summe|ergebnis)?|insgesamt|i alt|"
    r"eindtotaal|razem|ogółem|celkem|összesen|yhteensä|toplam|итого|всего|合计|合計|总计|総計)\b"
)


def is_missing(value: str) -> bool:
    return value in MISSING_WORDS or bool(MISSING_SIGN.fullmatch(value))
