"""Words a run's events for an editor."""

from rich.cells import cell_len, set_cell_size

from spade_lsp.analysis.wording import counted, duration, escaped
from spade_lsp.ide.describing import fenced, literal, paragraphs, plain
from spade_lsp.workspace import failures
from spade_runner import events

_TAIL_LINES = 8
_COLUMNS_SHOWN = 8
_COLUMNS_LISTED = 60
_WIDEST_CELL = 24


def state(progress: events.Progress) -> str:
    count = f" {progress.done:,}/{progress.total:,}" if progress.total > 1 else ""
    if progress.state == "done":
        cached = f", {progress.cached:,} cached" if progress.cached else ""
        return f"done{count} in {duration(progress.seconds)}{cached}"
    return progress.state + count


def failure(event: events.Failure) -> str:
    """The cause first, since editors show one line until asked for more."""
    lines = [failures.subject(event) + event.message]
    if status := failures.unsaid_status(event):
        lines.append(f"exit status {status}")
    for stream, tail in failures.log_tails(event).items():
        lines += [f"end of {stream}:", *(f"  {line}" for line in tail[-_TAIL_LINES:])]
    return "\n".join(escaped(line.expandtabs(4)) for line in lines)


def log_line(event: events.Event) -> str:
    match event:
        case events.Started():
            return f"Running {counted(len(event.blocks), 'block')}"
        case events.Notice():
            return escaped(f"note: {f'{event.block}: ' if event.block else ''}{event.message}")
        case events.Progress() if event.state in ("done", "cached"):
            return f"{event.block}: {state(event)}"
        case events.Outputs() if event.published:
            return "\n".join(escaped(f"{event.block}: {each.path} ({_size(each)})") for each in event.artifacts)
        case events.Failure():
            return f"error: {failure(event)}" + (f"\nlogs: {escaped(str(event.logs))}" if event.logs else "")
        case events.Finished():
            return ending(event)
    return ""


def ending(event: events.Finished) -> str:
    took = duration(event.seconds)
    if event.status == "succeeded":
        return f"Done in {took}." + (f" Results are in {escaped(str(event.out))}" if event.out else "")
    return f"{event.status.capitalize()} after {took}."


def results(event: events.Outputs, is_first_of_many: bool) -> str:
    """In Markdown."""
    title = "**Last run, first item**" if is_first_of_many else "**Last run**"
    return paragraphs(title, *map(_artifact, event.artifacts))


def _size(artifact: events.Artifact) -> str:
    if table := artifact.table:
        return f"{counted(table.rows, 'row')}, {counted(len(table.columns), 'column')}"
    return f"{counted(artifact.files, 'file')}, {counted(artifact.bytes, 'byte')}"


def _artifact(artifact: events.Artifact) -> str:
    heading = (
        f"{literal(artifact.output)}: [{plain(artifact.path.name)}](<{artifact.path.as_uri()}>), {_size(artifact)}"
    )
    table = artifact.table
    if table is None or not table.columns:
        return heading
    shown, others = table.columns[:_COLUMNS_SHOWN], table.columns[_COLUMNS_SHOWN:_COLUMNS_LISTED]
    more = f"More columns: {', '.join(literal(name) for name, _ in others)}" if others else ""
    return paragraphs(heading, _grid(shown, table.head), more)


def _grid(columns: list[tuple[str, str]], head: list[list[str]]) -> str:
    """Aligned text, since some editors draw a Markdown table without gaps and others not at all."""
    cells = [[_cell(text) for text in (*column, *(row[index] for row in head))] for index, column in enumerate(columns)]
    for column in cells:
        width = max(map(cell_len, column))
        column[:] = [set_cell_size(text, width) for text in (*column[:2], "─" * width, *column[2:])]
    return fenced("\n".join("  ".join(row).rstrip() for row in zip(*cells, strict=True)))


def _cell(text: str) -> str:
    return escaped(text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 1] + "…")
