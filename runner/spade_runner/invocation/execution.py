"""Executes one job: stages its inputs, runs its block and collects its outputs."""

import os
import shutil
import sys
import time

from spade_runner import bundled
from spade_runner.errors import RunError
from spade_runner.invocation import logs, sandbox, staging
from spade_runner.invocation.environment import block_environment, read_secrets
from spade_runner.invocation.outputs import collect_outputs
from spade_runner.jobs import Command, Done, Failed, Job, Outcome, Result
from spade_runner.state import layout
from spade_runner.state.record import first_altered, write_record
from spade_runner.system import processes

_NEARLY_FULL = 2**16


def execute(job: Job, folder: str) -> Outcome:
    try:
        outcome = _run_job(job, folder)
    except (RunError, OSError) as error:
        outcome = Failed.from_error(error, folder)
    # With no space for its log, a block cannot say so itself.
    if isinstance(outcome, Failed) and shutil.disk_usage(job.store).free < _NEARLY_FULL:
        return outcome._replace(message=f"{outcome.message}; the disk is full")
    return outcome


def _run_job(job: Job, folder: str) -> Outcome:
    started = time.monotonic()
    template = job.template
    staging.stage(job, folder)
    wants_sandbox = job.sandbox and template.command is not None
    confined = wants_sandbox and sandbox.works()
    if template.command:
        status, warnings, error = _run_command(job, template.command, folder, confined), list[str](), None
    else:
        with logs.opened(folder, ()) as (stdout, stderr), logs.redirected(stdout, stderr):
            status, warnings, error = bundled.run(template.name, folder, template.base)
    if status:
        return Failed(error or processes.describe_exit(status), folder, status)
    for name, listing in job.inputs.items():
        if altered := first_altered(listing):
            raise RunError(f"inputs/{name}/{altered.name} changed while the block ran: blocks must not edit inputs")
    read_metadata = template.command is not None and staging.was_metadata_read(job, folder)
    outputs, items = collect_outputs(job, folder)
    result = Result(folder, outputs, items, warnings, logs.any_written(folder))
    reusable = template.key is not None and not any(map(os.path.lexists, template.absent_paths))
    if reusable:
        write_record(result, job.inputs)
    return Done(result, time.monotonic() - started, reusable, read_metadata, wants_sandbox and not confined)


def _run_command(job: Job, command: Command, folder: str, confined: bool) -> int:
    secrets = read_secrets(job.template.secrets)
    cache_home = f"{job.store}/{layout.BLOCK_CACHES}/{os.path.basename(command.collection)}"
    if not os.path.isdir(cache_home):
        os.makedirs(cache_home, exist_ok=True)
    environment = block_environment(job.template, secrets, cache_home, confined) | command.variables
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
