"""Runs a bundled block in a working folder."""

import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

from spade_blocks.findings import BlockError, Finding
from spade_blocks.registry import BLOCKS, BundledBlock
from spade_blocks.wording import cause_of
from spade_blocks.working_folder import WorkingFolder


class BlockOutcome(NamedTuple):
    exit_status: int
    warnings: list[Finding]
    error: Finding | None


def run_block(name: str, path: Path, base: Path) -> BlockOutcome:
    """Findings are also printed to stderr, which is the block's log. Raises only for a bug of ours.

    `base` anchors relative paths in args.
    """
    folder = WorkingFolder(path.absolute(), base.absolute())
    if name in BLOCKS:
        error = _error_from(BLOCKS[name], folder)
        outcome = BlockOutcome(int(error is not None), folder.warnings, error)
    else:
        outcome = BlockOutcome(2, [], Finding("unknown-block", f"{name} is not a bundled block"))
    for warning in outcome.warnings:
        print(f"warning: {warning.message}", file=sys.stderr)
    if outcome.error:
        print(outcome.error.message, file=sys.stderr)
    return outcome


def _error_from(block: BundledBlock, folder: WorkingFolder) -> Finding | None:
    try:
        function = block.load(block.implementation)
        args = block.parse_args(folder.params, function)
        if block.takes == "working-folder":
            function(folder, **args)
        else:
            from spade_blocks.table_wrapper import run_table_block  # It imports Polars.

            run_table_block(block, partial(function, **args), folder)
    except BlockError as error:
        return error.finding
    except OSError as error:
        return Finding("system-error", cause_of(error))
    except MemoryError:
        return Finding("system-error", "the machine ran out of memory")
    return None
