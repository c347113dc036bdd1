"""A line for each block of a run."""

import time

from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from spade_lsp.analysis.wording import duration
from spade_lsp.cli.run_wording import plain
from spade_runner.events import Progress
from spade_runner.plan import Plan

_LOOKS = {
    "waiting": ("·", "dim"),
    "running": ("", "cyan"),
    "done": ("✓", "green"),
    "cached": ("✓", "blue"),
    "failed": ("✗", "red"),
    "stopped": ("-", "yellow"),
}
_BAR_WIDTH = 14
_WIDTH_FOR_EXTRAS = 76


class Board:
    def __init__(self, plan: Plan) -> None:
        self._blocks = {block.id: block for block in plan.blocks}
        self._progress = {block.id: (Progress(block=block.id, state="waiting"), 0.0) for block in plan.blocks}
        self._spinner = Spinner("dots", style="cyan")

    def update(self, progress: Progress) -> None:
        self._progress[progress.block] = progress, time.monotonic()

    def counts(self) -> tuple[int, int]:
        """Invocations that are done, and how many of those were cached."""
        each = [progress for progress, _ in self._progress.values()]
        return sum(progress.done for progress in each), sum(progress.cached for progress in each)

    def line(self, block: str) -> Text:
        progress, _ = self._progress[block]
        subject = f"{_state(progress):8} {block} ({self._blocks[block].name})"
        parts = [subject, _fraction(progress), _tallies(progress).plain, self._time(block)]
        return plain("  ".join(filter(None, parts)))

    def table(self, width: int, most_rows: int | None = None) -> Table:
        is_wide = width >= _WIDTH_FOR_EXTRAS
        table = Table.grid(padding=(0, 2))
        table.add_column(width=1)
        table.add_column(no_wrap=True, max_width=max(12, width // 3))
        if is_wide:
            table.add_column(no_wrap=True, max_width=width // 4, style="dim")
        table.add_column(no_wrap=True)
        table.add_column(no_wrap=True, justify="right")
        table.add_column(no_wrap=True)
        table.add_column(no_wrap=True, justify="right", style="dim")
        shown = self._most_relevant(most_rows)
        for name in shown:
            block, (progress, _) = self._blocks[name], self._progress[name]
            mark, colour = _LOOKS[progress.state]
            has_bar = is_wide and block.context and progress.total and progress.state == "running"
            bar = ProgressBar(progress.total, progress.done, _BAR_WIDTH, complete_style=colour) if has_bar else None
            table.add_row(
                Text(mark, colour) if mark else self._spinner,
                plain("  " * len(block.context) + name, "dim" if progress.state == "waiting" else "bold"),
                *([plain(block.name)] if is_wide else []),
                bar or Text(_state(progress), colour),
                _fraction(progress),
                _tallies(progress),
                self._time(name),
            )
        if len(shown) < len(self._blocks):
            table.add_row("", Text(f"and {len(self._blocks) - len(shown):,} more", "dim"))
        return table

    def _most_relevant(self, rows: int | None) -> list[str]:
        """When the terminal is too short: what runs, then what waits, in the pipeline's order."""
        names = list(self._blocks)
        if rows is None or len(names) <= rows:
            return names
        rank = {"running": 0, "failed": 0, "waiting": 1}
        chosen = set(sorted(names, key=lambda name: rank.get(self._progress[name][0].state, 2))[: rows - 1])
        return [name for name in names if name in chosen]

    def _time(self, block: str) -> str:
        progress, reported = self._progress[block]
        if progress.state == "running":
            return duration(progress.seconds + time.monotonic() - reported)
        return duration(progress.seconds) if progress.seconds and progress.state != "cached" else ""


def _state(progress: Progress) -> str:
    return "not run" if progress.state == "stopped" and not progress.seconds else progress.state


def _fraction(progress: Progress) -> str:
    return "" if _state(progress) in ("waiting", "not run") else f"{progress.done:,}/{progress.total:,}"


def _tallies(progress: Progress) -> Text:
    tallies = []
    if progress.cached and progress.state != "cached":
        tallies.append(Text(f"{progress.cached:,} cached", "blue"))
    if progress.failed and progress.total > 1:
        tallies.append(Text(f"{progress.failed:,} failed", "red"))
    return Text(", ").join(tallies)
