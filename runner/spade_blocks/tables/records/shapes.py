"""Finds the one type that holds every value at a place in JSON records.

Polars' own inference rounds long integers, and turns `true` among numbers into 1.
"""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

_LARGEST_EXACT_FLOAT = 2**53
_LARGEST_INTEGER = 2**63 - 1


@dataclass
class JsonShape:
    kinds: set[type] = field(default_factory=set)
    largest_integer: int = 0
    fields: dict[str, "JsonShape"] = field(default_factory=dict)
    element: "JsonShape | None" = None

    def add(self, values: list[Any]) -> None:
        kinds = set(map(type, values)) - {type(None)}
        self.kinds |= kinds
        if int in kinds:
            self.largest_integer = max(self.largest_integer, *(abs(each) for each in values if type(each) is int))
        if list in kinds:
            self.element = self.element or JsonShape()
            self.element.add([inner for each in values if type(each) is list for inner in each])
        if dict in kinds:
            by_name: dict[str, list[Any]] = {}
            for record in (each for each in values if type(each) is dict):
                for name, value in record.items():
                    by_name.setdefault(name, []).append(value)
            for name, inner in by_name.items():
                self.fields.setdefault(name, JsonShape()).add(inner)

    @cached_property
    def dtype(self) -> pl.DataType:
        """Text if no other type fits. Ask only once all the values are added."""
        if self.kinds == {bool}:
            return pl.Boolean()
        if self.kinds == {int} and self.largest_integer <= _LARGEST_INTEGER:
            return pl.Int64()
        if self.kinds in ({float}, {int, float}) and self.largest_integer <= _LARGEST_EXACT_FLOAT:
            return pl.Float64()
        if self.kinds == {list} and self.element:
            return pl.List(self.element.dtype)
        if self.kinds == {dict} and self.fields:
            return pl.Struct({name: shape.dtype for name, shape in self.fields.items()})
        return pl.String()

    def series(self, name: str, values: list[Any]) -> pl.Series:
        if self.kinds <= {str} or not (self.dtype.is_nested() or self.dtype == pl.String):
            series = pl.Series(name, values, self.dtype)
            # Python writes a missing number as NaN, which JSON does not have.
            return series.fill_nan(None) if self.dtype == pl.Float64 else series
        if self.dtype == pl.String:
            return pl.Series(name, [None if each is None else as_text(each) for each in values], pl.String)
        is_present = pl.Series([each is not None for each in values], dtype=pl.Boolean)
        return pl.select(pl.when(is_present).then(self._nested(values)).alias(name)).to_series()

    def columns(self, records: list[Any]) -> pl.DataFrame:
        return pl.DataFrame(
            {
                name: shape.series(name, [each.get(name) if each else None for each in records])
                for name, shape in self.fields.items()
            }
        )

    def _nested(self, values: list[Any]) -> pl.Series:
        if self.element is None:
            return self.columns(values).to_struct()
        elements = self.element.series("", [inner for each in values for inner in each or ()])
        lengths = pl.lit(pl.Series([len(each or ()) for each in values], dtype=pl.Int64))
        return pl.select(
            pl.lit(elements.implode()).first().list.slice(lengths.cum_sum() - lengths, lengths)
        ).to_series()


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
