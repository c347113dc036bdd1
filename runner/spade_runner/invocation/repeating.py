"""The script in a failure's working folder, and what it runs: the same invocation, in the user's terminal."""

import json
import os
import subprocess
import sys
from pathlib import Path

from spade_platform import paths, processes, shell
from spade_runner import bundled
from spade_runner.errors import RunError, describe
from spade_runner.invocation.execution import kept_private
from spade_runner.invocation.launch import prepare_launch
from spade_runner.invocation.outputs import check_outputs
from spade_runner.jobs import Command, Job, JobTemplate, PassedVariables
from spade_runner.state import layout
from spade_runner.system import files

_COMMENTS = [
    "Runs this invocation again, here, with the block's present code. It empties outputs/ first, and caches nothing.",
    "The block gets the same variables, secrets and sandbox as in the run. To leave the sandbox out, add --no-sandbox.",
]


def write_repeat_script(job: Job, folder: str) -> Path | None:
    """None if the folder was never laid out, or cannot be written to."""
    script = Path(folder, layout.REPEAT_SCRIPT)
    try:
        if not os.path.exists(f"{folder}/params.yaml"):
            return None
        # Secrets are not in a job, but the values of named variables are.
        files.write_atomically(f"{folder}/{layout.JOB}", json.dumps(job._replace(inputs={})), umask=0o077)
        files.write_atomically(str(script), shell.script_calling([sys.executable, "-P", "-m", __name__], _COMMENTS))
        script.chmod(0o755)
    except OSError:
        return None
    return script


def repeat(folder: str, options: list[str]) -> int:
    if set(options) - {"--no-sandbox"}:
        raise RunError(f"{layout.REPEAT_SCRIPT} takes no option but --no-sandbox")
    job = _read_job(folder)
    job = job._replace(sandbox=job.sandbox and not options)
    files.remove(f"{folder}/outputs")
    os.mkdir(f"{folder}/outputs")
    with kept_private(job, folder):
        if command := job.template.command:
            launch = prepare_launch(job, command, folder)
            status = subprocess.call(launch.arguments, cwd=paths.for_working_in(folder), env=launch.variables)
        else:
            status = bundled.run(job.template.name, folder, job.template.base)[0]
    if not status:
        check_outputs(job.template, folder)
    return 128 - status if status < 0 else status


def _read_job(folder: str) -> Job:
    job = Job(*json.loads(Path(folder, layout.JOB).read_bytes()))
    template = JobTemplate(*job.template)
    command = Command(*template.command) if template.command else None
    return job._replace(template=template._replace(command=command, variables=PassedVariables(*template.variables)))


if __name__ == "__main__":
    os.environ[processes.WORKER_ID_VARIABLE] = processes.new_worker_id()
    try:
        sys.exit(repeat(paths.real(sys.argv[1]), sys.argv[2:]))
    except (RunError, OSError) as error:
        sys.exit(f"error: {describe(error)}")
    except KeyboardInterrupt:
        sys.exit(130)
