"""A run in an editor's words. They stand alone, with no command line above them, so each says what the run left out."""

from collections.abc import Sequence

from spade_blocks.wording import counted
from spade_lsp.run_model import wording
from spade_lsp.run_model.failures import brief_report, item_name
from spade_lsp.run_model.state import RunState
from spade_runner import events

FAILURES_IN_FULL = 10


def is_partial(run: RunState) -> bool:
    """Whether the run was of one item, or has a result that lacks items."""
    return run.plan.selects_items or any(outputs.partial for outputs in run.results)


def only_item(run: RunState, block: str | None = None) -> str:
    """Such as `only item a > t4`. Empty if the run, or that block of it, was for all items."""
    if not run.plan.selects_items:
        return ""
    maps: Sequence[str] | None = next((each.context for each in run.plan.blocks if each.id == block), None)
    keys = {
        len(each.context): each.only_item
        for each in run.plan.blocks
        if each.only_item is not None and (maps is None or each.id in maps)
    }
    return f"only item {item_name(keys[depth] for depth in sorted(keys))}" if keys else ""


def block_state(run: RunState, progress: events.Progress) -> str:
    """Such as `failed 2 of 200`, `partial in 0.2 s` or `done in 1.0 s, only item a`."""
    words, outputs = wording.block_state(progress), run.outputs.get(progress.block)
    if progress.state == "failed" and progress.total > 1:
        words = f"failed {progress.failed:,} of {progress.total:,}"
    elif progress.state == "running" and progress.failed:
        words += f", {progress.failed:,} failed"
    if item := only_item(run, progress.block):
        return f"{words}, {item}"
    is_unmarked = outputs and outputs.partial and progress.state != "failed" and "partial" not in words
    return f"{words}, partial" if is_unmarked else words


def summary(run: RunState) -> str:
    """For a status bar, such as `failed (2 failures, partial results)`."""
    return "dry run " * run.plan.options.dry_run + wording.summary(run) + _remarks(run)


def headline(run: RunState, name: str) -> str:
    return wording.headline(run, name + " dry run" * run.plan.options.dry_run) + _remarks(run)


def log_title(run: RunState, name: str) -> str:
    remarks = filter(None, [wording.printable(name), "dry run" * run.plan.options.dry_run, only_item(run)])
    return f"── {', '.join(remarks)} ──"


def ending(run: RunState, finished: events.Finished) -> str:
    text = wording.ending(run, finished)
    if item := only_item(run):
        return f"{item[0].upper()}{item[1:]}. {text}"
    return f"{text} Some results are partial." if is_partial(run) else text


def end_message(run: RunState, finished: events.Finished, name: str) -> str:
    """For a client that has no status to show."""
    if not run.failures:
        return ending(run, finished)
    cause = wording.failure_headline(run.failures[0])
    return f"{headline(run, name)}. {cause}" if _remarks(run) else cause


def log_entry(run: RunState, event: events.Event) -> str:
    """Once the event is recorded. Empty for one that is not worth a line."""
    match event:
        case events.Progress() if event.state in ("done", "cached"):
            return _block_line(run, event)
        case events.Progress() if event.state in ("failed", "stopped") and wording.reasons(event):
            return _block_line(run, event)
        case events.Failure() if len(run.failures) > FAILURES_IN_FULL:
            return "\n".join(brief_report(event))
        case events.Finished():
            return ending(run, event)
    return wording.log_entry(run, event)


def _block_line(run: RunState, progress: events.Progress) -> str:
    why = wording.reasons(progress)
    return f"{progress.block}: {block_state(run, progress)}" + (f" ({why})" if why else "")


def _remarks(run: RunState) -> str:
    count = len(run.failures)
    remarks = [
        counted(count, "failure") if count > 1 or (count and not run.finished) else "",
        only_item(run) or "partial results" * is_partial(run),
    ]
    return f" ({', '.join(filter(None, remarks))})" if any(remarks) else ""
