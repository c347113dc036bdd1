"""One run of a document, and what its events mean for the editor."""

import asyncio
import logging
import time
from contextlib import suppress

from lsprotocol import types

from spade_lsp.run_model import editor_wording
from spade_lsp.run_model.state import RunState
from spade_lsp.server import messages
from spade_lsp.server.core import Server
from spade_lsp.server.documents import OpenDocument
from spade_lsp.server.last_runs import ActiveRun
from spade_lsp.server.runs.preparing import prepare_plan
from spade_lsp.server.runs.process import run_in_subprocess
from spade_lsp.server.runs.progress import WorkDoneReporter
from spade_lsp.server.runs.request import RunRequest
from spade_lsp.server.runs.status import StatusSender, standing_of
from spade_runner import events
from spade_runner.errors import describe

_REDRAW_SECONDS = 0.15
_REPUBLISH_SECONDS = 1
_COMPARISON_SECONDS = 20

_log = logging.getLogger(__name__)


class RunSession:
    def __init__(self, server: Server, document: OpenDocument, request: RunRequest) -> None:
        """Raises `CannotRun` if the pipeline cannot start. Otherwise the document counts as running from here on."""
        self._server, self._started_for = server, document
        self._run = RunState(prepare_plan(server, document, request))
        if not request.arguments.dry_run:
            server.runs.for_new_run(document).begin(self._run, server.analysis_of(document), request.given)
        self._progress = WorkDoneReporter(server, self._run, server.title_of(document))
        self._status = StatusSender(server, document, self._run) if server.client_features.run_status else None
        self._redraw: asyncio.TimerHandle | None = None
        self._republish: asyncio.TimerHandle | None = None
        self.cancel = asyncio.Event()
        server.running[document.uri] = ActiveRun(request.given, self.cancel)

    @property
    def _document(self) -> OpenDocument:
        return self._server.current(self._started_for)

    async def complete(self, token: types.ProgressToken | None) -> messages.RunCommandResult:
        began = time.monotonic()
        try:
            self._server.publish_now(self._document)
            self._show_state(lenses=True)
            await self._progress.begin(token, self.cancel.set)
            finished = await run_in_subprocess(self._run.plan, self._record, self.cancel)
            # The last message counts the warnings and the earlier failures, which the store has.
            with suppress(TimeoutError):
                refresh = self._server.in_background(self._server.runs.refresh(self._document))
                await asyncio.wait_for(asyncio.shield(refresh), _COMPARISON_SECONDS)
        except Exception as error:
            # The run must still end, or the editor would show it as running for ever.
            self._server.report_bug()
            self._run.record(events.Failure(message=describe(error)))
            finished = events.Finished(status="failed", seconds=time.monotonic() - began)
        finally:
            del self._server.running[self._document.uri]
        self._end(finished)
        out, logs = (str(path) if path else None for path in (finished.out, self._run.logs))
        return messages.RunCommandResult(finished.status, out, logs, editor_wording.is_partial(self._run))

    def _record(self, event: events.Event) -> None:
        if isinstance(event, events.Invocation):
            return
        self._run.record(event)
        if isinstance(event, events.Outputs):
            self._server.runs.warm_up()
        self._pass_on(event, editor_wording.log_entry(self._run, event))

    def _pass_on(self, event: events.Event, text: str) -> None:
        server, loop = self._server, asyncio.get_running_loop()
        if isinstance(event, events.Failure):
            delay = _REPUBLISH_SECONDS if len(self._run.failures) > 1 else 0
            self._republish = self._republish or loop.call_later(delay, self._show_failures)
        if server.client_features.run_events:
            params = messages.RunEventParams(self._document.uri, event.model_dump(mode="json"), text)
            server.protocol.notify(messages.RUN_EVENT, params)
        if self._status:
            self._status.log(text)
        elif text and not server.client_features.run_events:
            server.window_log_message(types.LogMessageParams(types.MessageType.Info, text))
        self._redraw = self._redraw or loop.call_later(_REDRAW_SECONDS, self._show_state)

    def _show_failures(self) -> None:
        self._republish = None
        self._server.publish_now(self._document)

    def _show_state(self, lenses: bool = False) -> None:
        self._redraw = None
        self._server.refresh_decorations(lenses)
        if not self._run.finished:
            self._progress.report()
        if self._status:
            self._status.send()

    def _end(self, finished: events.Finished) -> None:
        self._run.record(finished)
        server, standing = self._server, standing_of(self._server, self._document, self._run)
        ending = editor_wording.ending(self._run, finished, standing)
        _log.debug("the run of %s %s, with logs in %s", self._document.uri, finished.status, self._run.logs)
        self._pass_on(finished, ending)
        server.data.request(self._document)
        if self._redraw:
            self._redraw.cancel()
        if self._republish:
            self._republish.cancel()
        self._show_failures()
        self._progress.end(ending)
        self._show_state(lenses=True)
        if server.client_features.run_events or server.client_features.run_status:
            return  # Such a client announces the end itself.
        kind = types.MessageType.Warning if standing.warnings else types.MessageType.Info
        message = editor_wording.end_message(self._run, finished, server.title_of(self._document), standing)
        server.show_message(types.MessageType.Error if self._run.failures else kind, message)
