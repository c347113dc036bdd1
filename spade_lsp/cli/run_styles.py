"""Colours the wording of a run for a terminal."""

from pathlib import Path

from rich.text import Text

from spade_lsp.run_model import wording
from spade_lsp.run_model.state import RunState
from spade_lsp.run_model.table_text import table_text
from spade_runner import events

_ENDING_STYLES = {"succeeded": "bold green", "failed": "bold red", "cancelled": "bold yellow"}
_FORECAST_STYLES = {"cached": "blue", "runs": "green", "may-run": "yellow"}
_WIDEST_CELL = 28
_INDENT = "  "


def styled(text: str, style: str = "") -> Text:
    """For text from a user or a block."""
    return Text(wording.printable(text), style)


def notice(event: events.Notice) -> Text:
    return _with_first_word(wording.notice(event), "yellow")


def failure(event: events.Failure) -> Text:
    text = _with_first_word("\n".join(wording.failure_report(event, _shown)), "bold red")
    start = len("error: ")
    text.stylize("bold", start, start + len(wording.failure_subject(event)))
    text.highlight_regex(r"(?m)^ +\|", "dim")
    return text


def further_failures(failures: list[events.Failure]) -> Text:
    return Text("\n").join(_with_first_word(line, "bold red") for line in wording.further_failures(failures))


def forecast(event: events.Forecast, block_type: str) -> Text:
    word = Text(f"{wording.forecast_word(event):8}", _FORECAST_STYLES[event.state])
    details = wording.forecast_details(event)
    return Text.assemble(
        word, " ", styled(event.block, "bold"), styled(f" ({block_type})", "dim"), f"  {details}".rstrip()
    )


def artifact(subject: str, event: events.Artifact, is_first_item: bool, is_partial: bool = False) -> Text:
    which = Text.assemble((", partial" * is_partial, "bold yellow"), ", first item" * is_first_item)
    size = wording.artifact_size(event, with_bytes=True)
    return Text.assemble(
        styled(subject, "bold"), which, ": ", styled(_shown(event.path), "cyan"), (f"  ({size})", "dim")
    )


def saved(uri: str) -> Text:
    return Text.assemble(f"{_INDENT}saved ", styled(uri, "cyan"))


def preview(table: events.TablePreview, width: int) -> Text:
    text = table_text(table, cell_width=_WIDEST_CELL, line_width=width - len(_INDENT), align_numbers=True)
    names, types, rule, *rows = text.lines
    lines = [(names, "bold"), (types, "dim"), (rule, "dim"), *((row, "") for row in rows)]
    lines += [(text.omitted, "dim")] if text.omitted else []
    return Text("\n").join(Text(_INDENT + line, style) for line, style in lines)


def ending(run: RunState, finished: events.Finished, warnings: int) -> Text:
    return _with_first_word(wording.ending(run, finished, warnings, _shown), _ENDING_STYLES[finished.status])


def _with_first_word(line: str, style: str) -> Text:
    first, space, rest = line.partition(" ")
    return Text.assemble((first, style), space, rest)


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
