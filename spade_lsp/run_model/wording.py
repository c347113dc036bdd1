"""A run in words. Whatever came from a user or a block passes through `printable`."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from rich.filesize import decimal

from spade_blocks.wording import counted
from spade_lsp.analysis.wording import duration, joined, visible
from spade_lsp.run_model.error_advice import error_advice
from spade_lsp.run_model.error_line import error_line
from spade_lsp.run_model.state import RunState
from spade_platform.shell import command_to_start
from spade_runner import events

PathFormatter = Callable[[Path], str]

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_ITEMS_NAMED = 3


def printable(text: str) -> str:
    """One line, with its control characters spelled out so that a terminal does not act on them."""
    text = _COLOUR_CODE.sub("", text).expandtabs(4)
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def state_word(progress: events.Progress) -> str:
    if progress.partial and progress.state in ("done", "cached"):
        return "partial"
    return "not run" if progress.state == "stopped" and not progress.seconds else progress.state


def reasons(progress: events.Progress) -> str:
    """Why the block ran. That it had not run before goes without saying."""
    return printable("; ".join(reason for reason in progress.reasons if reason != events.NO_EARLIER_RUN))


def forecast_word(event: events.Forecast) -> str:
    return {"cached": "cached", "runs": "will run", "may-run": "may run"}[event.state]


def forecast_details(event: events.Forecast) -> str:
    """Such as "2 of 12: `d/2024.csv` changed"."""
    share = f"{event.total - event.cached:,} of {event.total:,}: " if 0 < event.cached < event.total else ""
    return printable(share + ("; " if event.state == "runs" else ", or ").join(event.reasons))


def fraction(progress: events.Progress) -> str:
    """Of the invocations that are done. After `failed`, it would be read as the share that failed."""
    if state_word(progress) in ("waiting", "not run", "failed"):
        return ""
    return f"{progress.done:,}/{progress.total:,}"


def item_names(items: Sequence[Sequence[str]], total: int) -> str:
    """Such as `east, west, a > b and 4 more`. `items` are the keys of the first few."""
    names = sorted(" > ".join(map(visible, keys)) for keys in items[:_ITEMS_NAMED])
    return joined([*names, f"{total - len(names):,} more"] if total > len(names) else names)


def tallies(progress: events.Progress) -> dict[events.BlockState, str]:
    """Which items failed, ran or were cached, where the block's state does not say it."""
    found: dict[events.BlockState, str] = {}
    if progress.failed_items and progress.total > 1:
        names, share = item_names(progress.failed_items, progress.failed), f"{progress.failed:,} of {progress.total:,}"
        found["failed"] = f"{'failed ' * (progress.state != 'failed')}for {names} ({share})"
    if progress.cached and progress.run_items and progress.state != "running":
        found["done"] = f"ran {item_names(progress.run_items, progress.done - progress.cached)}"
    if progress.cached and progress.state != "cached":
        found["cached"] = f"{progress.cached:,} cached"
    return found


def block_state(progress: events.Progress) -> str:
    """Such as `done 12/12 in 3.1 s, ran east, 11 cached` or `failed for east (1 of 3)`."""
    words = " ".join(filter(None, [state_word(progress), fraction(progress) if progress.total > 1 else ""]))
    found = tallies(progress)
    if progress.state == "done":
        return ", ".join([f"{words} in {duration(progress.seconds)}", *found.values()])
    if "failed" not in found:
        return words
    return f"{words}{' ' if progress.state == 'failed' else ', '}{found['failed']}"


def notice(event: events.Notice) -> str:
    subject = f"{event.block}: " if event.block else ""
    return printable(f"{'warning' if event.warning else 'note'}: {subject}{event.message}")


def failure_subject(failure: events.Failure) -> str:
    """Such as `@classify.1.4 (item a > t4) failed: `, or nothing when no block caused it."""
    if not failure.block:
        return ""
    name = "@" * failure.block.startswith("@") + failure.invocation if failure.invocation else failure.block
    item = f" (item {' > '.join(failure.keys)})" if failure.keys else ""
    return printable(f"{name}{item} failed: ")


def failure_headline(failure: events.Failure) -> str:
    return failure_subject(failure) + printable(failure.message)


def own_error(failure: events.Failure) -> str | None:
    """What the block's program said, where the failure's message has only its exit status."""
    stderr = log_tails(failure).get("stderr", [])
    return error_line(stderr) if (failure.exit_status or 0) > 0 and failure.message not in stderr else None


def failure_line(failure: events.Failure) -> str:
    """For where there is room for only one."""
    return failure_subject(failure) + (own_error(failure) or printable(failure.message))


def log_tails(failure: events.Failure) -> dict[str, list[str]]:
    """The last lines of each stream, unless the message already is all of it."""
    tails = {"stdout": failure.stdout_tail, "stderr": failure.stderr_tail}
    # A progress bar redraws its line after a carriage return.
    return {
        stream: [printable(line.rstrip("\r").rpartition("\r")[2]) for line in tail.split("\n")]
        for stream, tail in tails.items()
        if tail and tail != failure.message
    }


def failure_details(failure: events.Failure, headline: str, most_lines: int | None = None) -> list[str]:
    """The lines under the headline. `most_lines` limits each stream."""
    status = failure.exit_status
    lines = [f"exit status: {status}"] if status and status > 0 and f"status {status}" not in headline else []
    for stream, tail in log_tails(failure).items():
        lines += [f"end of {stream}:", *(f"  | {line}" for line in (tail[-most_lines:] if most_lines else tail))]
    advice = error_advice(log_tails(failure).get("stderr", []))
    return [*lines, f"hint: {advice}"] if advice else lines


def failure_report(failure: events.Failure, show_path: PathFormatter = str) -> list[str]:
    logs = [f"logs: {printable(show_path(failure.logs))}"] if failure.logs else []
    logs += [f"repeat it: {printable(command_to_start(show_path(failure.repeat)))}"] if failure.repeat else []
    headline = failure_headline(failure)
    return [f"error: {headline}", *(f"  {line}" for line in failure_details(failure, headline) + logs)]


def further_failures(failures: list[events.Failure]) -> list[str]:
    """A line for each, with its error or else the last thing that it printed."""
    lines = []
    for failure in failures:
        last = own_error(failure) or next((tail[-1] for tail in reversed(log_tails(failure).values())), "")
        lines.append(f"error: {failure_headline(failure)}" + (f": {last}" if last else ""))
    return lines


def artifact_size(artifact: events.Artifact, with_bytes: bool = False) -> str:
    """A table's rows and columns, or else files and bytes."""
    facts = [counted(artifact.files, "file")] if artifact.files != 1 else []
    if table := artifact.table:
        facts += [counted(table.rows, "row"), counted(len(table.columns), "column")]
    return ", ".join([*facts, decimal(artifact.bytes)] if with_bytes or not table else facts)


def summary(run: RunState) -> str:
    """For a status bar: `running, 2/5 blocks`, `done in 1.2 s`, `failed` or `cancelled`."""
    if run.finished is None:
        return f"running, {run.complete_blocks:,}/{len(run.progress):,} blocks"
    return f"done in {duration(run.finished.seconds)}" if run.finished.status == "succeeded" else run.finished.status


def headline(run: RunState, name: str) -> str:
    """Such as `survey.yaml failed at @classify and 2 more`."""
    blocks = list(dict.fromkeys(failure.block for failure in run.failures if failure.block))
    more = f" and {len(blocks) - 1:,} more" if len(blocks) > 1 else ""
    return printable(f"{name} {summary(run)}{f' at {blocks[0]}' if blocks else ''}{more}")


def ending(run: RunState, finished: events.Finished, warnings: int, show_path: PathFormatter = str) -> str:
    took, done, cached = duration(finished.seconds), run.invocations_done, run.invocations_cached
    counts = [counted(len(run.failures), "failure")] * (len(run.failures) > 1)
    counts += [counted(warnings, "warning")] * (warnings > 0)
    several = f", with {joined(counts)}" if counts else ""
    if finished.status != "succeeded":
        reuse = " The next run reuses what has finished." * bool(done)
        return f"{finished.status.capitalize()} after {took}{several}.{reuse}"
    if run.plan.options.dry_run:
        states = Counter(map(forecast_word, run.forecasts))
        return (
            f"Nothing was run. Of {counted(len(run.forecasts), 'block')}: "
            + ", ".join(f"{count:,} {state}" for state, count in states.items())
            + "."
        )
    work = counted(done, "invocation") + (f", {cached:,} cached" if cached else "")
    where = f" Results are in {printable(show_path(finished.out))}" if finished.out and done else ""
    return f"Done in {took} ({work}){several}.{where}"


def log_entry(run: RunState, event: events.Event) -> str:
    """For an editor's log, once the event is recorded. Empty for one that is not worth a line."""
    match event:
        case events.Started():
            return f"Running {counted(len(event.blocks), 'block')}"
        case events.Notice():
            return notice(event)
        case events.Forecast():
            details = forecast_details(event)
            return f"{event.block}: {forecast_word(event)}" + (f" ({details})" if details else "")
        case events.Outputs() if event.published:
            lines = (
                f"{event.block}{', partial' * event.partial}: {each.path} ({artifact_size(each)})"
                for each in event.artifacts
            )
            return "\n".join(map(printable, lines))
        case events.Failure():
            return "\n".join(failure_report(event))
    return ""
