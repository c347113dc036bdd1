"""Numbers as people write them, such as `1.234,5` and `$1,200`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import polars as pl

from spade_blocks.tables.inference.notations import Notation

CURRENCY = re.compile("[$€£¥₹]")
_SPACES = " \u00a0\u202f\u2009"
_MINUS = "-\u2212"
_OTHER_MARK = {".": ",", ",": "."}


@dataclass(frozen=True)
class NumberNotation(Notation):
    currency: str = ""

    def accepts(self, text: pl.Expr) -> pl.Expr:
        return super().accepts(text) & self.parse(text).is_not_null()

    def parse(self, text: pl.Expr) -> pl.Expr:
        signed = text.str.replace("[(\u2212]", "-")
        bare = signed.str.replace_all(f"[^-0-9eE{self.convention}]", "").str.replace(",", ".", literal=True)
        return (bare.str.replace(r"\.0*$", "") if self.dtype == pl.Int64 else bare).cast(self.dtype, strict=False)


def formatted_numbers(mark: str, values: Sequence[str]) -> list[Notation]:
    """With this decimal mark, and in the currency of these values. Integers come first."""
    currency = found[0] if (found := CURRENCY.search("".join(values))) else ""
    return [_formatted(mark, currency, is_whole) for is_whole in (True, False)]


@cache
def declared_number(mark: str, is_whole: bool) -> Notation:
    """Also takes what might otherwise be a code or a label: `007`, `+5`, `12%`."""
    digits = f"(?:{_grouped(mark)}|[0-9]+)"
    number = f"{digits}(?:[{mark}]0*)?" if is_whole else _with_fraction(digits, mark)
    return NumberNotation(_dtype(is_whole), _signed(number, f"(?:{CURRENCY.pattern}|%)", "+"), mark)


@cache
def _formatted(mark: str, currency: str, is_whole: bool) -> Notation:
    digits = f"(?:{_grouped(mark)}|0|[1-9][0-9]{{0,14}})"
    number = digits if is_whole else _with_fraction(digits, mark)
    pattern = _signed(number, currency and f"[{currency}]", "" if is_whole else "+")
    return NumberNotation(_dtype(is_whole), pattern, mark, currency)


def _grouped(mark: str) -> str:
    in_threes = f"[1-9][0-9]{{0,2}}(?:[{_OTHER_MARK[mark]}{_SPACES}'\u2019][0-9]{{3}}){{1,4}}"
    in_lakhs = "[1-9][0-9]?(?:,[0-9]{2}){1,5},[0-9]{3}"
    return f"{in_threes}|{in_lakhs}" if mark == "." else in_threes


def _with_fraction(digits: str, mark: str) -> str:
    return f"(?:{digits}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]{{1,3}})?"


def _signed(number: str, unit: str, plus: str) -> str:
    sign = f"[{_MINUS}{plus}]"
    before, after = (f"(?:{unit}[{_SPACES}]*)?", f"(?:[{_SPACES}]?{unit})?") if unit else ("", "")
    # Accountants put a loss in brackets.
    return rf"(?:{sign}?{before}|{before}{sign}){number}{after}|(?:\({before}|{before}\(){number}{after}\)"


def _dtype(is_whole: bool) -> pl.DataType:
    return pl.Int64() if is_whole else pl.Float64()
