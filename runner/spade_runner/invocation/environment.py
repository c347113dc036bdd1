"""The environment that a block starts in."""

import functools
import os

from spade_platform import paths, programs
from spade_runner.errors import RunError
from spade_runner.invocation import conda, renv
from spade_runner.invocation.variable_names import is_for_network, is_of_machine
from spade_runner.jobs import Command, JobTemplate


def block_environment(template: JobTemplate, command: Command, confined: bool) -> dict[str, str]:
    """Activation wins over inherited variables, and explicit ones over both."""
    variables = _of_machine(confined) | template.variables.inherited
    if command.prefix:
        variables = _activated(command.prefix, frozenset(variables.items()))
    if template.network:
        variables = _for_network() | variables
    elif "PROJ_NETWORK" in variables:
        # conda-forge turns it on. A point whose grid cannot be fetched then becomes `inf`, and some tools exit with 0.
        variables = variables | {"PROJ_NETWORK": "OFF"}
    variables = command.variables | variables | template.variables.explicit
    # The collection's own code and packages are found first, whatever else is on these paths.
    if command.prefix and "PATH" in template.variables.explicit:
        _lead(variables, "PATH", programs.program_folders(command.prefix))
    if own := command.variables.get("PYTHONPATH"):
        _lead(variables, "PYTHONPATH", own.split(os.pathsep))
    if libraries := renv.usable_libraries(command.collection, variables.get("PATH", os.defpath)):
        _lead(variables, "R_LIBS", libraries)
    return variables


@functools.cache
def _of_machine(confined: bool) -> dict[str, str]:
    variables = {
        name: value for name, value in os.environ.items() if is_of_machine(name) or (name == "TMPDIR" and not confined)
    }
    if search_path := programs.with_installed_r(variables.get("PATH", "")):
        variables["PATH"] = search_path
    return variables


@functools.cache
def _for_network() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if is_for_network(name)}


@functools.cache
def _activated(prefix: str, inherited: frozenset[tuple[str, str]]) -> dict[str, str]:
    if not os.path.isdir(prefix):
        raise RunError(f"{prefix} is neither an environment nor a link to one: remove it, or make it again")
    variables = {"PATH": os.defpath} | dict(inherited)
    if conda.is_prefix(prefix):
        prefix = paths.real(prefix)
        _lead(variables, "PATH", programs.program_folders(prefix))
        return conda.activate(prefix, variables)
    _lead(variables, "PATH", programs.program_folders(prefix))
    return variables | {"VIRTUAL_ENV": os.path.normpath(prefix)}


def _lead(variables: dict[str, str], name: str, folders: list[str]) -> None:
    rest = variables[name].split(os.pathsep) if variables.get(name) else []
    variables[name] = os.pathsep.join(dict.fromkeys([*folders, *rest]))
