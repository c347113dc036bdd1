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

from spade_lsp.analysis.wording import counted, duration
from spade_lsp.workspace import failures
from spade_runner import events

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_WIDEST_COLUMN = 28


def plain(text: str, style: str = "") -> Text:
    """One line that the terminal shows and does not obey."""
    text = _COLOUR_CODE.sub("", text).expandtabs(4)
    return Text(_CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text), style)


def notice(event: events.Notice) -> Text:
    return Text.assemble(("note: ", "yellow"), plain(f"{event.block}: " if event.block else ""), plain(event.message))


def failure(event: events.Failure) -> Text:
    lines = [Text.assemble(("error: ", "bold red"), plain(failures.subject(event), "bold"), plain(event.message))]
    if status := failures.unsaid_status(event):
        lines.append(Text(f"  exit status: {status}"))
    for stream, tail in failures.log_tails(event).items():
        lines += [Text(f"  end of {stream}:"), *(Text.assemble(("    | ", "dim"), plain(line)) for line in tail)]
    if event.logs:
        lines.append(plain(f"  logs: {_shown(event.logs)}"))
    return Text("\n").join(lines)


def artifact(block: str, event: events.Artifact, is_first_of_many: bool) -> Text:
    facts = [counted(event.files, "file")] if event.files != 1 else []
    if event.table:
        facts += [counted(event.table.rows, "row"), counted(len(event.table.columns), "column")]
    facts.append(decimal(event.bytes))
    which = ", first item" if is_first_of_many else ""
    return Text.assemble(
        plain(block, "bold"), which, ": ", plain(_shown(event.path), "cyan"), (f"  ({', '.join(facts)})", "dim")
    )


def preview(table: events.TablePreview, width: int) -> RenderableType:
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
    rest = " and ".join(counted(count, f"more {noun}") for noun, count in left_out.items() if count > 0)
    return Padding(Group(grid, Text(rest, "dim")) if rest else grid, (0, 0, 0, 2), expand=False)


def ending(event: events.Finished, done: int, cached: int) -> Text:
    took = duration(event.seconds)
    if event.status == "succeeded":
        work = counted(done, "invocation") + (f", {cached:,} cached" if cached else "")
        where = plain(f" Results are in {_shown(event.out)}") if event.out and done else ""
        return Text.assemble(("Done", "bold green"), f" in {took} ({work}).", where)
    verdict = ("Failed", "bold red") if event.status == "failed" else ("Cancelled", "bold yellow")
    return Text.assemble(verdict, f" after {took}.", " The next run reuses what has finished." if done else "")


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
