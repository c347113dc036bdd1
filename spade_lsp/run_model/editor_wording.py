"""A run in an editor's words. They stand alone, with no command line above them, so each says what the run left out."""

from collections.abc import Sequence
from typing import NamedTuple

from spade_blocks.wording import counted
from spade_lsp.analysis.wording import visible
from spade_lsp.run_model import wording
from spade_lsp.run_model.block_run import BlockRun
from spade_lsp.run_model.failures import brief_report, in_item_order, item_name
from spade_lsp.run_model.state import RunState
from spade_runner import events

FAILURES_IN_FULL = 10
_STORED_STATES = {"succeeded": "done", "failed": "failed", "cancelled": "stopped"}


class Standing(NamedTuple):
    """What there is to say of a pipeline besides how its last run ended."""

    warnings: int = 0
    earlier_failures: Sequence[events.Failure] = ()
    out_of_date: int = 0
    """Blocks."""


def is_partial(run: RunState) -> bool:
    """Whether the run was of one item, or has a result that lacks items."""
    return run.plan.selects_items or any(outputs.partial for outputs in run.results)


def only_item(keys: Sequence[str]) -> str:
    """Such as `only item a > t4`. Empty for no keys."""
    return f"only item {item_name(keys)}" if keys else ""


def block_state(run: BlockRun) -> str:
    """Such as `failed for east (1 of 3)`, `done in 1.0 s, only item a` or `out of date: its type changed`."""
    progress = run.progress
    if run.out_of_date:
        first, *others = run.out_of_date
        was = "failed, and is " * (run.state == "failed" and not run.is_edited)
        return f"{was}out of date: {first.replace('`', '')}" + f", and {len(others)} more" * bool(others)
    words = wording.block_state(progress)
    if run.only_item:
        words += f", {only_item(run.only_item)}"
    elif run.is_partial and progress.state != "failed" and "partial" not in words:
        words += ", partial"
    words += "".join(f", with {visible(f'{name}={value}')}" for name, value in run.overrides.items())
    # The progress names only the first few of its own.
    failed = [each.keys for each in in_item_order(run.failures) if each.keys and each.keys not in progress.failed_items]
    if failed and len(progress.failed_items) == progress.failed:
        words += f"; still failed for {wording.item_names(failed, len(failed))}"
    return words


def summary(run: RunState, standing: Standing) -> str:
    """For a status bar, such as `failed (2 failures, partial results)`."""
    return "dry run " * run.plan.options.dry_run + wording.summary(run) + _remarks(run, standing)


def stored_summary(state: events.EndStatus, has_partial_results: bool, standing: Standing) -> str:
    """The same for what the store holds, where every failure is an earlier one."""
    count = len(standing.earlier_failures)
    remarks = [counted(count, "failure") * (count > 1), "partial results" * has_partial_results]
    return _STORED_STATES[state] + _in_brackets([*remarks, *_counts(standing._replace(earlier_failures=()), state)])


def headline(run: RunState, name: str, standing: Standing) -> str:
    return wording.headline(run, name + " dry run" * run.plan.options.dry_run) + _remarks(run, standing)


def log_title(run: RunState, name: str) -> str:
    remarks = [wording.printable(name), "dry run" * run.plan.options.dry_run, only_item(run.plan.only_item())]
    return f"── {', '.join(filter(None, remarks))} ──"


def ending(run: RunState, finished: events.Finished, standing: Standing) -> str:
    text = wording.ending(run, finished, standing.warnings)
    if item := only_item(run.plan.only_item()):
        return f"{item[0].upper()}{item[1:]}. {text}"
    return f"{text} Some results are partial." if is_partial(run) else text


def end_message(run: RunState, finished: events.Finished, name: str, standing: Standing) -> str:
    """For a client that has no status to show."""
    if not run.failures:
        return ending(run, finished, standing)
    cause = wording.failure_line(run.failures[0])
    return f"{headline(run, name, standing)}. {cause}" if _remarks(run, standing) else cause


def log_entry(run: RunState, event: events.Event) -> str:
    """Once the event is recorded. Empty for one that is not worth a line."""
    match event:
        case events.Progress() if event.state in ("done", "cached"):
            return _block_line(run, event)
        case events.Progress() if event.state in ("failed", "stopped") and wording.reasons(event):
            return _block_line(run, event)
        case events.Failure() if len(run.failures) > FAILURES_IN_FULL:
            return "\n".join(brief_report(event))
    return wording.log_entry(run, event)


def _block_line(run: RunState, progress: events.Progress) -> str:
    why = wording.reasons(progress)
    return f"{progress.block}: {block_state(run.of_block(progress.block))}" + (f" ({why})" if why else "")


def _remarks(run: RunState, standing: Standing) -> str:
    count = len(run.failures)
    return _in_brackets(
        [
            counted(count, "failure") if count > 1 or (count and not run.finished) else "",
            only_item(run.plan.only_item()) or "partial results" * is_partial(run),
            *_counts(standing, run.finished.status if run.finished else None),
        ]
    )


def _counts(standing: Standing, state: events.EndStatus | None) -> list[str]:
    """After a failure, it goes without saying that what follows it is out of date."""
    warnings, earlier, out_of_date = standing
    return [
        counted(warnings, "warning") * bool(warnings),
        counted(len(earlier), "earlier failure") * bool(earlier),
        f"{counted(out_of_date, 'block')} out of date" * bool(out_of_date and state == "succeeded"),
    ]


def _in_brackets(remarks: list[str]) -> str:
    return f" ({', '.join(filter(None, remarks))})" if any(remarks) else ""
