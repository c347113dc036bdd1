"""The functions that are called in the viewer's process.

The caller imports this module too, to name them, so all that is slow to import is left to the calls.
"""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from spade_blocks.findings import BlockError
from spade_blocks.wording import cause_of
from spade_lsp.data_worker.scratch import scratch_folder_of
from spade_lsp.data_worker.service import silence_stderr
from spade_lsp.snapshot.contents import (
    Content,
    ContentQuery,
    Distribution,
    DistributionQuery,
    Rows,
    RowsQuery,
    Unviewable,
)

_Answer = TypeVar("_Answer")

_SORT_MEGABYTES = 150


def content(query: ContentQuery) -> Content | Unviewable:
    _prepare()
    from spade_lsp.data_worker.viewer.contents import read_content

    return _explained(query.path, read_content)


def rows(query: RowsQuery) -> Rows | Unviewable:
    _prepare()
    from spade_lsp.data_worker.viewer.paging import open_table

    return _explained(query.path, lambda path: open_table(path).page(query))


def distribution(query: DistributionQuery) -> Distribution | Unviewable:
    _prepare()
    from spade_lsp.data_worker.viewer.distributions import distribution_of
    from spade_lsp.data_worker.viewer.paging import open_table

    return _explained(query.path, lambda path: distribution_of(open_table(path).column(query.column, query.search)))


@cache
def _prepare() -> None:
    """Comes before Polars is imported, which reads its settings once. A large sort then spills to the disk."""
    silence_stderr()
    os.environ["POLARS_OOC_MEMORY_BUDGET_MB"] = str(_SORT_MEGABYTES)
    os.environ["POLARS_OOC_SPILL_DIR"] = str(scratch_folder_of(_prepare))


def _explained(path: str, read: Callable[[Path], _Answer]) -> _Answer | Unviewable:
    from spade_blocks.tables.model import explaining_data_errors

    try:
        with explaining_data_errors():
            return read(Path(path))
    except FileNotFoundError:
        return Unviewable(f"{Path(path).name} is no longer there")
    except BlockError as error:
        return Unviewable(error.finding.message)
    except OSError as error:
        return Unviewable(cause_of(error))
