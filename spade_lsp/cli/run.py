"""`spade-lsp run`."""

import argparse
from contextlib import closing

from spade_lsp.cli.preparing import prepare_plan
from spade_lsp.cli.run_display import RunDisplay
from spade_lsp.cli.streams import print_json, when_stdout_fails
from spade_platform.signals import cancelled_by_signals
from spade_runner import events
from spade_runner.executors.pool import Pool
from spade_runner.run import EXIT_STATUS, run_plan, warm_pool


def run(arguments: argparse.Namespace) -> int:
    with closing(Pool() if arguments.dry_run else warm_pool()) as pool:
        return _run(arguments, pool)


def _run(arguments: argparse.Namespace, pool: Pool) -> int:
    if (prepared := prepare_plan(arguments)) is None:
        return 1
    plan, analysis = prepared
    with cancelled_by_signals() as cancel:
        when_stdout_fails(cancel.set)
        if arguments.events:
            finished = run_plan(plan, _print_event, cancel, pool)
        else:
            with RunDisplay(plan, analysis) as display:
                finished = run_plan(plan, display.show, cancel, pool)
    return EXIT_STATUS[finished.status]


def _print_event(event: events.Event) -> None:
    print_json(event.model_dump_json())
