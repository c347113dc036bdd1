"""A run as the terminal shows it: a live table, or plain lines when piped."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

from rich.console import RenderableType
from rich.live import Live
from rich.text import Text

from spade_lsp.analysis.diagnostics import CheckedAnalysis
from spade_lsp.cli import run_styles
from spade_lsp.cli.console import TextConsole
from spade_lsp.cli.run_progress import ProgressTable
from spade_lsp.run_model.state import RunState
from spade_lsp.run_model.warnings import judge_notice
from spade_runner import events
from spade_runner.plan import Plan

_PIPED_PROGRESS_SECONDS = 10
_FAILURES_IN_FULL = 5


class RunDisplay:
    def __init__(self, plan: Plan, analysis: CheckedAnalysis) -> None:
        """The diagnostics of `analysis` have been printed."""
        self._analysis = analysis
        self._silenced = 0
        self._out = TextConsole()
        self._err = TextConsole(stderr=True)
        self._run = RunState(plan)
        self._table = ProgressTable(self._run)
        self._live: Live | None = None
        self._last_line: dict[str, float] = {}
        self._blocks = {block.id: block for block in plan.blocks}

    def __enter__(self) -> Self:
        if self._out.is_interactive and not self._run.plan.options.dry_run:
            self._live = Live(
                console=self._out, get_renderable=self._visible_table, transient=True, refresh_per_second=8
            )
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()

    def show(self, event: events.Event) -> None:
        self._run.record(event)
        match event:
            case events.Progress():
                if not self._live and self._needs_line(event):
                    self._print(self._table.line(event.block))
            case events.Notice():
                verdict = judge_notice(self._analysis, event)
                self._silenced += verdict == "silenced"
                if verdict == "new":
                    (self._out if self._live else self._err).print(run_styles.notice(event), soft_wrap=True)
            case events.Forecast():
                self._print(run_styles.forecast(event, self._blocks[event.block].name))
            case events.Finished():
                self._print_summary(event)

    def _visible_table(self) -> RenderableType:
        return self._table.render(self._out.width, most_rows=max(2, self._out.height - 2))

    def _needs_line(self, progress: events.Progress) -> bool:
        """A log gets each block's end, and now and then the progress of one that takes long."""
        now = time.monotonic()
        if (
            progress.state == "running"
            and now < self._last_line.setdefault(progress.block, now) + _PIPED_PROGRESS_SECONDS
        ):
            return False
        self._last_line[progress.block] = now
        return True

    def _print_summary(self, finished: events.Finished) -> None:
        if self._live:
            self._live.stop()
            self._out.print(self._table.render(self._out.width))
            for line in self._table.reasons():
                self._print(line)
        for outputs in self._run.results:
            self._out.line()
            for artifact in outputs.artifacts:
                is_in_map = bool(self._blocks[outputs.block].context)
                self._print(run_styles.artifact(outputs.block, artifact, is_in_map, outputs.partial))
                if uri := _saved_uri(artifact.path):
                    self._print(run_styles.saved(uri))
                if artifact.table and artifact.table.columns:
                    self._print(run_styles.preview(artifact.table, self._out.width))
        self._out.line()
        for failure in self._run.failures[:_FAILURES_IN_FULL]:
            self._err.print(run_styles.failure(failure), soft_wrap=True)
            self._err.line()
        if further := self._run.failures[_FAILURES_IN_FULL:]:
            self._err.print(run_styles.further_failures(further), soft_wrap=True)
            self._err.line()
        self._print(run_styles.ending(self._run, finished, self._run.warnings - self._silenced))

    def _print(self, text: Text) -> None:
        self._out.print(text, soft_wrap=True)


def _saved_uri(output: Path) -> str | None:
    """The file that a receipt names is what the user came for."""
    with suppress(OSError, ValueError, LookupError, TypeError):  # A user's block may write any such file.
        return str(json.loads(output.read_bytes())["uri"]) if output.name == "receipt.json" else None
    return None
