"""Words a run's events for an editor."""

from spade_lsp.analysis.wording import counted, duration, escaped
from spade_lsp.ide.describing import literal, paragraphs, plain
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
    item = f" on item {' > '.join(event.keys)}" if event.keys else ""
    culprit = f"@{event.invocation}" if event.invocation and str(event.block).startswith("@") else event.invocation
    subject = f"{culprit or event.block} failed{item}: " if event.block else ""
    lines = [subject + event.message]
    if event.exit_status and event.exit_status > 0 and f"status {event.exit_status}" not in event.message:
        lines.append(f"exit status {event.exit_status}")
    for stream, tail in (("stdout", event.stdout_tail), ("stderr", event.stderr_tail)):
        if tail and tail != event.message:
            lines += [f"end of {stream}:", *(f"  {line}" for line in tail.splitlines()[-_TAIL_LINES:])]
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
    rows = [
        [_cell(name) for name, _ in shown],
        ["---"] * len(shown),
        [f"*{_cell(kind)}*" for _, kind in shown],
        *([_cell(value) for value in row[:_COLUMNS_SHOWN]] for row in table.head),
    ]
    more = f"More columns: {', '.join(literal(name) for name, _ in others)}" if others else ""
    return paragraphs(heading, "\n".join(f"| {' | '.join(row)} |" for row in rows), more)


def _cell(text: str) -> str:
    return plain(text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 1] + "…")
