"""The server's state: the open documents, and what they are checked against."""

import asyncio
import logging
import os
import time
from collections.abc import Callable, Coroutine, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakKeyDictionary

from lsprotocol import types
from pygls.exceptions import FeatureNotificationError, JsonRpcInternalError
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path

from spade_blocks.conventions.file_kinds import FileKind, is_lockfile, kind_of, pipeline_name
from spade_lsp.analysis.diagnostics import CheckedAnalysis
from spade_lsp.server import debug_log, messages
from spade_lsp.server.capabilities import ClientFeatures
from spade_lsp.server.data import DataService
from spade_lsp.server.documents import OpenDocument, path_of
from spade_lsp.server.hint_refresh import HintRefresher
from spade_lsp.server.last_runs import ActiveRun, LastRuns
from spade_lsp.server.positions import Positions
from spade_lsp.server.protocol import SpadeProtocol, shared_converter
from spade_lsp.snapshot.facts import Snapshot
from spade_lsp.snapshot.request import DataRequest
from spade_lsp.syntax.nodes import Span
from spade_lsp.syntax.source import Source
from spade_lsp.workspace.data_requests import data_request
from spade_lsp.workspace.disk import absolute
from spade_lsp.workspace.library import Library
from spade_lsp.workspace.settings import Settings
from spade_runner import __version__
from spade_runner.debug_log import versions

if TYPE_CHECKING:
    from spade_lsp.server.viewer import ViewerService  # Slow to import, and checking needs none of it.

_T = TypeVar("_T")
_PAUSE_SECONDS = 0.005

_log = logging.getLogger(__name__)


class Server(LanguageServer):
    protocol: SpadeProtocol

    def __init__(
        self, named_blocks: Sequence[Path], publish: Callable[["Server", OpenDocument], None], debug: bool
    ) -> None:
        super().__init__("spade-lsp", __version__, protocol_cls=SpadeProtocol, converter_factory=shared_converter)
        self.client_features = ClientFeatures()
        self.settings = Settings.model_construct()
        self.is_trusted = True
        self.roots: list[Path] = []
        self.library = Library(named_blocks, blocking_search=False)
        self.documents: dict[str, OpenDocument] = {}
        self.data = DataService(self)
        self.runs = LastRuns(self)
        self.hints = HintRefresher(lambda: self.workspace_inlay_hint_refresh(None))
        self.running: dict[str, ActiveRun] = {}
        """By URI."""
        self._has_debug_flag = debug
        self._named_blocks = named_blocks
        self._publish = publish
        self._unpublished: dict[str, None] = {}
        self._published: WeakKeyDictionary[OpenDocument, CheckedAnalysis] = WeakKeyDictionary()
        """What the editor shows. A document's own analysis may be dropped or redone without being published."""
        self._checked_revision = 0
        self._is_scheduled = False
        self._has_shown_bug = False
        self._tasks: set[asyncio.Task[Any]] = set()
        self._search: asyncio.Task[None] | None = None

    @property
    def is_debugging(self) -> bool:
        return self._has_debug_flag or self.settings.debug

    @cached_property
    def viewer(self) -> "ViewerService":
        from spade_lsp.server.viewer import ViewerService

        return ViewerService()

    def close(self) -> None:
        self.data.close()
        self.hints.cancel()
        if self._has_viewer:
            self.viewer.close()

    def receive(self, body: bytes) -> None:
        try:
            self.protocol.receive(body)
        except Exception:
            self.report_bug()

    def analysis_of(self, document: OpenDocument) -> CheckedAnalysis:
        if document.analysis is None:
            started = time.perf_counter()
            document.analysis = document.checker.analyze(
                document.source, document.kind, self.library, self.settings.ignore, document.snapshot
            )
            milliseconds, found = (time.perf_counter() - started) * 1000, len(document.analysis.diagnostics)
            _log.debug(
                "checked %s as a %s in %.1f ms: %d diagnostics", document.uri, document.kind, milliseconds, found
            )
        return document.analysis

    def folder_of(self, document: OpenDocument) -> Path | None:
        """Where its relative paths start."""
        return document.path.parent if document.path else next(iter(self.roots), None)

    def data_request(self, document: OpenDocument) -> DataRequest:
        analysis, reads_data = self.analysis_of(document), self.is_trusted and self.settings.data
        document.data_request = data_request(analysis, self.folder_of(document), reads_data, document.data_request)
        return document.data_request

    def snapshot_changed(self, document: OpenDocument, has_other_problems: bool) -> None:
        document.analysis = None
        if has_other_problems:
            self._unpublished[document.uri] = None
            self._schedule()

    def results_changed(self, document: OpenDocument) -> None:
        if self.documents.get(document.uri) is document:
            self.publish_now(document)
            self.refresh_decorations()
            self._announce_results(document)

    def previews_changed(self, document: OpenDocument) -> None:
        self.refresh_decorations()
        if self._has_viewer:
            self._announce_results(document)

    def current(self, document: OpenDocument) -> OpenDocument:
        """During a run, its document may be closed and opened again."""
        return self.spade_document(document.uri) or document

    def title_of(self, document: OpenDocument) -> str:
        """Its file's name, and its folder's too where that alone would not tell which pipeline it is."""
        path, name = document.path, document.name.name
        has_namesake = any(each.name.name == name and each.uri != document.uri for each in self.documents.values())
        return f"{path.parent.name}/{name}" if path and (has_namesake or pipeline_name(path) == "pipeline") else name

    def spade_document(self, uri: str) -> OpenDocument | None:
        document = self.documents.get(uri)
        return document if document and document.kind != "other" else None

    def configure(self, settings: Settings) -> None:
        """Starts afresh from these settings and the workspace's folders."""
        uris = [folder.uri for folder in self.workspace.folders.values()] or [self.workspace.root_uri or ""]
        self.roots = [path for path in map(path_of, uris) if path]
        if settings.data != self.settings.data:
            for document in self.documents.values():
                document.snapshot = Snapshot()
        self.settings = settings
        debug_log.set_verbose(self.is_debugging)
        _log.debug("folders %s, settings %s, client %s", self.roots, settings, self.client_features)
        folders = map(os.path.expanduser, settings.blocks)
        named = dict.fromkeys(absolute(root / folder) for folder in folders for root in self.roots or [Path()])
        self.library = Library([*self._named_blocks, *named], self.roots, blocking_search=False)
        self._published.clear()
        self._checked_revision = self.library.revision
        for document in self.documents.values():
            self.classify(document)
            self.text_changed(document)

    def classify(self, document: OpenDocument) -> None:
        kind = self._kind_of(document)
        if kind != document.kind:
            was_manifest, document.kind = document.kind == "manifest", kind
            if was_manifest and document.path:
                self.library.set_buffer(document.path, None)
            self._unpublished[document.uri] = None
            self.announce_kind(document)

    def announce_kind(self, document: OpenDocument) -> None:
        if self.client_features.document_kind:
            self.protocol.notify(messages.DOCUMENT_KIND, messages.DocumentKindParams(document.uri, document.kind))

    def text_changed(self, document: OpenDocument) -> None:
        self.recheck(document)
        if document.kind == "manifest" and document.path:
            self.library.set_buffer(document.path, document.source)
            self.recheck_outdated()

    def recheck(self, document: OpenDocument) -> None:
        document.analysis = None
        if document.kind != "other":
            self._unpublished[document.uri] = None
            self.data.note_change(document)
        self._schedule()

    def recheck_all(self) -> None:
        for document in self.documents.values():
            self.recheck(document)

    def recheck_outdated(self) -> bool:
        """After manifests have changed, rechecks the documents that depend on them. Returns whether there are any."""
        has_outdated = False
        for document in self.documents.values():
            published = self._published.get(document)
            if published is None or document.uri in self._unpublished:
                document.analysis = None  # It is about to be checked anyway, if it is ours.
            elif document.checker.is_outdated(published, self.library):
                self.recheck(document)
                has_outdated = True
            elif document.analysis:
                document.checker.update_catalog(document.analysis, self.library)
        self._checked_revision = self.library.revision
        return has_outdated

    def publish_now(self, document: OpenDocument) -> None:
        self._unpublished.pop(document.uri, None)
        if self.documents.get(document.uri) is document:
            self._publish(self, document)
            if document.kind != "other":
                self._published[document] = self.analysis_of(document)
            else:
                self._published.pop(document, None)

    def refresh_decorations(self, lenses: bool = False) -> None:
        if self.client_features.hint_refresh:
            self.hints.refresh()
        if lenses and self.client_features.lens_refresh:
            self.workspace_code_lens_refresh(None)

    def location(self, document: OpenDocument, source: Source | None, span: Span) -> types.Location:
        if source is None or source is document.source:
            return types.Location(document.uri, document.positions.range(span))
        return types.Location(
            self.uri_of(Path(source.path or "")), Positions(source, self.client_features.encoding).range(span)
        )

    def uri_of(self, path: Path) -> str:
        """Editors match URIs as text, so an open file keeps the client's own spelling."""
        opened = (document.uri for document in self.documents.values() if document.path == path)
        return next(opened, None) or from_fs_path(str(path)) or ""

    def canonical_uri(self, uri: str) -> str:
        """A URI that a user's key binding put together may lack the editor's own escapes."""
        path = None if uri in self.documents else path_of(uri)
        return self.uri_of(path) if path else uri

    def show_message(self, kind: types.MessageType, message: str) -> None:
        self.window_show_message(types.ShowMessageParams(kind, message))

    def report_server_error(self, error: Exception, source: Any) -> None:
        """pygls calls this for what a handler raises, and for what is wrong with a client's message."""
        if source is FeatureNotificationError or isinstance(error, JsonRpcInternalError):
            self.report_bug()
        else:
            super().report_server_error(error, source)

    def report_bug(self) -> None:
        """Call it while handling the exception. It is shown once, since each keystroke may meet it again."""
        _log.exception("a bug stopped the server's work (%s)", versions())
        if not self._has_shown_bug:
            self._has_shown_bug = True
            message = "Internal error in spade-lsp, not a fault of your pipeline. Please report it with the traceback"
            self.show_message(types.MessageType.Error, f"{message} in the server's log.")

    def in_background(self, work: Coroutine[Any, Any, _T]) -> asyncio.Task[_T]:
        """The event loop holds a task only weakly."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    @property
    def _has_viewer(self) -> bool:
        return "viewer" in vars(self)

    def _announce_results(self, document: OpenDocument) -> None:
        if self.client_features.run_status:
            self.protocol.notify(messages.RESULTS_CHANGED, messages.DocumentParams(document.uri))

    def _kind_of(self, document: OpenDocument) -> FileKind:
        path, text = document.path, document.source.text
        kind = kind_of(document.name, text)
        if path and kind == "other" and not is_lockfile(path) and self.library.expects_manifest(path, text):
            kind = "manifest"
        forced = self.settings.forced_kind(path, self.roots) if path else None
        if forced == "pipeline" and (kind == "manifest" or is_lockfile(document.name)):
            return kind
        return forced or kind

    def _schedule(self) -> None:
        """Runs once every message that has arrived is handled, so a burst of edits costs one check."""
        if not self._is_scheduled:
            self._is_scheduled = True
            asyncio.get_running_loop().call_soon(self._publish_pending)

    def _publish_pending(self) -> None:
        self._is_scheduled = False
        for uri in list(self._unpublished):
            del self._unpublished[uri]
            try:
                if uri in self.documents:
                    self.publish_now(self.documents[uri])
            except Exception:
                self.report_bug()
        self.data.ask_soon(self.library.is_searching)
        if self._search is None and (self.library.is_searching or self.library.revision != self._checked_revision):
            self._search = self.in_background(self._finish_search())

    async def _finish_search(self) -> None:
        while self.library.is_searching:
            await asyncio.sleep(_PAUSE_SECONDS)
            self.library.search_more()
        self._search = None
        if self.recheck_outdated():
            self.refresh_decorations()
