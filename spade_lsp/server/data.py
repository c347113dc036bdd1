"""Keeps each open pipeline's snapshot up to date, without ever making a keystroke wait for it."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from spade_lsp.data_worker import service
from spade_lsp.server.documents import OpenDocument
from spade_lsp.snapshot.facts import BlockFacts, ColumnProfile, Snapshot
from spade_lsp.snapshot.listing import Listing, PreviewQuery
from spade_lsp.snapshot.request import ColumnQuery, DataReply, DataRequest
from spade_lsp.snapshot.stamps import any_changed

if TYPE_CHECKING:
    from spade_lsp.workspace.data_reader import DataReader  # Slow to import, and the first diagnostics need none of it.

_Query = TypeVar("_Query")
_Answer = TypeVar("_Answer")

_BURST_SECONDS = 0.002
_SEARCH_SECONDS = 0.2
"""The search for collections goes first, since what it finds can change the request."""
_POLL_SECONDS = 1.0

_log = logging.getLogger(__name__)


class DataHost(Protocol):
    """What the server does for its `DataService`."""

    documents: dict[str, OpenDocument]

    def data_request(self, document: OpenDocument) -> DataRequest: ...
    def snapshot_changed(self, document: OpenDocument, has_other_problems: bool) -> None: ...
    def previews_changed(self, document: OpenDocument) -> None: ...
    def report_bug(self) -> None: ...
    def in_background(self, work: Coroutine[Any, Any, None]) -> "asyncio.Task[None]": ...


class DataService:
    def __init__(self, host: DataHost) -> None:
        self._host = host
        self._pending: dict[OpenDocument, None] = {}
        """The latest comes last, and is served first."""
        self._current: OpenDocument | None = None
        self._is_overtaken = False
        """Whether any document has changed since work on the current one began."""
        self._wanted: frozenset[int] | None = None
        """While a newer text of the current document waits, the fingerprints of its steps."""
        self._timer: asyncio.TimerHandle | None = None
        self._work: asyncio.Task[None] | None = None
        self._poll: asyncio.Task[None] | None = None
        self._is_closed = False
        self._turn = asyncio.Lock()
        self._progressed = asyncio.Event()

    def note_change(self, document: OpenDocument) -> None:
        self._pending.pop(document, None)
        self._pending[document] = None
        self._is_overtaken = True
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def ask_soon(self, is_searching: bool = False) -> None:
        """About the documents that have changed, unless another edit of the same burst comes first."""
        if self._pending and not self._timer and not self._is_closed:
            delay = _SEARCH_SECONDS if is_searching else _BURST_SECONDS
            self._timer = asyncio.get_running_loop().call_later(delay, self._start)

    def request(self, document: OpenDocument) -> None:
        self.note_change(document)
        self.ask_soon()

    def is_busy_with(self, document: OpenDocument) -> bool:
        return document in self._pending or document is self._current

    async def wait_until(self, document: OpenDocument, is_ready: Callable[[], bool], seconds: float) -> None:
        """Also ends when there is nothing more to come."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.is_busy_with(document) and not is_ready():
                    await self._progressed.wait()

    async def profile(self, document: OpenDocument, query: ColumnQuery, seconds: float) -> ColumnProfile | None:
        return await self._look_up(document, service.profile, query, seconds)

    async def export(self, document: OpenDocument, query: PreviewQuery, seconds: float) -> Listing | None:
        return await self._look_up(document, service.export, query, seconds)

    def retry_skipped(self) -> None:
        if self._poll:
            self._reader.retry_skipped()

    def close(self) -> None:
        """The worker ends by itself once this process has. Work that began later would find the event loop closing."""
        self._is_closed = True
        if self._timer:
            self._timer.cancel()
        if self._poll:
            self._reader.interrupt()

    @cached_property
    def _reader(self) -> "DataReader":
        from spade_lsp.workspace.data_reader import DataReader

        reader = DataReader()
        reader.is_wanted = lambda fingerprint: self._wanted is None or fingerprint in {None, *self._wanted}
        self._poll = self._host.in_background(self._watch_files())
        return reader

    async def _look_up(
        self, document: OpenDocument, function: Callable[[_Query], _Answer | None], query: _Query, seconds: float
    ) -> _Answer | None:
        async def ask() -> _Answer | None:
            async with self._turn:
                return await asyncio.to_thread(self._reader.look_up, function, query)

        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                # A thread cannot be cancelled, so the call keeps its turn until it has ended.
                if found := await asyncio.shield(ask()):
                    return found
                self.request(document)  # The worker has been restarted, or has dropped the table.
                await self.wait_until(document, lambda: False, seconds)
                return await asyncio.shield(ask())
        return None

    def _start(self) -> None:
        self._timer = None
        if self._current and self._current in self._pending:
            self._wanted = frozenset(step.fingerprint for step in self._host.data_request(self._current).steps)
        self._work = self._work or self._host.in_background(self._serve())

    async def _serve(self) -> None:
        while self._pending and not self._timer:
            document = self._current = self._pending.popitem()[0]
            self._is_overtaken = False
            try:
                if self._is_open(document):
                    await self._evaluate(document)
            except Exception:
                self._host.report_bug()
            self._current = self._wanted = None
            self._announce()
        self._work = None

    async def _evaluate(self, document: OpenDocument) -> None:
        started, request = time.perf_counter(), self._host.data_request(document)
        kept = {
            step.block: document.snapshot.blocks[step.block]
            for step in request.steps
            if step.block in document.snapshot.blocks
        }
        known = frozenset(facts.version for facts in kept.values())
        document.snapshot, document.data_stamps = Snapshot(kept), {}
        if not request.steps:
            return
        steps = self._reader.evaluate(request._replace(known_versions=known, describes_tables=True))
        while reply := await self._next(steps):
            if not self._is_open(document):
                return
            self._apply(document, reply.facts)
            if reply.stamps is not None:
                document.data_stamps = reply.stamps
                break
            if self._is_overtaken:
                # What was edited last comes first, and this one goes on afterwards.
                self._pending = {document: None, **self._pending} if document not in self._pending else self._pending
                return
        _log.debug("checked the data of %s in %.1f ms", document.uri, (time.perf_counter() - started) * 1000)
        if document.has_stale_hints:
            document.has_stale_hints = False
            self._host.previews_changed(document)

    async def _next(self, steps: Iterator[DataReply]) -> DataReply | None:
        async with self._turn:
            return await asyncio.to_thread(next, steps, None)

    def _apply(self, document: OpenDocument, arrived: list[BlockFacts]) -> None:
        if not arrived:
            return
        before = document.snapshot
        document.snapshot, document.has_stale_hints = before.updated(arrived), True
        is_notable = any(_may_change_diagnostics(before.blocks.get(facts.block), facts) for facts in arrived)
        self._host.snapshot_changed(document, is_notable and (before.has_problems or document.snapshot.has_problems))
        self._announce()

    def _announce(self) -> None:
        self._progressed.set()
        self._progressed = asyncio.Event()

    def _is_open(self, document: OpenDocument) -> bool:
        return self._host.documents.get(document.uri) is document and document.kind == "pipeline"

    async def _watch_files(self) -> None:
        """Editors watch only their workspace, and some nothing, while data lies anywhere."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            for document in list(self._host.documents.values()):
                if len(document.data_stamps) > 0 and await asyncio.to_thread(any_changed, document.data_stamps):
                    self.request(document)


def _may_change_diagnostics(old: BlockFacts | None, new: BlockFacts) -> bool:
    if old is None:
        return bool(new.problems or new.handling.converted or new.handling.dropped)
    return bool(old.problems or new.problems) or old.handling != new.handling
