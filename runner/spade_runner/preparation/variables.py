"""Which of our environment variables a block gets, and which of them its result may depend on."""

import os
import re

from spade_platform import programs
from spade_platform.paths import is_within
from spade_runner.errors import RunError
from spade_runner.invocation import conda
from spade_runner.invocation.variable_names import is_for_network, is_of_machine, is_setting
from spade_runner.jobs import PassedVariables
from spade_runner.plan import Options, PlannedBlock

_NOT_KEYED = {"HOME", "PATH", "TMPDIR", *programs.SYSTEM_VARIABLES}
_LIBRARY_OF = {"GDAL_DATA": "gdal", "GDAL_DRIVER_PATH": "gdal", "PROJ_DATA": "proj", "PROJ_LIB": "proj"}


def passed_variables(block: PlannedBlock, options: Options) -> PassedVariables:
    prefix = f"{block.manifest.parent.parent}/.venv"
    settings = {name: os.environ[name] for name in os.environ if is_setting(name)}
    inherited = {name: value for name, value in settings.items() if not _is_foreign(name, value, prefix)}
    explicit = {}
    for name, value in (dict.fromkeys(block.env) | options.env).items():
        if not re.fullmatch("[^=\0\ud800-\udc7f]+", name) or re.search("[\0\ud800-\udc7f]", value or ""):
            raise RunError(f"{name!r} cannot be set as an environment variable")
        name = programs.variable_name(name)
        if value is not None:
            explicit[name] = value
        elif name in os.environ and not _stays_here(name):
            explicit[name] = os.environ[name]
    return PassedVariables(inherited, explicit)


def keyed_variables(block: PlannedBlock, passed: PassedVariables) -> dict[str, str]:
    """As they are where the run starts. What activation sets counts among the collection's packages."""
    variables = {name: os.environ[name] for name in os.environ if is_of_machine(name)} | passed.inherited
    if not block.network:
        variables.pop("PROJ_NETWORK", None)
    keyed = {name: value for name, value in variables.items() if not (name in _NOT_KEYED or is_for_network(name))}
    return dict(sorted((keyed | passed.explicit).items()))


def _stays_here(name: str) -> bool:
    """Naming it does not send it: credentials come with `network: true`, and secrets with `secrets`."""
    return name in _NOT_KEYED or is_for_network(name) or name.startswith("SPADE_SECRET_")


def _is_foreign(name: str, value: str, prefix: str) -> bool:
    """Whether it leads to the files of another GDAL or PROJ than the one that a conda prefix brings."""
    if name not in _LIBRARY_OF or not conda.is_prefix(prefix):
        return False
    active = os.environ.get("CONDA_PREFIX")
    has_its_own = os.path.isdir(f"{prefix}/{programs.CONDA_SHARE}/{_LIBRARY_OF[name]}")
    return has_its_own or bool(active and is_within(value, active))
