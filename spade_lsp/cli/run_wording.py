"""Words a run's events for a terminal. Whatever came from a user or a block passes through `plain`."""

import re
from pathlib import Path

from rich import box
from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.filesize import decimal
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from spade_runner import events

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_WIDEST_COLUMN = 28


def plain(text: str, style: str = "") -> Text:
    """One line that the terminal shows and does not obey."""
    text = _COLOUR_CODE.sub("", text).expandtabs(4)
    return Text(_CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text), style)


def duration(seconds: float) -> str:
    if seconds < 0.1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 60:
        return f"{seconds:.1f} s"
    hours, minutes = divmod(int(seconds // 60), 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min {int(seconds % 60):02} s"


def notice(event: events.Notice) -> Text:
    return Text.assemble(("note: ", "yellow"), plain(f"{event.block}: " if event.block else ""), plain(event.message))


def failure(event: events.Failure) -> Text:
    culprit = f"@{event.invocation}" if event.invocation and str(event.block).startswith("@") else event.invocation
    items = f" (item {' > '.join(event.keys)})" if event.keys else ""
    subject = f"{culprit or event.block}{items} failed: " if event.block else ""
    lines = [Text.assemble(("error: ", "bold red"), plain(subject, "bold"), plain(event.message))]
    if event.exit_status and event.exit_status > 0 and f"status {event.exit_status}" not in event.message:
        lines.append(Text(f"  exit status: {event.exit_status}"))
    for stream, tail in (("stdout", event.stdout_tail), ("stderr", event.stderr_tail)):
        if tail and tail != event.message:
            lines.append(Text(f"  end of {stream}:"))
            # A progress bar redraws its line after a carriage return.
            last_drawn = (line.rstrip("\r").rpartition("\r")[2] for line in tail.split("\n"))
            lines += [Text.assemble(("    | ", "dim"), plain(line)) for line in last_drawn]
    if event.logs:
        lines.append(plain(f"  logs: {_shown(event.logs)}"))
    return Text("\n").join(lines)


def artifact(block: str, event: events.Artifact, is_first_of_many: bool) -> Text:
    facts = [_counted(event.files, "file")] if event.files != 1 else []
    if event.table:
        facts += [_counted(event.table.rows, "row"), _counted(len(event.table.columns), "column")]
    facts.append(decimal(event.bytes))
    which = ", first item" if is_first_of_many else ""
    return Text.assemble(
        plain(block, "bold"), which, ": ", plain(_shown(event.path), "cyan"), (f"  ({', '.join(facts)})", "dim")
    )


def preview(table: events.Table, width: int) -> RenderableType:
    """As many whole columns as fit, since squeezing all of them in would leave none readable."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1), border_style="dim")
    columns: list[list[Text]] = []
    for index, (name, kind) in enumerate(table.columns):
        cells = [plain(row[index]) for row in table.head]
        needed = min(_WIDEST_COLUMN, max(cell_len(text.plain) for text in (plain(name), plain(kind), *cells)))
        width -= needed + 3
        if width < 0 and columns:
            break
        is_number = kind.startswith(("Int", "UInt", "Float", "Decimal"))
        header = Text.assemble(plain(name), "\n", plain(kind, "not bold dim"))
        grid.add_column(header, no_wrap=True, max_width=needed, justify="right" if is_number else "left")
        columns.append(cells)
    for row in zip(*columns, strict=True):
        grid.add_row(*row)
    left_out = {"row": table.rows - len(table.head), "column": len(table.columns) - len(columns)}
    rest = " and ".join(_counted(count, f"more {noun}") for noun, count in left_out.items() if count > 0)
    return Padding(Group(grid, Text(rest, "dim")) if rest else grid, (0, 0, 0, 2), expand=False)


def ending(event: events.Finished, done: int, cached: int) -> Text:
    took = duration(event.seconds)
    if event.status == "succeeded":
        work = _counted(done, "invocation") + (f", {cached:,} cached" if cached else "")
        where = plain(f" Results are in {_shown(event.out)}") if event.out and done else ""
        return Text.assemble(("Done", "bold green"), f" in {took} ({work}).", where)
    verdict = ("Failed", "bold red") if event.status == "failed" else ("Cancelled", "bold yellow")
    return Text.assemble(verdict, f" after {took}.", " The next run reuses what has finished." if done else "")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
