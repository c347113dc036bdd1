"""Reads JSON as a table. Its values have types of their own, so `"007"` and `"12"` stay text."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import polars as pl

from spade_blocks.findings import BlockError, Finding
from spade_blocks.tables.declared_types import apply_declared_types, null_missing
from spade_blocks.tables.grids import read_grid
from spade_blocks.tables.model import TableFile, TableResult
from spade_blocks.tables.options import ReadOptions
from spade_blocks.tables.records.documents import documents
from spade_blocks.tables.records.layouts import find_rows
from spade_blocks.tables.records.shapes import JsonShape, as_text
from spade_blocks.tables.text_columns import infer_types
from spade_blocks.wording import quoted

_BATCH_ROWS = 20_000
_TIMES_SLOWER_THAN_CSV = 4


def read_json(file: TableFile, options: ReadOptions, *, checked: bool) -> TableResult:
    if file.limit:
        file.limit.require(_TIMES_SLOWER_THAN_CSV * file.path.stat().st_size)
    try:
        first = list(islice(documents(file, options), 2))
        if len(first) != 1 or file.path.suffix.lower() in (".jsonl", ".ndjson"):
            return _read_rows(partial(documents, file, options), file, options, checked)
        rows, warnings = find_rows(first[0], file.label, options)
        result = _read_rows(lambda: rows, file, options, checked)
    except RecursionError as error:
        raise BlockError("unreadable-table", f"{file.label} is nested too deeply to be a table") from error
    except UnicodeError as error:
        raise BlockError("unreadable-table", f"{file.label} has an escape for half a character") from error
    return replace(result, warnings=[*warnings, *result.warnings])


def _read_rows(rows: Callable[[], Iterable[Any]], file: TableFile, options: ReadOptions, checked: bool) -> TableResult:
    """Goes over the rows twice: for their types, and for their values."""
    shape = JsonShape()
    for batch in _batches(rows()):
        shape.add(batch)
    if shape.kinds == {list}:
        cells = (["" if value is None else as_text(value) for value in row or ()] for row in rows())
        return read_grid(cells, file._replace(limit=None), options, checked=checked)
    if shape.kinds == {dict} and shape.fields:
        shapes, parts = shape.fields, [shape.columns(batch) for batch in _batches(rows())]
    elif shape.kinds & {dict, list} and len(shape.kinds) > 1:
        raise BlockError("unreadable-table", f"{file.label} has records mixed with other values, so it is no table")
    elif dict not in shape.kinds:
        shapes, parts = {"value": shape}, [shape.series("value", batch).to_frame() for batch in _batches(rows())]
    else:
        parts = []
    if not parts:
        return TableResult(pl.LazyFrame(), [Finding("assumed-format", f"{file.label} has no records")])
    return _typed(pl.concat(parts).lazy(), shapes, file.label, options)


def _typed(frame: pl.LazyFrame, shapes: dict[str, JsonShape], label: str, options: ReadOptions) -> TableResult:
    mixed = [name for name, shape in shapes.items() if len(shape.kinds) > 1 and shape.dtype == pl.String]
    if options.tidies:
        texts = [name for name, shape in shapes.items() if shape.kinds == {str}]
        frame = infer_types(null_missing(frame, options.missing), texts, options, only_dates=True)
        frame = infer_types(frame, mixed, replace(options, decimal=options.decimal or "."))
    frame = apply_declared_types(frame, options, label)
    schema, declared = frame.collect_schema(), {each.column for each in options.types}
    remedy = "with `types` or `missing` of table.read, you can give it another type"
    warnings = [
        Finding(
            "numbers-as-text", f"column {quoted(name)} of {label} mixes types, so it is text; {remedy}", column=name
        )
        for name in mixed
        if schema[name] == pl.String and name not in declared and shapes[name].kinds & {int, float}
    ]
    return TableResult(frame, warnings)


def _batches(rows: Iterable[Any]) -> Iterator[list[Any]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, _BATCH_ROWS)):
        yield batch
