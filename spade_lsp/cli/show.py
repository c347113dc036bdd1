"""`spade-lsp show`."""

import argparse
import sys
import time
from pathlib import Path

from spade_blocks.wording import counted, listed, nearest, quoted
from spade_lsp.analysis.wording import code, suggestion
from spade_lsp.cli import run_styles
from spade_lsp.cli.arguments import UsageError
from spade_lsp.cli.console import TextConsole
from spade_lsp.run_model.wording import printable
from spade_lsp.workspace.disk import absolute
from spade_runner.events import Artifact
from spade_runner.last_results import last_result, past_blocks
from spade_runner.state.history import PastBlock

_MOST_LINES = 20
_MOST_BYTES = 4000


class _NoResult(Exception):
    """Its text is the whole message."""


def show(arguments: argparse.Namespace) -> int:
    if not (pipeline := absolute(arguments.file)).is_file():
        raise UsageError(f"{arguments.file} is not a file")
    try:
        blocks = past_blocks(pipeline)
        block = _find_block(pipeline, blocks, arguments.block)
        was_left_out = any(each.started_ns > blocks[block].started_ns for each in blocks.values())
        _print_result(pipeline, block, blocks[block], tuple(arguments.item), was_left_out)
    except _NoResult as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        return 1
    return 0


def _find_block(pipeline: Path, blocks: dict[str, PastBlock], label: str) -> str:
    for block in blocks:
        if block in (label, f"@{label}") or (not block.startswith("@") and block.lower() == label.lower()):
            return block
    if not blocks:
        raise _NoResult(f"{pipeline.name} has no results to show: run it first")
    advice = suggestion(nearest(label, blocks)) or f"; these have: {', '.join(blocks)}"
    raise _NoResult(f"no block with the id {code(label)} has run{advice}")


def _print_result(pipeline: Path, block: str, past: PastBlock, keys: tuple[str, ...], was_left_out: bool) -> None:
    items = _items_under(block, past, keys)
    labels = next((each for each in items if past.invocations[each].folder), items[0])
    subject = f"{block}, item {' > '.join(labels)}" if labels else block
    if not (invocation := past.invocations[labels]).folder:
        raise _NoResult(f"{subject} failed, and has no earlier result")
    if not (result := last_result(pipeline, invocation)):
        raise _NoResult(f"the result of {subject} was changed or removed in .spade/: run the pipeline again")
    overrides = "".join(f", with {name}={value}" for name, value in past.overrides.items())
    print(printable(f"{subject}: made {time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(result.made))}{overrides}"))
    if invocation.is_partial:
        print("It is partial: some items had failed.")
    if invocation.has_failed:
        print("It has failed since, so this may be out of date.")
    elif was_left_out:
        print("The pipeline's last run did not reach it, so this may be out of date.")
    console = TextConsole()
    for artifact in result.artifacts:
        console.line()
        console.print(run_styles.artifact(artifact.output, artifact, is_first_item=False), soft_wrap=True)
        if artifact.table and artifact.table.columns:
            console.print(run_styles.preview(artifact.table, console.width), soft_wrap=True)
        else:
            for line in _contents(artifact, result.files[artifact.output]):
                print(f"  {printable(line)}")
    if len(items) > 1:
        failed = [" > ".join(each) for each in items if past.invocations[each].has_failed]
        others = listed(dict.fromkeys(each[len(keys)] for each in items))
        print()
        print(printable(f"{block} has {counted(len(items), 'item')}. Choose one with --item: {others}"))
        if failed:
            print(printable(f"These failed: {listed(failed)}"))


def _items_under(block: str, past: PastBlock, keys: tuple[str, ...]) -> list[tuple[str, ...]]:
    if items := sorted(labels for labels in past.invocations if labels[: len(keys)] == keys):
        return items
    if not past.invocations:
        raise _NoResult(f"{block} had no items")
    known = list(past.invocations)
    for depth, key in enumerate(keys):
        if depth == len(known[0]):
            break
        choices = list(dict.fromkeys(labels[depth] for labels in known))
        if key not in choices:
            similar = nearest(key, choices, limit=1)
            advice = f"did you mean {quoted(similar[0])}?" if similar else f"its keys: {listed(choices)}"
            raise _NoResult(f"{block} has no result for the item {quoted(key)}; {advice}")
        known = [labels for labels in known if labels[depth] == key]
    raise UsageError(f"--item: {block} lies in {counted(len(known[0]), 'map')}")


def _contents(artifact: Artifact, names: list[str]) -> list[str]:
    """The start of a text file, or the names of several files."""
    if not artifact.path.is_file():
        return names[:_MOST_LINES] + [f"and {len(names) - _MOST_LINES:,} more"] * (len(names) > _MOST_LINES)
    with artifact.path.open("rb") as file:
        start = file.read(_MOST_BYTES)
    if b"\0" in start:
        return []
    lines = start.decode(errors="replace").splitlines()
    return lines[:_MOST_LINES] + ["…"] * (len(lines) > _MOST_LINES or artifact.bytes > _MOST_BYTES)
