"""Describes tables and columns, for hovers, hints and completion."""

from collections import defaultdict

import polars as pl

from spade_blocks.tables.kinds import is_table
from spade_blocks.tables.preview import first_rows
from spade_lsp.data_worker.budgets import Budgets
from spade_lsp.data_worker.lineage import few_origins
from spade_lsp.data_worker.reading import read_as_table
from spade_lsp.data_worker.values import DataFile, FileSet, KnownTable, StepResult, narrowest
from spade_lsp.snapshot.facts import Column, ColumnProfile, TableFacts
from spade_lsp.snapshot.request import ColumnQuery

_MOST_VALUES = 100
_LONGEST_VALUE = 500


def describe_tables(result: StepResult, budgets: Budgets) -> dict[str, TableFacts]:
    """Of each output whose every file is a known table."""
    described = {}
    for output, sets in _file_sets(result).items():
        if tables := _tables(sets, budgets):
            of_maps = (each.expansion.coverage for each in result.previews.values() if each.expansion)
            coverage = narrowest([result.coverage, *of_maps, *(each.coverage for each in sets if each)])
            if coverage == "all" or (coverage == "typical" and not any(table.columns_vary for table in tables)):
                described[output] = _describe(tables, is_complete=coverage == "all")
    return described


def profile_column(result: StepResult, query: ColumnQuery, budgets: Budgets) -> ColumnProfile | None:
    tables = _tables(_file_sets(result).get(query.output, []), budgets)
    parts = [table.frame[query.column].rename("value").to_frame() for table in tables if query.column in table.frame]
    try:
        values = pl.concat(parts, how="vertical_relaxed").to_series()
        return _profile(values, query.containing)
    except (pl.exceptions.PolarsError, ValueError):
        return None  # Lists, bytes, and items whose types do not mix.


def _profile(values: pl.Series, containing: str) -> ColumnProfile:
    present, dtype = values.drop_nulls(), values.dtype
    counts = present.value_counts().sort("count", "value", descending=[True, False])
    texts = counts.with_columns(pl.col("value").cast(pl.String))
    value = pl.col("value")
    is_wanted = value.str.to_lowercase().str.contains(containing.lower(), literal=True)
    commonest = texts.filter(is_wanted & (value.str.len_bytes() <= _LONGEST_VALUE)).head(_MOST_VALUES).rows()
    extremes = None
    if (dtype.is_numeric() or dtype.is_temporal()) and not present.is_empty():
        least, greatest = counts.select(least=value.min(), greatest=value.max()).cast(pl.String).row(0)
        extremes = least, greatest
    is_text = not (dtype.is_numeric() or dtype == pl.Boolean)
    return ColumnProfile(len(values), values.null_count(), counts.height, extremes, commonest, is_text)


def _file_sets(result: StepResult) -> dict[str, list[FileSet | None]]:
    found: dict[str, list[FileSet | None]] = defaultdict(list)
    given = [each for preview in result.previews.values() for each in (preview.outputs, *preview.item_outputs.values())]
    for outputs in given:
        for output, files in outputs.items():
            found[output].append(files)
    for sets in found.values():
        sets += [None for preview in result.previews.values() if not preview.outputs and not preview.item_outputs]
    return found


def _tables(sets: list[FileSet | None], budgets: Budgets) -> list[KnownTable]:
    files = [file for each in sets if each for file in each.files]
    if None in sets or not all(is_table(file.name) for file in files):
        return []
    tables = [_table(file, budgets) for file in files]
    return [] if None in tables else list(filter(None, tables))


def _table(file: DataFile, budgets: Budgets) -> KnownTable | None:
    return file.table or read_as_table(file, budgets).table


def _describe(tables: list[KnownTable], is_complete: bool) -> TableFacts:
    holders = defaultdict(list)
    for table in tables:
        for name in table.frame.columns:
            holders[name].append(table)
    columns = {name: _column(name, held, len(held) == len(tables)) for name, held in holders.items()}
    is_known = not any(table.is_repaired or table.extent == "assumed" for table in tables)
    shown = next((table.frame for table in tables if table.frame.height), tables[0].frame)
    head = [dict(zip(shown.columns, row, strict=True)) for row in (is_known and first_rows(shown)) or ()]
    return TableFacts(
        columns,
        sum(table.frame.height for table in tables) if is_known else None,
        not is_complete or any(table.extent != "whole" for table in tables),
        [[row.get(name, "") for name in columns] for row in head],
        len(tables),
    )


def _column(name: str, tables: list[KnownTable], is_in_every_item: bool) -> Column:
    known = (table.frame[name].dtype for table in tables if table.extent != "assumed" or name not in table.unsure_types)
    origins = tables[0].origins[name] if len(tables) == 1 else few_origins([table.origins[name] for table in tables])
    return Column(name, " or ".join(dict.fromkeys(map(str, known))), origins, is_in_every_item)
