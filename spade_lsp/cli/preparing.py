"""Checks a pipeline and makes the plan for `spade-lsp run`."""

import argparse
import sys
from contextlib import closing

from spade_lsp.analysis.diagnostics import CheckedAnalysis
from spade_lsp.cli.arguments import UsageError
from spade_lsp.cli.excerpts import print_excerpts
from spade_lsp.cli.loading import LoadedFile, library_of
from spade_lsp.workspace.disk import absolute
from spade_lsp.workspace.overrides import why_unusable
from spade_lsp.workspace.planning import CannotRun, make_plan
from spade_lsp.workspace.selecting import BadSelection
from spade_runner.plan import Options, Plan


def prepare_plan(arguments: argparse.Namespace) -> tuple[Plan, CheckedAnalysis] | None:
    """None if the pipeline cannot start; the reason has then been printed."""
    file = LoadedFile(arguments.file, library_of(arguments), overrides=dict(arguments.param))
    if file.kind == "manifest":
        raise UsageError(f"{file.name} is a block's manifest, not a pipeline")
    if not file.analysis.document.faults and (reason := why_unusable(file.analysis)):
        raise UsageError(f"--param: {reason}")
    if not arguments.no_data:
        with closing(arguments.data_reader) as reader:
            file.check_data(reader)
    print_excerpts(file, sys.stderr, hints=False)
    options = Options(
        jobs=arguments.jobs,
        cache=not arguments.no_cache,
        sandbox=not arguments.no_sandbox,
        scheduler=arguments.scheduler,
        debug=arguments.debug,
        env=dict(arguments.env),
        cache_size=arguments.cache_size,
        keep_going=arguments.keep_going,
        allow_partial=arguments.allow_partial,
        retries=arguments.retries,
        dry_run=arguments.dry_run,
    )
    out = absolute(arguments.out) if arguments.out else None
    try:
        plan = make_plan(
            file.analysis,
            file.path.parent,
            options,
            arguments.until,
            out,
            items=arguments.item,
            timeouts=arguments.timeout,
        )
    except BadSelection as error:
        raise UsageError(f"{error.option}: {error}") from None
    except CannotRun as refusal:
        print(f"error: not started: {refusal}", file=sys.stderr)
        return None
    return plan, file.analysis
