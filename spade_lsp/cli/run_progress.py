"""A line for each block of a run."""

from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from spade_lsp.analysis.wording import duration
from spade_lsp.cli.run_styles import styled
from spade_lsp.run_model.state import RunState
from spade_lsp.run_model.wording import fraction, reasons, state_word, tallies
from spade_runner.events import Progress

_MARKS_AND_COLOURS = {
    "waiting": ("·", "dim"),
    "running": ("", "cyan"),
    "done": ("✓", "green"),
    "cached": ("✓", "blue"),
    "failed": ("✗", "red"),
    "stopped": ("-", "yellow"),
}
_BAR_WIDTH = 14
_WIDTH_FOR_EXTRAS = 76


class ProgressTable:
    def __init__(self, run: RunState) -> None:
        self._run = run
        self._blocks = {block.id: block for block in run.plan.blocks}
        self._spinner = Spinner("dots", style="cyan")

    def line(self, block: str) -> Text:
        progress = self._run.progress[block]
        subject = f"{state_word(progress):8} {block} ({self._blocks[block].name})"
        parts = [subject, fraction(progress), _tallies(progress).plain, self._time(block), reasons(progress)]
        return styled("  ".join(filter(None, parts)))

    def reasons(self) -> list[Text]:
        """They are too long for a column."""
        found = {block: why for block, progress in self._run.progress.items() if (why := reasons(progress))}
        by_reason: dict[str, list[str]] = {}
        for block, why in found.items():
            by_reason.setdefault(why, []).append(block)
        return [styled(f"{', '.join(blocks)} ran: {why}", "dim") for why, blocks in by_reason.items()]

    def render(self, width: int, most_rows: int | None = None) -> Table:
        is_wide = width >= _WIDTH_FOR_EXTRAS
        table = Table.grid(padding=(0, 2))
        table.add_column(width=1)
        table.add_column(no_wrap=True, max_width=max(12, width // 3))
        if is_wide:
            table.add_column(no_wrap=True, max_width=width // 4, style="dim")
        table.add_column(no_wrap=True)
        table.add_column(no_wrap=True, justify="right")
        table.add_column(no_wrap=True, max_width=max(12, width // 3))
        table.add_column(no_wrap=True, justify="right", style="dim")
        shown = self._most_relevant(most_rows)
        for name in shown:
            block, progress = self._blocks[name], self._run.progress[name]
            mark, colour = ("!", "yellow") if state_word(progress) == "partial" else _MARKS_AND_COLOURS[progress.state]
            has_bar = is_wide and block.context and progress.total and progress.state == "running"
            bar = ProgressBar(progress.total, progress.done, _BAR_WIDTH, complete_style=colour) if has_bar else None
            table.add_row(
                Text(mark, colour) if mark else self._spinner,
                styled("  " * len(block.context) + name, "dim" if progress.state == "waiting" else "bold"),
                *([styled(block.name)] if is_wide else []),
                bar or Text(state_word(progress), colour),
                fraction(progress),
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
        chosen = set(sorted(names, key=lambda name: rank.get(self._run.progress[name].state, 2))[: rows - 1])
        return [name for name in names if name in chosen]

    def _time(self, block: str) -> str:
        seconds = self._run.seconds_of(block)
        return duration(seconds) if seconds and self._run.progress[block].state != "cached" else ""


def _tallies(progress: Progress) -> Text:
    return Text(", ").join(Text(words, _MARKS_AND_COLOURS[state][1]) for state, words in tallies(progress).items())
