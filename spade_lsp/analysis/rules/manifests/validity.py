"""What makes Spade refuse a manifest."""

from collections.abc import Iterator

from spade_blocks.wording import nearest
from spade_lsp.analysis import schema
from spade_lsp.analysis.diagnostics import Diagnostic, Fixer, Rule
from spade_lsp.analysis.rewriting import change_to
from spade_lsp.analysis.rules.manifests.keys import respelling
from spade_lsp.analysis.rules.manifests.type_names import types_meant
from spade_lsp.analysis.wording import code
from spade_lsp.catalog.block_type import BlockType, Problem
from spade_lsp.syntax.nodes import Pair, fields_of, scalar_at, value_at

INVALID_MANIFEST = Rule(
    "invalid-manifest",
    "error",
    "A manifest lacks a required field, has an unknown `kind` or port type, has an `id` without a dot, is a map or a "
    "reduce without its port, or names an entrypoint that its collection does not hold. A pipeline that uses a "
    "manifest too broken to read points to it. Fix: the key, kind or type that was meant, as `number` for `int`.",
)

MISSING_PORT = {"map": "output of type `expansion`", "reduce": "input of type `collection`"}


def check_validity(block_type: BlockType, entry_fault: str | None) -> Iterator[Diagnostic]:
    fields = fields_of(block_type.document.root)
    for problem in block_type.problems:
        yield INVALID_MANIFEST.at(problem.span, problem.message, _fixer(problem, fields))
    if (name := scalar_at(fields, "id")) and name.text and "." not in name.text:
        yield INVALID_MANIFEST.at(name, f"the id {code(name.text)} must have the form `collection.block`")
    manifest = block_type.manifest
    if manifest and manifest.lacks_its_port:
        yield INVALID_MANIFEST.at(fields["kind"].value, f"a {manifest.kind} needs an {MISSING_PORT[manifest.kind]}")
    if entry_fault:
        place = scalar_at(fields, "entrypoint") or block_type.locate("id")
        yield INVALID_MANIFEST.at(place, entry_fault)


def _fixer(problem: Problem, fields: dict[str, Pair]) -> Fixer | None:
    match problem.path:
        case (key,):
            known = schema.MANIFEST
        case (side, port, key):
            known = schema.INPUT if side == "inputs" else schema.OUTPUT
            fields = fields_of(value_at(fields_of(value_at(fields, side)), port))
        case _:
            return None
    if key not in fields:
        return respelling(key, fields, known)
    written = scalar_at(fields, key)
    if written is None or key not in ("kind", "type"):
        return None
    return change_to(written, (types_meant if key == "type" else nearest)(written.text, known[key].values))
