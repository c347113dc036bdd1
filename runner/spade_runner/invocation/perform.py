"""Stages, runs and harvests one job."""

import os
import shutil
import sys
import time
from pathlib import Path

from spade_runner import files, processes
from spade_runner.errors import RunError, describe
from spade_runner.invocation import logs, sandbox, staging
from spade_runner.invocation.environment import block_environment, read_secrets
from spade_runner.invocation.harvest import harvest
from spade_runner.jobs import Command, Done, Failed, Job, Outcome, Result
from spade_runner.state import layout
from spade_runner.state.record import write_record

_NEARLY_FULL = 2**16


def perform(job: Job, folder: str) -> Outcome:
    try:
        outcome = _attempt(job, folder)
    except (RunError, OSError) as error:
        outcome = Failed(describe(error), folder)
    # With no room for its log, a block cannot say so itself.
    if isinstance(outcome, Failed) and shutil.disk_usage(job.store).free < _NEARLY_FULL:
        return outcome._replace(message=f"{outcome.message}; the disk is full")
    return outcome


def _attempt(job: Job, folder: str) -> Outcome:
    started = time.monotonic()
    recipe = job.recipe
    staging.stage(job, folder)
    wants_sandbox = job.sandbox and recipe.command is not None
    confined = wants_sandbox and sandbox.works()
    status = _run_command(job, recipe.command, folder, confined) if recipe.command else _run_bundled(job, folder)
    if status:
        # A bundled block's last line is its whole complaint.
        complaint = None if recipe.command else logs.last_line(folder)
        return Failed(complaint or processes.describe_exit(status), folder, status)
    for name, listing in job.inputs.items():
        if altered := files.first_altered(listing):
            raise RunError(f"inputs/{name}/{altered.name} changed while the block ran: blocks must not edit inputs")
    read_descriptions = recipe.command is not None and staging.were_descriptions_read(job, folder)
    outputs, items = harvest(job, folder)
    printed = logs.printed(folder)
    warnings = logs.warnings(folder) if printed and not recipe.command else []
    result = Result(folder, outputs, items, warnings, printed)
    reusable = recipe.key is not None and not any(map(os.path.lexists, recipe.absent_paths))
    if reusable:
        write_record(result, job.inputs)
    return Done(result, time.monotonic() - started, reusable, read_descriptions, wants_sandbox and not confined)


def _run_command(job: Job, command: Command, folder: str, confined: bool) -> int:
    secrets = read_secrets(job.recipe.secrets)
    cache_home = f"{job.store}/{layout.BLOCK_CACHES}/{os.path.basename(command.collection)}"
    if not os.path.isdir(cache_home):
        os.makedirs(cache_home, exist_ok=True)
    environment = block_environment(job.recipe, secrets, cache_home, confined) | command.variables
    arguments = [_find(command.program), *command.arguments]
    if confined:
        arguments = sandbox.confine(arguments, job, command.collection, folder, cache_home)
    with logs.opened(folder, secrets.values()) as (stdout, stderr):
        return processes.run(arguments, folder, environment, stdout, stderr)


def _find(program: str | None) -> str:
    if program is None:
        return sys.executable
    if found := program if os.path.isabs(program) else shutil.which(program):
        return found
    raise RunError(f"this block needs {program}, which is not on PATH")


def _run_bundled(job: Job, folder: str) -> int:
    from spade_runner.blocks import run_block

    with logs.opened(folder, ()) as (stdout, stderr), logs.redirected(stdout, stderr):
        return run_block(job.recipe.name, Path(folder), Path(job.recipe.base))
