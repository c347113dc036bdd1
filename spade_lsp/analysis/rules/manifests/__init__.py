"""Faults in a block's manifest."""

from collections.abc import Iterator

from spade_lsp.analysis.diagnostics import Diagnostic
from spade_lsp.analysis.rules import syntax
from spade_lsp.analysis.rules.manifests.defaults import INVALID_DEFAULT, check_defaults
from spade_lsp.analysis.rules.manifests.extensions import INVALID_ENV, UNKNOWN_SYNTAX, check_env, check_syntax
from spade_lsp.analysis.rules.manifests.keys import check_keys
from spade_lsp.analysis.rules.manifests.namesakes import DUPLICATE_MANIFEST, check_namesakes
from spade_lsp.analysis.rules.manifests.validity import INVALID_MANIFEST, MISSING_PORT, check_validity
from spade_lsp.catalog.block_type import BlockType
from spade_lsp.syntax.nodes import fields_of, value_at

__all__ = [
    "DUPLICATE_MANIFEST",
    "INVALID_DEFAULT",
    "INVALID_ENV",
    "INVALID_MANIFEST",
    "MISSING_PORT",
    "UNKNOWN_SYNTAX",
    "check",
]


def check(block_type: BlockType, entry_fault: str | None) -> Iterator[Diagnostic]:
    document = block_type.document
    if document.faults:
        for found in syntax.check(document):
            yield found._replace(code=INVALID_MANIFEST.code) if found.code == syntax.YAML_SYNTAX.code else found
        return
    fields = fields_of(document.root)
    yield from check_validity(block_type, entry_fault)
    yield from check_keys(fields)
    yield from check_namesakes(block_type)
    yield from check_env(value_at(fields, "env"))
    if manifest := block_type.manifest:
        inputs = fields_of(value_at(fields, "inputs"))
        for name, port in manifest.inputs.items():
            keys = fields_of(inputs[name].value)
            yield from check_syntax(name, port, keys)
            yield from check_defaults(name, port, keys)
