"""Runs one invocation of a table block in memory, and keeps what it finds and what it gives."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import polars as pl

from spade_blocks.args.columns import is_pattern
from spade_blocks.args.mentions import ColumnMention, column_mentions
from spade_blocks.findings import BlockError, Finding
from spade_blocks.registry import BLOCKS
from spade_blocks.tables.model import Derivation, NewColumn, TableResult, explaining_data_errors
from spade_lsp.data_worker import joins, lineage, lints
from spade_lsp.data_worker.certainty import is_certain, with_caveat
from spade_lsp.data_worker.reading import read_with
from spade_lsp.data_worker.recovery import MOST_ATTEMPTS, RepairedArgs
from spade_lsp.data_worker.scope import Scope
from spade_lsp.data_worker.table_inputs import TableInput, problems_of_reading, read_inputs
from spade_lsp.data_worker.unknown_columns import explain_unknown_column, is_excused, parts_of_listed_name
from spade_lsp.data_worker.values import DataFile, FileSet, KnownTable, Preview
from spade_lsp.snapshot.facts import DataProblem
from spade_lsp.snapshot.request import Step


def preview_table_block(
    step: Step, inputs: dict[str, FileSet | None], scope: Scope, items: int, is_stand_in: bool
) -> Preview:
    invocation = _TableInvocation(step, scope, items, is_stand_in)
    if BLOCKS[step.name].takes == "table-files":
        invocation.read(next(filter(None, inputs.values())))
    else:
        invocation.run(inputs)
    return invocation.preview


class _TableInvocation:
    def __init__(self, step: Step, scope: Scope, items: int, is_stand_in: bool) -> None:
        self.preview = Preview()
        self._step, self._scope, self._is_stand_in = step, scope, is_stand_in
        self._block = BLOCKS[step.name]
        self._function = self._block.load(self._block.implementation)
        self._args = RepairedArgs(step)
        self._sample_rows = max(scope.budgets.sample_rows // items, min(100, scope.budgets.sample_rows))
        self._most_cells = scope.budgets.table_cells // items
        self._inputs: list[TableInput] = []
        self._excused: set[str] = set()
        self._placeholders: set[str] = set()
        """Unknown columns that were added as nulls, to get past them."""

    def read(self, given: FileSet) -> None:
        """For the block whose job is reading."""

        def attempt(file: DataFile) -> None:
            reader = partial(self._function, **self._args.parsed_for(self._function))
            reading = read_with(reader, file, self._scope.budgets)
            if reading.error and reading.error.location:
                raise BlockError.of(reading.error)
            problems = problems_of_reading(self._step, file, reading) if not self._is_stand_in else []
            self.preview.problems += [each for each in problems if self._args.is_new(each.finding)]
            # Once its header is read as one, it will have other columns.
            if reading.table and not any(each.code == "suspect-header" and each.location for each in reading.warnings):
                self.preview.size = int(reading.table.frame.estimated_size())
                self._give(replace(reading.table, is_repaired=reading.table.is_repaired or self._args.is_repaired))

        if len(given.files) == 1:
            self._until_it_works(partial(attempt, given.files[0]))

    def run(self, given: dict[str, FileSet | None]) -> None:
        self._inputs, problems = read_inputs(self._step, given, self._scope.budgets, self._is_stand_in)
        self.preview.problems += problems
        if self._inputs and not self._until_it_works(self._attempt) and self._block.keeps_columns:
            self._assume_columns_are_kept()

    def _until_it_works(self, attempt: Callable[[], None]) -> bool:
        for _ in range(MOST_ATTEMPTS):
            try:
                with explaining_data_errors():
                    attempt()
            except BlockError as error:
                if not self._recover(error.finding):
                    break
            else:
                return True
        return False

    def _attempt(self) -> None:
        result = self._call()
        warnings = [*result.warnings]
        input_rows = sum(each.known.frame.height for each in self._inputs if each.is_first_port)
        if result.derivation.joined:
            matches = joins.count_matches(result.derivation)
            self.preview.join = matches.facts
            warnings += matches.warnings
            if matches.rows * sum(len(each.table.schema) for each in self._inputs) > self._most_cells:
                self._warn(warnings)
                self._inputs = [each.cut_to(int(self._sample_rows**0.5)) for each in self._inputs]
                result, warnings = self._call(), []
        with result.computing() as lazy:
            most_rows = max(self._most_cells // max(len(lazy.collect_schema()), 1), self._sample_rows)
            frame = lazy.head(most_rows + 1).collect()
        self._warn([*warnings, *lints.check_values(result.derivation, self._inputs)])
        self.preview.is_conclusive = self._is_exact and all(each.known.extent == "whole" for each in self._inputs)
        self.preview.input_rows = input_rows
        self.preview.handling = lineage.handling_of(result.derivation, self._inputs, frame.columns)
        self._finish(result, frame, is_cut=frame.height > (self._sample_rows if self._scope.is_full else most_rows))

    def _call(self) -> TableResult:
        tables = {port: [each.table for each in self._inputs if each.port == port] for port in self._block.wired_inputs}
        given = {
            port: each if self._block.wired_inputs[port] == "collection" else each[0] for port, each in tables.items()
        }
        result: TableResult = self._function(**given, **self._args.parsed_for(self._function))
        return result

    def _finish(self, result: TableResult, frame: pl.DataFrame, is_cut: bool) -> None:
        self.preview.has_run = True
        # Gathering copies the rows, where a slice would keep all of them in memory.
        frame = frame[list(range(self._sample_rows))] if is_cut else frame
        table = lineage.derive_table(self._step, self._inputs, result.derivation, frame, is_cut)
        if table is None:
            return
        dropped = {name for name, lost in table.lost.items() if lost.step is self._step}
        if dropped and self._placeholders:
            return  # Any of the dropped columns may be the one that was meant.
        if self._args.is_repaired or self._placeholders:
            placeholders = self._placeholders.intersection(frame.columns) - result.derivation.new_columns.keys()
            table = replace(
                table,
                frame=frame.drop(pl.selectors.by_name(placeholders)),
                extent=table.extent if self._is_exact else "assumed",
                excused=table.excused | self._excused | (dropped if self._args.is_guess else set()),
                is_repaired=True,
            )
        self.preview.size = lineage.added_bytes(table, self._inputs)
        self._give(table, result)

    def _give(self, table: KnownTable, result: TableResult | None = None) -> None:
        self.preview.has_run = True
        if self._is_stand_in:
            table = replace(table, extent="assumed", unsure_types=frozenset(table.frame.columns))
        csv_format = result.csv_format if result else None
        name = "result.csv" if csv_format else "result.parquet"
        self.preview.outputs["result"] = FileSet([DataFile(name, self._step.block, table=table, csv_format=csv_format)])

    def _recover(self, finding: Finding) -> bool:
        """Reports the fault if it is certain, and returns whether another attempt can get further."""
        problem, name = self._problem(finding, is_failure=finding.code != "unknown-key"), finding.column
        if finding.code != "unknown-column" or name is None or not self._inputs:
            self._report(problem)
            if finding.code == "invalid-json" and finding.fixes:
                self._excused.add(f"_{self._args.written_at(finding.location)}")
            return self._args.repair(finding)
        problem = explain_unknown_column(problem, self._mentions, self._inputs)
        if name not in self._excused and not is_excused(name, self._inputs):
            self._report(problem)
        self._excused |= {name, *parts_of_listed_name(name, self._inputs)}
        if not problem.items and self._args.repair(problem.finding):
            return True
        self._args.note(finding)
        is_progress = name not in self._placeholders and not is_pattern(name)
        self._placeholders.add(name)
        self._inputs = [each.with_placeholder(name) if is_progress else each for each in self._inputs]
        return is_progress

    def _assume_columns_are_kept(self) -> None:
        made = {each.name: each.source.location for each in self._mentions if each.syntax == "new-column"}
        try:
            self._args.parsed_for(self._function)
        except BlockError:
            if any(arg.syntax == "json-records" for arg in self._block.args.values()):
                return  # The names of the new columns cannot be read.
        frame = self._inputs[0].known.frame.drop(pl.selectors.by_name(self._placeholders))
        frame = frame.with_columns(pl.Series(name, [None] * frame.height, pl.Null) for name in made)
        derivation = Derivation({name: NewColumn("written", location) for name, location in made.items()})
        if table := lineage.derive_table(self._step, self._inputs, derivation, frame, is_cut=False):
            unsure, excused = table.unsure_types.union(made), table.excused | self._excused
            self._give(replace(table, extent="assumed", unsure_types=unsure, excused=excused, is_repaired=True))
            self.preview.has_run = False

    def _warn(self, warnings: list[Finding]) -> None:
        for warning in warnings:
            self._report(self._problem(warning, is_failure=False))

    def _problem(self, finding: Finding, is_failure: bool) -> DataProblem:
        origins = lineage.origin_keys(finding.column, self._inputs)
        return DataProblem(finding, self._step.block, is_failure, origins)

    def _report(self, problem: DataProblem) -> None:
        finding, tables = problem.finding, [each.known for each in self._inputs]
        if self._args.is_new(finding) and is_certain(finding, tables, self._mentions):
            self.preview.problems.append(problem._replace(finding=with_caveat(finding, tables)))

    @property
    def _is_exact(self) -> bool:
        return not self._placeholders and not self._args.is_guess

    @property
    def _mentions(self) -> list[ColumnMention]:
        values = self._args.values
        return [each for name, arg in self._block.args.items() for each in column_mentions(name, values.get(name), arg)]
