"""What each fork server imports, and what it prepares so that each fork need not.

It computes no table: a fork would lack the threads that Polars starts for that.
"""

import pkgutil
import sys
from importlib import import_module
from typing import get_args

import attrs

_RUNNER = ["spade_runner.run", "spade_runner.state.*", "spade_blocks.registry", "spade_platform.signals"]
_CHECKER = [*_RUNNER, "spade_lsp.run_model.*", "pathspec", "rapidfuzz"]
IMPORTS = {
    "spade_lsp": [*_CHECKER, "spade_lsp.cli.*", "spade_lsp.server.*", "spade_lsp.workspace.*"],
    "spade_runner": _RUNNER,
    "spade_runner.executors.worker": [*_CHECKER, "spade_blocks.*", "spade_lsp.data_worker.*"],
}
"""For each module that is run as a process. `.*` stands for a whole package."""
_SELDOM_USED = (
    "spade_blocks.storage.remote",
    "spade_blocks.storage.web",
    "spade_blocks.tables.parquet.arrow_",
    "spade_blocks.tables.parquet.other_writers",
    "spade_lsp.data_worker.viewer.outlines",
    "spade_lsp.data_worker.viewer.rasters",
)
"""Their large libraries would make every fork slower."""


def import_for(module):
    for name in IMPORTS[module]:
        imported = import_module(name.removesuffix(".*"))
        if name.endswith(".*"):
            for each in pkgutil.walk_packages(imported.__path__, f"{imported.__name__}."):
                if not each.name.startswith(_SELDOM_USED):
                    import_module(each.name)
    _build_models(import_module("pydantic").BaseModel)
    for block in import_module("spade_blocks.registry").BLOCKS.values():
        _ = block.args
    if "spade_lsp.server.protocol" in sys.modules:
        _build_conversions()


def _build_models(base):
    for model in base.__subclasses__():
        model.model_rebuild()
        _build_models(model)


def _build_conversions():
    """cattrs compiles a function for each type of the protocol as it first meets it, which is half of a session."""
    types = import_module("lsprotocol.types")
    converter = import_module("spade_lsp.server.protocol").shared_converter()
    server = import_module("spade_lsp.server.app").create_server()
    handled = {*server.protocol.fm.features, types.INITIALIZE, types.SHUTDOWN, types.EXIT}
    sent = {types.CLIENT_REGISTER_CAPABILITY, types.PROGRESS, types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS}
    calls = {method: kinds[0] for method, kinds in types.METHOD_TO_TYPES.items()}
    responses = {method: kinds[1] for method, kinds in types.METHOD_TO_TYPES.items()}
    for kind in _with_their_parts(map(calls.get, handled)):
        converter.get_structure_hook(kind)
    for kind in _with_their_parts([*map(calls.get, sent), *map(responses.get, handled)]):
        converter.get_unstructure_hook(kind)


def _with_their_parts(annotations):
    found, rest = set(), list(annotations)
    while rest:
        rest += get_args(kind := rest.pop())
        if attrs.has(kind) and kind not in found:
            found.add(kind)
            rest += [field.type for field in attrs.fields(kind)]
    return found
