"""Faults in a block's manifest."""

from collections.abc import Iterator

from spade_lsp.analysis import schema
from spade_lsp.analysis.diagnostics import Diagnostic, Rule
from spade_lsp.analysis.rewriting import change_to
from spade_lsp.analysis.rules import syntax
from spade_lsp.analysis.wording import code, nearest
from spade_lsp.catalog.block_type import BlockType, Problem
from spade_lsp.syntax.nodes import Scalar, fields_of, scalar_at

INVALID_MANIFEST = Rule(
    "invalid-manifest",
    "error",
    "A manifest lacks a required field, has an unknown `kind` or port type, has an `id` without a dot, is a map or a "
    "reduce without its port, or names an entrypoint that its collection does not hold. A pipeline that uses a "
    "manifest too broken to read points to it. Fix: the nearest kind or type.",
)

MISSING_PORT = {"map": "output of type `expansion`", "reduce": "input of type `collection`"}


def check(block_type: BlockType, missing_entry: str | None) -> Iterator[Diagnostic]:
    document = block_type.document
    if document.faults:
        for found in syntax.check(document):
            yield found._replace(code=INVALID_MANIFEST.code) if found.code == syntax.YAML_SYNTAX.code else found
        return
    yield from map(_report, block_type.problems)
    fields = fields_of(document.root)
    if (name := scalar_at(fields, "id")) and name.text and "." not in name.text:
        yield INVALID_MANIFEST.at(name, f"the id {code(name.text)} must have the form `collection.block`")
    manifest = block_type.manifest
    if manifest and manifest.lacks_its_port:
        yield INVALID_MANIFEST.at(fields["kind"].value, f"a {manifest.kind} needs an {MISSING_PORT[manifest.kind]}")
    if missing_entry:
        place = scalar_at(fields, "entrypoint") or block_type.locate("id")
        yield INVALID_MANIFEST.at(place, f"the collection has no {code(missing_entry)} for this block to start")


def _report(problem: Problem) -> Diagnostic:
    match problem.path:
        case ("kind",):
            values = schema.MANIFEST["kind"].values
        case (side, _, "type"):
            values = (schema.INPUT if side == "inputs" else schema.OUTPUT)["type"].values
        case _:
            values = ()
    written = problem.span
    if not values or not isinstance(written, Scalar) or problem.message.endswith("missing"):
        return INVALID_MANIFEST.at(written, problem.message)
    return INVALID_MANIFEST.at(written, problem.message, change_to(written, nearest(written.text, values)))
