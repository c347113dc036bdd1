"""One run of a document, and what its events mean for the editor."""

import asyncio
import logging
import time

from lsprotocol import types

from spade_lsp.analysis.diagnostics import CheckedAnalysis
from spade_lsp.analysis.params import Overrides
from spade_lsp.run_model import wording
from spade_lsp.run_model.last_run import LastRun
from spade_lsp.run_model.state import RunState
from spade_lsp.server import messages
from spade_lsp.server.core import Server
from spade_lsp.server.documents import OpenDocument
from spade_lsp.server.runs.process import run_in_subprocess
from spade_lsp.server.runs.progress import WorkDoneReporter
from spade_lsp.server.runs.status import StatusSender
from spade_lsp.workspace.checking import Checker
from spade_lsp.workspace.overrides import why_unusable
from spade_lsp.workspace.planning import CannotRun, make_plan
from spade_runner import events
from spade_runner.errors import describe
from spade_runner.plan import Options, Plan

_REDRAW_SECONDS = 0.15

_log = logging.getLogger(__name__)


class RunSession:
    def __init__(self, server: Server, document: OpenDocument, until: str | None, overrides: Overrides) -> None:
        """Raises `CannotRun` if the pipeline cannot start. Otherwise the document counts as running from here on."""
        self._server, self._document = server, document
        self._run = RunState(_plan(server, document, until, overrides))
        document.last_run = LastRun(self._run, server.analysis_of(document))
        self._progress = WorkDoneReporter(server, self._run)
        self._status = StatusSender(server, document, self._run) if server.client_features.run_status else None
        self._redraw: asyncio.TimerHandle | None = None
        self.cancel = server.running[document.uri] = asyncio.Event()

    async def complete(self, token: types.ProgressToken | None) -> messages.RunCommandResult:
        began = time.monotonic()
        try:
            self._server.publish_now(self._document)
            self._show_state(lenses=True)
            await self._progress.begin(token, self.cancel.set)
            finished = await run_in_subprocess(self._run.plan, self._record, self.cancel)
        except Exception as error:
            # The run must still end, or the editor would show it as running for ever.
            self._server.report_bug()
            self._run.record(events.Failure(message=describe(error)))
            finished = events.Finished(status="failed", seconds=time.monotonic() - began)
        finally:
            del self._server.running[self._document.uri]
        self._end(finished)
        out, logs = (str(path) if path else None for path in (finished.out, self._run.logs))
        return messages.RunCommandResult(finished.status, out, logs)

    def _record(self, event: events.Event) -> None:
        if isinstance(event, events.Invocation):
            return
        server = self._server
        self._run.record(event)
        text = wording.log_entry(self._run, event)
        if isinstance(event, events.Failure):
            server.publish_now(self._document)
        if server.client_features.run_events:
            params = messages.RunEventParams(self._document.uri, event.model_dump(mode="json"), text)
            server.protocol.notify(messages.RUN_EVENT, params)
        if self._status:
            self._status.log(text)
        elif text and not server.client_features.run_events:
            server.window_log_message(types.LogMessageParams(types.MessageType.Info, text))
        self._redraw = self._redraw or asyncio.get_running_loop().call_later(_REDRAW_SECONDS, self._show_state)

    def _show_state(self, lenses: bool = False) -> None:
        self._redraw = None
        self._server.refresh_decorations(lenses)
        if not self._run.finished:
            self._progress.report()
        if self._status:
            self._status.send()

    def _end(self, finished: events.Finished) -> None:
        server, ending = self._server, wording.ending(self._run, finished)
        _log.debug("the run of %s %s, with logs in %s", self._document.uri, finished.status, self._run.logs)
        self._record(finished)
        server.data.request(self._document)
        if self._redraw:
            self._redraw.cancel()
        self._progress.end(ending)
        self._show_state(lenses=True)
        if server.client_features.run_events or server.client_features.run_status:
            return  # Such a client announces the end itself.
        if self._run.failures:
            server.show_message(types.MessageType.Error, wording.failure_headline(self._run.failures[0]))
        else:
            server.show_message(types.MessageType.Info, ending)


def _plan(server: Server, document: OpenDocument, until: str | None, overrides: Overrides) -> Plan:
    folder = server.folder_of(document)
    if not server.is_trusted:
        raise CannotRun("this workspace is not trusted")
    if document.uri in server.running:
        raise CannotRun("it is already running")
    if folder is None:
        raise CannotRun("save the pipeline first, so that its results have a folder")
    server.library.refresh(search_again=True)
    server.recheck_all()
    document.analysis = None
    wanted = server.settings.run
    options = Options(
        jobs=wanted.jobs or None,
        cache=wanted.cache,
        sandbox=wanted.sandbox,
        scheduler=wanted.scheduler or None,
        preview_all=True,
        debug=server.is_debugging,
    )
    analysis = _analysis_with(overrides, server, document) if overrides else server.analysis_of(document)
    return make_plan(analysis, folder, options, until)


def _analysis_with(overrides: Overrides, server: Server, document: OpenDocument) -> CheckedAnalysis:
    """The editor shows the problems of the defaults, so one that the overrides cause is spelled out."""
    analysis = Checker(document.path, overrides).analyze(document.source, document.kind, server.library)
    errors = (each.message for each in analysis.diagnostics if each.severity == "error")
    if reason := next(errors, None) or why_unusable(analysis):
        raise CannotRun(reason)
    return analysis
