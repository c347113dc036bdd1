"""Activates a conda prefix as `conda activate` does, without needing conda."""

import glob
import json
import os
import tempfile

from spade_platform import paths, processes, programs, shell
from spade_runner.errors import RunError

_UNSET = "***unset***"


def is_prefix(folder: str) -> bool:
    return os.path.isdir(f"{folder}/conda-meta")


def activation_files(prefix: str) -> list[str]:
    return [*_variable_files(prefix), *_scripts(prefix)]


def activate(prefix: str, variables: dict[str, str]) -> dict[str, str]:
    """`variables` as activation leaves them. Their PATH must already lead to the prefix."""
    native = os.path.normpath(prefix)
    variables = variables | {"CONDA_PREFIX": native, "CONDA_DEFAULT_ENV": native, "CONDA_SHLVL": "1"}
    for path in _variable_files(prefix):
        variables |= _read_variables(path)
    variables = {name: value for name, value in variables.items() if value != _UNSET}
    scripts = _scripts(prefix)
    return _source(scripts, prefix, variables) if scripts else variables


def _scripts(prefix: str) -> list[str]:
    return _files(prefix, f"etc/conda/activate.d/*{shell.ACTIVATION_ENDING}")


def _variable_files(prefix: str) -> list[str]:
    """Those of packages, and then what `conda env config vars set` stored."""
    return [*_files(prefix, "etc/conda/env_vars.d/*"), *_files(prefix, "conda-meta/state")]


def _files(prefix: str, pattern: str) -> list[str]:
    return sorted(map(paths.slashed, filter(os.path.isfile, glob.glob(f"{glob.escape(prefix)}/{pattern}"))))


def _read_variables(path: str) -> dict[str, str]:
    try:
        with open(path, "rb") as stream:
            content = json.loads(stream.read() or "{}")
        pairs = (content.get("env_vars", {}) if path.endswith("/conda-meta/state") else content).items()
        if not any("=" in name or "\0" in f"{name}{value}" for name, value in pairs):
            return {programs.variable_name(name): str(value) for name, value in pairs}
    except (ValueError, AttributeError):
        pass
    raise RunError(f"cannot activate the collection's environment: {path} is not a JSON object of variables")


def _source(scripts: list[str], prefix: str, variables: dict[str, str]) -> dict[str, str]:
    command = shell.sourcing_command(scripts)
    with tempfile.TemporaryFile() as listing, tempfile.TemporaryFile() as log:
        status = processes.run(command, prefix, variables, listing.fileno(), log.fileno())
        listing.seek(0)
        sourced = shell.sourced_variables(listing.read())
        if status or not sourced:
            log.seek(0)
            said = " ".join(log.read().decode(errors="replace").split())[-1000:]
            cause = f"a script in {prefix}/etc/conda/activate.d {processes.describe_exit(status)}"
            raise RunError(f"cannot activate the collection's environment: {cause}{f': {said}' if said else ''}")
    return {name: value for name, value in sourced.items() if name != processes.WORKER_ID_VARIABLE}
