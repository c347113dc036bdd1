"""Checks the args of a user's block, as far as its manifest says what they mean. The block itself never runs."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from spade_blocks.args.mentions import column_mentions
from spade_blocks.args.parsing import JsonRecord, parse_arg
from spade_blocks.args.text import ArgText
from spade_blocks.findings import BlockError, Finding
from spade_lsp.data_worker.file_blocks import production_of
from spade_lsp.data_worker.missing_files import missing_file, nearest_existing
from spade_lsp.data_worker.scope import Scope
from spade_lsp.data_worker.values import FileSet, Preview, StepResult
from spade_lsp.snapshot.facts import DataProblem
from spade_lsp.snapshot.request import Step


def check_user_block(step: Step, inputs: dict[str, FileSet | None], result: StepResult, scope: Scope) -> Preview:
    problems = [DataProblem(each, step.block, is_failure=False) for each in _missing_files(step, result, scope)]
    return Preview(problems=[*problems, *_unknown_columns(step, inputs, scope)])


def check_user_args(step: Step) -> Iterator[DataProblem]:
    """Only JSON, since the block may take another dialect of SQL, or a longer delimiter."""
    for name, declaration in step.declarations.items():
        value = step.args.get(name)
        if declaration.syntax in ("json-list", "json-records") and isinstance(value, str) and value.strip():
            try:
                entries = parse_arg(name, value, declaration) if value.strip() != "[]" else []
            except BlockError as error:
                yield DataProblem(error.finding, step.block, is_failure=False)
                continue
            records = [each for each in entries if isinstance(each, JsonRecord)] if isinstance(entries, list) else []
            unknown = (finding for record in records for finding in record.unknown_keys if declaration.fields)
            yield from (DataProblem(finding, step.block, is_failure=False) for finding in unknown)


def _missing_files(step: Step, result: StepResult, scope: Scope) -> Iterator[Finding]:
    for name, declaration in step.declarations.items():
        path = scope.local_path(step.args.get(name)) if declaration.syntax in ("read-file", "read-folder") else None
        if path is None:
            continue
        scope.watch(result, path, nearest_existing(path))
        if not _exists(path) and production_of(step, path, scope) == "no":
            yield missing_file(ArgText.of(name, step.args[name]), path, declaration.syntax == "read-folder")


def _exists(path: Path) -> bool:
    return os.path.exists(path) or ("**" in str(path) or next(glob.iglob(str(path)), None) is not None)


def _unknown_columns(step: Step, inputs: dict[str, FileSet | None], scope: Scope) -> Iterator[DataProblem]:
    """A name may belong to any input, so all of them must be known."""
    mentions = [
        each
        for name, declaration in step.declarations.items()
        for each in column_mentions(name, step.args.get(name), declaration)
    ]
    if not mentions or not inputs or not all(files and files.coverage == "all" for files in inputs.values()):
        return
    from spade_blocks.tables.model import Table  # These import Polars.
    from spade_lsp.data_worker.reading import read_as_table
    from spade_lsp.data_worker.table_inputs import TableInput
    from spade_lsp.data_worker.unknown_columns import explain_unknown_column, is_excused

    readings = [read_as_table(file, scope.budgets) for files in inputs.values() if files for file in files.files]
    tables = [TableInput("", table, Table(table.frame.lazy())) for table, _, _ in readings if table]
    known = {name for each in tables for name in each.known.frame.columns}
    known |= {each.name for each in mentions if each.syntax == "new-column"}
    # Other dialects of SQL ignore case, and take double quotes for text.
    folded = {name.casefold() for name in known}
    for each in mentions if tables and len(tables) == len(readings) else ():
        is_tolerated = each.sql and (
            each.name.casefold() in folded or each.source.startswith('"') or not each.sql.is_row_wise
        )
        if each.name not in known and not is_tolerated and not is_excused(each.name, tables):
            problem = DataProblem(Finding("unknown-column", "", each.source.location, each.name), step.block, False)
            yield explain_unknown_column(problem, mentions, tables[:1])
