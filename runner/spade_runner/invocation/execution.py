"""Executes one job: stages its inputs, runs its block and collects its outputs."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager

from spade_platform import processes
from spade_runner import bundled
from spade_runner.errors import RunError
from spade_runner.invocation import logs, sandbox, staging
from spade_runner.invocation.launch import run_command
from spade_runner.invocation.outputs import collect_outputs
from spade_runner.jobs import BlockWarning, Done, Failed, Job, Outcome, Result
from spade_runner.state.record import Making, first_altered, write_record

_NEARLY_FULL = 2**16


def execute(job: Job, folder: str) -> Outcome:
    try:
        with kept_private(job, folder):
            outcome = _run_job(job, folder)
    except (RunError, OSError) as error:
        outcome = Failed.from_error(error, folder)
    # With no space for its log, a block cannot say so itself.
    if isinstance(outcome, Failed) and shutil.disk_usage(job.store).free < _NEARLY_FULL:
        return outcome._replace(message=f"{outcome.message}; the disk is full")
    return outcome


@contextmanager
def kept_private(job: Job, folder: str) -> Iterator[None]:
    """What is made of private files is private too, wherever the block writes it."""
    if not job.umask:
        yield
        return
    os.chmod(folder, os.stat(folder).st_mode & ~job.umask)
    usual = os.umask(job.umask)
    os.umask(usual | job.umask)
    try:
        yield
    finally:
        os.umask(usual)


def _run_job(job: Job, folder: str) -> Outcome:
    started = time.monotonic()
    template = job.template
    staging.stage(job, folder)
    if template.command:
        status, warnings, error = run_command(job, template.command, folder), list[BlockWarning](), None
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
    result = Result(folder, outputs, items, warnings, logs.any_written(folder), job.umask)
    reusable = template.is_cacheable and not any(map(os.path.lexists, template.absent_paths))
    staging.remove_copies(job, result)
    seconds = time.monotonic() - started
    write_record(result, job.inputs, Making(template.block, seconds, template.witness, reusable))
    notice = sandbox.why_unavailable() if job.sandbox and template.command else None
    return Done(result, seconds, reusable, read_metadata, notice)
