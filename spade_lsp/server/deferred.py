"""Lets a handler answer at once when it can, and wait for the data worker when it must.

An `async` handler would always run later, after edits that its request does not know of.
"""

import inspect
from collections.abc import Awaitable, Callable, Generator
from typing import Any, TypeAlias, TypeVar

from spade_lsp.analysis.model import Analysis
from spade_lsp.server.core import Server
from spade_lsp.server.documents import OpenDocument

_Params = TypeVar("_Params")
_Result = TypeVar("_Result")

Deferrable: TypeAlias = _Result | Awaitable[_Result]

PATIENCE_SECONDS = 3
"""Enough for the worker to start. Other messages are handled meanwhile."""


def deferrable(server: Server, handler: Callable[[Server, _Params], Any]) -> Callable[[_Params], Any]:
    def respond(params: _Params) -> Generator[Any, Any, Any]:
        result = handler(server, params)
        return (yield resolved, (result,), None) if inspect.isawaitable(result) else result

    return respond


async def resolved(result: Deferrable[_Result]) -> _Result:
    return await result if isinstance(result, Awaitable) else result


def once_known(
    server: Server,
    document: OpenDocument,
    is_ready: Callable[[Analysis], object],
    answer: Callable[[], Deferrable[_Result | None]],
) -> Deferrable[_Result | None]:
    """Calls `answer` when the snapshot is ready, or will not be soon. None if the text has changed by then."""
    source = document.source

    def can_answer() -> bool:
        return document.source is not source or bool(is_ready(server.analysis_of(document)))

    async def later() -> _Result | None:
        await server.data.wait_until(document, can_answer, PATIENCE_SECONDS)
        return await resolved(answer()) if document.source is source else None

    return later() if server.data.is_busy_with(document) and not can_answer() else answer()


def has_all_facts(analysis: Analysis) -> bool:
    return all(map(analysis.facts_of, analysis.blocks))
