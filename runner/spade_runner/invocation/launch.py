"""Starts the program of a user's block in its working folder."""

import json
import os
import shutil
import sys
from typing import NamedTuple

from spade_platform import processes
from spade_runner.errors import RunError
from spade_runner.invocation import logs, sandbox
from spade_runner.invocation.environment import block_environment
from spade_runner.invocation.secrets import read_secrets
from spade_runner.jobs import Command, Job
from spade_runner.state import layout


class Launch(NamedTuple):
    arguments: list[str]
    variables: dict[str, str]
    secrets: list[str]


def run_command(job: Job, command: Command, folder: str) -> int:
    """Returns the exit status."""
    launch = prepare_launch(job, command, folder)
    with logs.opened(folder, launch.secrets) as (stdout, stderr):
        return processes.run(launch.arguments, folder, launch.variables, stdout, stderr)


def prepare_launch(job: Job, command: Command, folder: str) -> Launch:
    confined = job.sandbox and sandbox.works()
    secrets = read_secrets(job.template.secrets)
    cache_home = f"{job.store}/{layout.BLOCK_CACHES}/{os.path.basename(command.collection)}"
    if not os.path.isdir(cache_home):
        os.makedirs(cache_home, exist_ok=True)
    variables = block_environment(job.template, command, confined)
    arguments = [_find(command.program, variables.get("PATH")), *command.arguments]
    if confined:
        arguments = sandbox.confine(arguments, job, command, variables, folder, cache_home)
    variables |= {
        "SPADE_BLOCK_MANIFEST": job.template.manifest,
        "SPADE_SECRETS": json.dumps(secrets),
        "XDG_CACHE_HOME": cache_home,
    }
    return Launch(arguments, variables, list(secrets.values()))


def _find(program: str | None, search_path: str | None) -> str:
    if program is None:
        return sys.executable
    if found := program if os.path.isabs(program) else shutil.which(program, path=search_path):
        return found
    raise RunError(f"this block needs {program}, which is not on PATH")
