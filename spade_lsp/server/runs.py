"""One run: the runner's process, and what its events mean for the editor."""

import asyncio
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from lsprotocol import types
from pydantic import ValidationError
from pygls.exceptions import JsonRpcException

from spade_lsp.analysis.wording import escaped
from spade_lsp.server import run_wording
from spade_lsp.server.core import Server
from spade_lsp.server.documents import OpenDocument
from spade_lsp.server.run_state import RunState
from spade_lsp.workspace.planning import Refusal, make_plan
from spade_runner import events
from spade_runner.plan import Options, Plan

_REDRAW_SECONDS = 0.15
_LONGEST_EVENT = 2**26


class Run:
    def __init__(self, server: Server, document: OpenDocument, until: str | None) -> None:
        """Raises `Refusal` if the pipeline cannot start."""
        self._server = server
        self._document = document
        self._plan = _plan(server, document, until)
        self._state = document.last_run = RunState(server.analysis_of(document))
        self._cancelled = asyncio.Event()
        self._token: types.ProgressToken | None = None
        self._redraw: asyncio.TimerHandle | None = None
        self._percentage = 0
        self._logs: Path | None = None
        self._failure: events.Failure | None = None

    def cancel(self) -> None:
        self._cancelled.set()

    async def complete(self, token: types.ProgressToken | None) -> dict[str, str | None]:
        self._server.publish_now(self._document)
        self._server.refresh_decorations(lenses=True)
        try:
            await self._begin_progress(token)
            finished = await self._drive_runner()
        finally:
            del self._server.runs[self._document.uri]
        self._end(finished)
        out, logs = (str(path) if path else None for path in (finished.out, self._logs))
        return {"status": finished.status, "out": out, "logs": logs}

    async def _drive_runner(self) -> events.Finished:
        began = time.monotonic()
        with tempfile.TemporaryFile() as complaints:
            try:
                finished = await self._relay(await _start_runner(complaints.fileno()))
            except OSError as error:
                finished, cause = None, str(error)
            else:
                complaints.seek(max(complaints.seek(0, 2) - 500, 0))
                cause = complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
        if finished is None:
            self._handle(events.Failure(message=f"the runner ended unexpectedly{': ' if cause else ''}{cause}"))
        return finished or events.Finished(status="failed", seconds=time.monotonic() - began)

    async def _relay(self, process: asyncio.subprocess.Process) -> events.Finished | None:
        """The runner cancels when its input closes, which also happens if this server dies."""
        assert process.stdin
        assert process.stdout
        plan_input, finished = process.stdin, None
        plan_input.write(self._plan.model_dump_json().encode() + b"\n")
        closer = asyncio.ensure_future(self._cancelled.wait())
        closer.add_done_callback(lambda _: plan_input.close())
        try:
            async for line in process.stdout:
                with suppress(ValidationError):  # The last line of a runner that was killed may be cut short.
                    event = events.parse_event(line)
                    if isinstance(event, events.Finished):
                        finished = event
                    elif not isinstance(event, events.Invocation):
                        self._handle(event)
                await asyncio.sleep(0)  # Lets edits through, however many events are waiting.
        finally:
            closer.cancel()
        await process.wait()
        return finished

    def _handle(self, event: events.Event) -> None:
        server, text = self._server, run_wording.log_line(event)
        self._state.record(event)
        if isinstance(event, events.Started):
            self._logs = event.logs
        elif isinstance(event, events.Failure):
            self._failure = self._failure or event
            server.publish_now(self._document)
        if server.abilities.run_events:
            payload = {"uri": self._document.uri, "event": event.model_dump(mode="json"), "text": text}
            server.protocol.notify("spade/runEvent", payload)
        elif text:
            server.window_log_message(types.LogMessageParams(types.MessageType.Info, text))
        self._redraw = self._redraw or asyncio.get_running_loop().call_later(_REDRAW_SECONDS, self._show_state)

    def _show_state(self) -> None:
        self._redraw = None
        self._server.refresh_decorations()
        if self._token is not None:
            share, running = self._state.overall()
            self._percentage = max(self._percentage, int(share * 100))
            message = ", ".join(f"{each.block} {run_wording.state(each)}" for each in running[:3])
            report = types.WorkDoneProgressReport(message=message or None, percentage=self._percentage)
            self._server.work_done_progress.report(self._token, report)

    async def _begin_progress(self, token: types.ProgressToken | None) -> None:
        progress = self._server.work_done_progress
        if token is None and self._server.abilities.progress:
            with suppress(JsonRpcException, TimeoutError):
                await asyncio.wait_for(progress.create_async(created := str(uuid4())), timeout=5)
                token = created
        if token is not None:
            self._token = token
            title = f"Running {escaped(self._plan.name)}"
            progress.begin(token, types.WorkDoneProgressBegin(title=title, cancellable=True, percentage=0))
            progress.tokens[token].add_done_callback(lambda _: self.cancel())

    def _end(self, finished: events.Finished) -> None:
        server, message = self._server, run_wording.ending(finished)
        self._handle(finished)
        if self._redraw:
            self._redraw.cancel()
        if self._token is not None:
            server.work_done_progress.end(self._token, types.WorkDoneProgressEnd(message=message))
            server.work_done_progress.tokens.pop(self._token, None)
        server.refresh_decorations(lenses=True)
        if server.abilities.run_events:
            return
        if self._failure:
            server.tell(types.MessageType.Error, run_wording.failure(self._failure).partition("\n")[0])
        else:
            server.tell(types.MessageType.Info, message)


def _plan(server: Server, document: OpenDocument, until: str | None) -> Plan:
    folder = document.path.parent if document.path else next(iter(server.roots), None)
    if not server.is_trusted:
        raise Refusal("this workspace is not trusted")
    if document.uri in server.runs:
        raise Refusal("it is already running")
    if folder is None:
        raise Refusal("save the pipeline first, so that its results have a folder")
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
    )
    return make_plan(server.analysis_of(document), folder, options, until)


async def _start_runner(stderr: int) -> asyncio.subprocess.Process:
    # -P keeps a `spade_runner` in the current folder from standing in for ours.
    command, pipe = [sys.executable, "-P", "-m", "spade_runner"], asyncio.subprocess.PIPE
    return await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, stderr=stderr, limit=_LONGEST_EVENT)
