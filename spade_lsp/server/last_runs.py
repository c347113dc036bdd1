"""Keeps each open pipeline's last run in step with the store, the text and the files, off the path of a keystroke."""

import asyncio
import logging
import threading
from collections.abc import Coroutine, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from spade_lsp.analysis.diagnostics import CheckedAnalysis
from spade_lsp.analysis.model import Block
from spade_lsp.server.documents import OpenDocument
from spade_lsp.snapshot.stamps import FileStamp, any_changed, file_stamp
from spade_lsp.workspace.settings import Settings
from spade_runner.state import layout

if TYPE_CHECKING:  # These import the runner's models, which checking does not need.
    from spade_lsp.run_model.block_run import BlockRun
    from spade_lsp.run_model.last_run import LastRun
    from spade_lsp.run_model.stored_reader import StoredReader

_PAUSE_SECONDS = 0.2
_POLL_SECONDS = 1.0

_log = logging.getLogger(__name__)


class ActiveRun(NamedTuple):
    options: Mapping[str, object]
    """As the client sent them."""
    cancel: asyncio.Event


class RunsHost(Protocol):
    """What the server does for its `LastRuns`."""

    documents: dict[str, OpenDocument]
    settings: Settings
    is_trusted: bool

    def analysis_of(self, document: OpenDocument) -> CheckedAnalysis: ...
    def folder_of(self, document: OpenDocument) -> Path | None: ...
    def results_changed(self, document: OpenDocument) -> None: ...
    def report_bug(self) -> None: ...
    def in_background(self, work: Coroutine[Any, Any, None]) -> "asyncio.Task[None]": ...


class LastRuns:
    def __init__(self, host: RunsHost) -> None:
        self._host = host
        self._started_here: dict[str, LastRun] = {}
        """By URI, so that a run outlasts its tab."""
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._poll: asyncio.Task[None] | None = None
        self._turn = asyncio.Lock()
        self._closed = threading.Event()

    def of(self, document: OpenDocument, block: Block) -> "BlockRun | None":
        """As far as it is known now."""
        return document.last_run.of(self._host.analysis_of(document), block) if document.last_run else None

    async def why_out_of_date(self, document: OpenDocument, block: Block) -> list[str]:
        """Empty if the block's last result is current, or if it has none."""
        label = block.label  # A block is valid only until the next edit.
        await self.refresh(document)
        stored = document.last_run.stored.get(label) if document.last_run else None
        return list(stored.out_of_date) if stored else []

    def for_new_run(self, document: OpenDocument) -> "LastRun":
        from spade_lsp.run_model.last_run import LastRun

        document.last_run = document.last_run or self._started_here.get(document.uri) or LastRun()
        self._started_here[document.uri] = document.last_run
        return document.last_run

    def warm_up(self) -> None:
        """Starts the worker, so that the end of a run does not wait for it."""
        _ = self._reader

    def note_change(self, document: OpenDocument) -> None:
        """Call it when a pipeline has been opened or checked."""
        document.last_run = document.last_run or self._started_here.get(document.uri)
        if timer := self._timers.pop(document.uri, None):
            timer.cancel()
        delay = _PAUSE_SECONDS if document.run_stamps else 0
        self._timers[document.uri] = asyncio.get_running_loop().call_later(delay, self._refresh_soon, document.uri)
        self._poll = self._poll or self._host.in_background(self._watch_files())

    async def refresh(self, document: OpenDocument) -> None:
        """Ends at once if nothing has changed."""
        folder = self._host.folder_of(document)
        # Untitled buffers share one name in the store, so what is there may be another's.
        if folder is None or not self._host.is_trusted or not (document.path or document.last_run):
            return
        outcomes = str(folder / layout.ROOT / f"v{layout.FORMAT}" / layout.OUTCOMES)
        stamp = file_stamp(outcomes)
        if stamp is None and not (document.last_run and document.last_run.stored):
            document.run_stamps = {outcomes: None}
            return
        async with self._turn:
            try:
                await self._compare(document, folder, {outcomes: stamp})
            except Exception:
                self._host.report_bug()

    async def _compare(self, document: OpenDocument, folder: Path, of_store: Mapping[str, FileStamp]) -> None:
        from spade_lsp.run_model.last_run import LastRun, fingerprints_by_id

        has_changed = await asyncio.to_thread(any_changed, document.run_stamps)
        analysis, reads_data = self._host.analysis_of(document), self._host.settings.data
        fingerprints = fingerprints_by_id(analysis)
        if not has_changed and document.run_question == (fingerprints, reads_data):
            return
        request = self._reader.request(analysis, folder, reads_data)
        stored = await asyncio.to_thread(self._reader.read, request)
        document.run_question, document.run_stamps = (fingerprints, reads_data), stored.stamps if stored else of_store
        if stored is None:
            return
        _log.debug("compared %s with %d stored results", document.uri, len(stored.blocks))
        if stored.blocks or document.last_run:
            last_run = document.last_run = document.last_run or LastRun()
            if last_run.restore(stored.blocks, fingerprints):
                self._host.results_changed(document)

    @cached_property
    def _reader(self) -> "StoredReader":
        from spade_lsp.run_model.stored_reader import StoredReader

        return StoredReader(self._closed)

    def _refresh_soon(self, uri: str) -> None:
        del self._timers[uri]
        if (document := self._host.documents.get(uri)) and not self._closed.is_set():
            self._host.in_background(self.refresh(document))

    async def _watch_files(self) -> None:
        """A run in a terminal, a data file and a block's code all change without a word from the editor."""
        try:
            while True:
                await asyncio.sleep(_POLL_SECONDS)
                watched = {each: each.run_stamps for each in self._host.documents.values() if each.run_stamps}
                for document in await asyncio.to_thread(_changed, watched):
                    await self.refresh(document)
        finally:
            self._closed.set()  # Only the end of the server cancels this task.


def _changed(watched: Mapping[OpenDocument, Mapping[str, FileStamp]]) -> list[OpenDocument]:
    return [document for document, stamps in watched.items() if any_changed(stamps)]
