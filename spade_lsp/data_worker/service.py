"""The functions that are called in the worker's process. It holds one evaluation at a time, and the results of many.

The caller imports this module too, to name them, so all that is slow to import is left to the calls.
"""

import os
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from spade_lsp.data_worker.budgets import Budgets
from spade_lsp.snapshot.facts import ColumnProfile
from spade_lsp.snapshot.listing import Listing, PreviewQuery
from spade_lsp.snapshot.request import ColumnQuery, DataReply, DataRequest

if TYPE_CHECKING:
    from spade_lsp.data_worker.evaluation import Evaluator

_TABLE_BLOCK = re.compile(r"\b(table\.|base\.(?!map_|reduce_collection))")

_evaluation: Iterator[DataReply] = iter(())


def slow_imports(pipeline: str | None) -> list[str]:
    """What is worth importing ahead, by a glance at the pipeline's text. A call imports anything else that it needs."""
    needs_polars = pipeline is None or _TABLE_BLOCK.search(pipeline) is not None
    return ["spade_lsp.data_worker.evaluation", *["spade_lsp.data_worker.table_blocks"] * needs_polars]


def begin(request: DataRequest, skipped: dict[int, str]) -> DataReply:
    """Abandons the evaluation before. `skipped` says why each of those tasks is not to be tried again."""
    global _evaluation
    silence_stderr()
    _evaluation = _evaluator().evaluate(request, skipped)
    return next(_evaluation)


def advance() -> DataReply | None:
    """Does the task that the last call announced. None in a worker that has been restarted since."""
    return next(_evaluation, None)


def profile(query: ColumnQuery) -> ColumnProfile | None:
    from spade_lsp.data_worker.profiles import profile_column

    result = _evaluator().result(query.version)
    return profile_column(result, query, _evaluator().budgets) if result else None


def export(query: PreviewQuery) -> Listing | None:
    from spade_lsp.data_worker.exporting import export_preview

    result = _evaluator().result(query.version)
    return export_preview(result, query) if result else None


def silence_stderr() -> None:
    """Polars prints its panics and warnings, and our stderr is the user's terminal."""
    with open(os.devnull, "wb") as nothing:
        os.dup2(nothing.fileno(), 2)


@cache
def _evaluator() -> "Evaluator":
    from spade_lsp.data_worker.evaluation import Evaluator

    return Evaluator(Budgets())
