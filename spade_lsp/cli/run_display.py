"""A run as the terminal shows it: a live board, or plain lines when piped."""

import time
from typing import Self

from rich.console import Console, RenderableType
from rich.live import Live
from rich.text import Text

from spade_lsp.cli import run_wording as wording
from spade_lsp.cli.run_board import Board
from spade_runner import events
from spade_runner.plan import Plan

_PIPED_PROGRESS_SECONDS = 10


class Display:
    def __init__(self, plan: Plan) -> None:
        self._out = Console(highlight=False)
        self._err = Console(highlight=False, stderr=True)
        self._board = Board(plan)
        self._live: Live | None = None
        self._last_line: dict[str, float] = {}
        self._results: dict[str, events.Outputs | None] = {block.id: None for block in plan.blocks}
        self._failure: events.Failure | None = None
        self._in_maps = {block.id for block in plan.blocks if block.context}

    def __enter__(self) -> Self:
        if self._out.is_interactive:
            self._live = Live(
                console=self._out, get_renderable=self._visible_board, transient=True, refresh_per_second=8
            )
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()

    def show(self, event: events.Event) -> None:
        match event:
            case events.Progress():
                self._board.update(event)
                if not self._live and self._deserves_line(event):
                    self._print(self._board.line(event.block))
            case events.Notice():
                (self._out if self._live else self._err).print(wording.notice(event), soft_wrap=True)
            case events.Outputs(published=True):
                self._results[event.block] = event
            case events.Failure():
                self._failure = event
            case events.Finished():
                self._conclude(event)

    def _visible_board(self) -> RenderableType:
        return self._board.table(self._out.width, most_rows=max(2, self._out.height - 2))

    def _deserves_line(self, progress: events.Progress) -> bool:
        """A log gets each block's end, and a sign of life from one that takes long."""
        now = time.monotonic()
        if (
            progress.state == "running"
            and now < self._last_line.setdefault(progress.block, now) + _PIPED_PROGRESS_SECONDS
        ):
            return False
        self._last_line[progress.block] = now
        return True

    def _conclude(self, finished: events.Finished) -> None:
        if self._live:
            self._live.stop()
            self._out.print(self._board.table(self._out.width))
        for outputs in filter(None, self._results.values()):
            self._out.line()
            for artifact in outputs.artifacts:
                self._print(wording.artifact(outputs.block, artifact, outputs.block in self._in_maps))
                if artifact.table and artifact.table.columns:
                    self._out.print(wording.preview(artifact.table, self._out.width))
        self._out.line()
        if self._failure:
            self._err.print(wording.failure(self._failure), soft_wrap=True)
            self._err.line()
        self._print(wording.ending(finished, *self._board.counts()))

    def _print(self, text: Text) -> None:
        self._out.print(text, soft_wrap=True)
