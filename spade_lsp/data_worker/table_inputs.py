"""The tables that an invocation is given."""

import io
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from spade_blocks.findings import Finding
from spade_blocks.registry import BLOCKS
from spade_blocks.tables.model import Table
from spade_blocks.wording import quoted
from spade_lsp.data_worker.budgets import Budgets
from spade_lsp.data_worker.reading import read_as_table
from spade_lsp.data_worker.values import Coverage, DataFile, FileReading, FileSet, KnownTable, weakest
from spade_lsp.snapshot.facts import DataProblem
from spade_lsp.snapshot.request import Step


class TableInput(NamedTuple):
    port: str
    known: KnownTable
    table: Table
    """As the block takes it."""
    is_first_port: bool = True
    key: str | None = None
    """Of its item or file, in a collection."""
    coverage: Coverage = "all"
    """Of that collection."""
    is_unknown: bool = False
    """Whether it is a copy of another input, so that the keys of a join are checked against the side that is known."""

    def holding(self, known: KnownTable) -> "TableInput":
        return self._replace(known=known, table=Table(_scanned(known.frame), self.table.label))

    def cut_to(self, rows: int) -> "TableInput":
        known = self.known
        return self.holding(replace(known, frame=known.frame.head(rows), extent=weakest([known.extent, "sample"])))

    def with_placeholder(self, name: str) -> "TableInput":
        known = self.known
        if name in known.frame.columns:
            return self
        frame = known.frame.with_columns(pl.Series(name, [None] * known.frame.height, pl.Null))
        return self.holding(replace(known, frame=frame, extent="assumed", unsure_types=known.unsure_types | {name}))


def read_inputs(
    step: Step, given: dict[str, FileSet | None], budgets: Budgets, is_stand_in: bool
) -> tuple[list[TableInput], list[DataProblem]]:
    """No tables unless the block can be called with them."""
    block, inputs, problems = BLOCKS[step.name], list[TableInput](), list[DataProblem]()
    for number, (port, kind) in enumerate(block.wired_inputs.items()):
        files = given.get(port)
        if files is None or (kind != "collection" and len(files.files) != 1):
            continue
        readings = [read_as_table(file, budgets) for file in files.files]
        for file, reading in zip(files.files, readings, strict=True):
            problems += problems_of_reading(step, file, reading) if not is_stand_in else []
        tables = [reading.table for reading in readings if reading.table]
        for index, known in enumerate(tables if len(tables) == len(readings) else ()):
            key = (files.keys[index] if files.keys else files.files[index].name) if kind == "collection" else None
            label = block.label_of(port) if key is None else f"item {quoted(key)}"
            known = _doubted(known) if is_stand_in else known
            known = known if files.coverage == "all" else replace(known, extent=weakest([known.extent, "sample"]))
            inputs.append(
                TableInput(port, known, Table(_scanned(known.frame), label), number == 0, key, files.coverage)
            )
    unknown = block.wired_inputs.keys() - {each.port for each in inputs}
    inputs += [
        each.holding(_doubted(each.known))._replace(port=port, is_unknown=True)
        for port in unknown
        for each in inputs[:1]
    ]
    return inputs, problems


def problems_of_reading(step: Step, file: DataFile, reading: FileReading) -> list[DataProblem]:
    """They belong to the block that names the file, unless the reader has the args that settle them."""
    problems, earlier = [], Counter[object]()
    for finding in [*reading.warnings, *filter(None, [reading.error])]:
        named = (file.block, file.location) if file.location and not finding.location else None
        is_moved = named is not None and file.block != step.block and _has_args_for(step, finding)
        block, location = named if named and not is_moved else (step.block, finding.location)
        origins = reading.table.origins.get(finding.column or "", ()) if reading.table else ()
        located = replace(finding, location=location)
        keys = frozenset(origin.key for origin in origins)
        problem = DataProblem(located, block, finding is reading.error, keys, is_of_file=True)
        problems.append(problem._replace(ordinal=earlier[problem.identity], file=named if is_moved else None))
        earlier[problem.identity] += 1
    return problems


def _has_args_for(step: Step, finding: Finding) -> bool:
    return step.name == "table.read" or any(fix.location.arg in step.declarations for fix in finding.fixes)


def _doubted(table: KnownTable) -> KnownTable:
    return replace(table, extent="assumed", unsure_types=frozenset(table.frame.columns))


def _scanned(frame: pl.DataFrame) -> pl.LazyFrame:
    """Polars computes nothing on an empty Parquet file, so a run gets past faults that an empty frame would raise."""
    if not frame.is_empty():
        return frame.lazy()
    frame.write_parquet(stored := io.BytesIO())
    return pl.scan_parquet(stored.getvalue())
