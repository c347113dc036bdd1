"""Chooses a notation for a column of text, from the values that have been seen of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from spade_blocks.tables.inference import notations
from spade_blocks.tables.inference.dates import date_notations, declared_date
from spade_blocks.tables.inference.notations import (
    BOOLEAN,
    EMPTY,
    INTEGER,
    MISSING_SIGN,
    MISSING_WORDS,
    ONLY_MISSING,
    Notation,
)
from spade_blocks.tables.inference.numbers import declared_number, formatted_numbers
from spade_blocks.tables.options import DeclaredType, ReadOptions

_CODE_NAME = re.compile(
    r"(?:(?:^|[\W_])(?i:tract|id|geoid|code|fips|version|icd)|[a-z](?:Tract|Id|ID|Code))(?i:[\W_]?(?:no|number|\d+))?$"
)
_WHOLE_AS_FLOAT = re.compile(r"[0-9]{1,15}\.0")


@dataclass
class TextColumn:
    index: int
    name: str
    sample: list[str]
    """Trimmed values, none of them empty: the first ones, and later ones that ruled a notation out."""
    options: ReadOptions
    ruled_out: dict[Notation, str] = field(default_factory=dict)
    """With a value that does not fit."""

    @property
    def declared(self) -> DeclaredType | None:
        return next((each for each in self.options.types if each.column == self.name), None)

    @property
    def missing_signs(self) -> list[str]:
        """Those that are assumed to mean missing, unless the column is text."""
        if not self.options.tidies or self.options.missing is not None:
            return []
        return sorted(set(filter(MISSING_SIGN.fullmatch, self.sample)).difference(MISSING_WORDS))

    @property
    def missing(self) -> list[str]:
        return [*MISSING_WORDS, *self.missing_signs, *(self.options.missing or ())] if self.options.tidies else []

    @property
    def values(self) -> list[str]:
        missing = set(self.missing)
        return [value for value in self.sample if value not in missing]

    @property
    def text(self) -> pl.Expr:
        """Trimmed, and null where it is missing."""
        return self._without(["", *self.missing])

    @property
    def trimmed(self) -> pl.Expr:
        return self._without([""])

    @property
    def is_named_as_code(self) -> bool:
        return self.options.tidies and bool(_CODE_NAME.search(self.name))

    def misfit(self) -> str:
        """The first value that, with those before it, leaves no notation."""
        values = self.values
        firsts = (replace(self, sample=values[: count + 1], ruled_out={}) for count in range(len(values)))
        return next((each.sample[-1] for each in firsts if not each.fitting()), [*values, *self.ruled_out.values()][-1])

    def fitting(self) -> list[Notation]:
        """None for text, and two if they differ only by convention."""
        values = self.values
        for rivals in self._choices(values):
            if fitting := [each for each in rivals if each not in self.ruled_out and each.fits(values)]:
                return fitting
        return []

    def _without(self, values: Sequence[str]) -> pl.Expr:
        trimmed = pl.nth(self.index).str.strip_chars()
        return pl.when(~trimmed.is_in(values)).then(trimmed)

    def _choices(self, values: Sequence[str]) -> Iterator[Sequence[Notation]]:
        """Narrowest first."""
        if declared := self.declared:
            yield from _declared_choices(declared, values, self._marks(values))
            return
        yield from ([ONLY_MISSING if self.sample else EMPTY], [BOOLEAN], [INTEGER])
        if not self.options.tidies:
            yield from ([notations.FLOAT], [notations.FLOAT_OR_NAN])
        # As a number, the tract 9501.10 would lose a digit. pandas writes ids as 17.0 if one is missing.
        elif not self.is_named_as_code or all(map(_WHOLE_AS_FLOAT.fullmatch, values)):
            if any("e" in value.lower() for value in values):
                yield [notations.DIGITS_AND_E]
            if not _are_labels(values):
                yield [each for mark in self._marks(values) if (each := self._narrowest_number(mark, values))]
            yield date_notations(values)

    def _marks(self, values: Sequence[str]) -> str:
        return self.options.decimal or (".," if re.search("[.,]", "".join(values)) else ".")

    def _narrowest_number(self, mark: str, values: Sequence[str]) -> Notation | None:
        integer, decimal = formatted_numbers(mark, values)
        numbers = [integer, notations.EXACT_FLOAT, decimal] if mark == "." else [integer, decimal]
        return next((each for each in numbers if each not in self.ruled_out and each.fits(values)), None)


def _are_labels(values: Sequence[str]) -> bool:
    """Such as the telephone number `+15551234`, or `(1)` and `(2)`."""
    is_signed = any(value[0] in "-\u2212" or "." in value or "," in value for value in values)
    return all(value[0] == "(" for value in values) or (any(value[0] == "+" for value in values) and not is_signed)


def _declared_choices(declared: DeclaredType, values: Sequence[str], marks: str) -> Iterator[Sequence[Notation]]:
    match declared.type:
        case "boolean":
            yield [notations.YES_OR_NO]
        case "integer":
            yield [declared_number(mark, is_whole=True) for mark in marks]
        case "number":
            yield [declared_number(mark, is_whole=False) for mark in marks]
            yield [notations.EXACT_FLOAT] if "." in marks else []
        case "date" | "datetime" if declared.format:
            yield [declared_date(declared.format)]
        case "date" | "datetime":
            yield from ([ONLY_MISSING], [each for each in date_notations(values) if each.dtype != pl.Time])
