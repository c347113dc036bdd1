"""What each fork server imports. It computes nothing: a fork would lack the threads that Polars starts for that."""

import pkgutil
import sys
from importlib import import_module

_RUNNER = ["spade_runner.run", "spade_runner.state.*", "spade_blocks.registry", "spade_platform.signals"]
_CHECKER = [*_RUNNER, "spade_lsp.run_model.*", "pathspec", "rapidfuzz"]
IMPORTS = {
    "spade_lsp": [*_CHECKER, "spade_lsp.cli.*", "spade_lsp.server.*", "spade_lsp.workspace.*"],
    "spade_runner": _RUNNER,
    "spade_runner.executors.worker": [*_CHECKER, "spade_blocks.*", "spade_lsp.data_worker.*"],
}
"""For each module that is run as a process. `.*` stands for a whole package."""


def import_for(module):
    for name in IMPORTS[module]:
        imported = import_module(name.removesuffix(".*"))
        if name.endswith(".*"):
            for each in pkgutil.walk_packages(imported.__path__, f"{imported.__name__}."):
                import_module(each.name)
    if converters := sys.modules.get("lsprotocol.converters"):
        converters.get_converter()  # The first call resolves the annotations of all the protocol's types.
