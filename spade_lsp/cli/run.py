"""`spade-lsp run`."""

import argparse
import os
import sys
import threading
from functools import partial

from spade_lsp.cli.preparing import prepare_plan
from spade_lsp.cli.run_display import RunDisplay
from spade_runner import events
from spade_runner.run import EXIT_STATUS, run_plan
from spade_runner.system.signals import cancelled_by_signals


def run(arguments: argparse.Namespace) -> int:
    plan = prepare_plan(arguments)
    if plan is None:
        return 1
    with cancelled_by_signals() as cancel:
        if arguments.events:
            finished = run_plan(plan, partial(_print_event, cancel), cancel)
        else:
            with RunDisplay(plan) as display:
                finished = run_plan(plan, display.show, cancel)
    return EXIT_STATUS[finished.status]


def _print_event(cancel: threading.Event, event: events.Event) -> None:
    try:
        sys.stdout.buffer.write(event.model_dump_json().encode() + b"\n")
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        cancel.set()
