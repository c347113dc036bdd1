"""A run as LSP's work-done progress."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from spade_lsp.run_model import editor_wording, wording
from spade_lsp.run_model.state import RunState
from spade_lsp.server.core import Server

_BLOCKS_NAMED = 3


class WorkDoneReporter:
    """Silent for a client that cannot show progress."""

    def __init__(self, server: Server, run: RunState, name: str) -> None:
        self._server, self._run, self._name = server, run, name
        self._token: types.ProgressToken | None = None
        self._percentage = 0

    async def begin(self, token: types.ProgressToken | None, on_cancel: Callable[[], None]) -> None:
        progress = self._server.work_done_progress
        if token is None and self._server.client_features.progress:
            with suppress(JsonRpcException, TimeoutError):
                await asyncio.wait_for(progress.create_async(created := str(uuid4())), timeout=5)
                token = created
        if token is not None:
            self._token = token
            plan = self._run.plan
            title = f"{'Dry run of' if plan.options.dry_run else 'Running'} {wording.printable(self._name)}"
            progress.begin(token, types.WorkDoneProgressBegin(title=title, cancellable=True, percentage=0))
            progress.tokens[token].add_done_callback(lambda _: on_cancel())

    def report(self) -> None:
        if self._token is not None:
            self._percentage = max(self._percentage, int(self._run.share_done * 100))
            named = self._run.running[:_BLOCKS_NAMED]
            running = (f"{each.block} {editor_wording.block_state(self._run.of_block(each.block))}" for each in named)
            report = types.WorkDoneProgressReport(message=", ".join(running) or None, percentage=self._percentage)
            self._server.work_done_progress.report(self._token, report)

    def end(self, message: str) -> None:
        if self._token is not None:
            self._server.work_done_progress.end(self._token, types.WorkDoneProgressEnd(message=message))
            self._server.work_done_progress.tokens.pop(self._token, None)
