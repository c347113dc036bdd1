"""Faults in a block's manifest."""

from collections.abc import Iterator

from spade_blocks.wording import nearest
from spade_lsp.analysis import schema
from spade_lsp.analysis.diagnostics import Diagnostic, Rule
from spade_lsp.analysis.rewriting import change_to
from spade_lsp.analysis.rules import syntax
from spade_lsp.analysis.wording import code, listing, suggestion
from spade_lsp.catalog.block_type import BlockType, Problem
from spade_lsp.catalog.manifest import Manifest, is_variable_name
from spade_lsp.syntax.nodes import Node, Pair, ScalarNode, SequenceNode, fields_of, items_of, scalar_at, value_at

INVALID_MANIFEST = Rule(
    "invalid-manifest",
    "error",
    "A manifest lacks a required field, has an unknown `kind` or port type, has an `id` without a dot, is a map or a "
    "reduce without its port, or names an entrypoint that its collection does not hold. A pipeline that uses a "
    "manifest too broken to read points to it. Fix: the nearest kind or type.",
)
UNKNOWN_SYNTAX = Rule(
    "unknown-syntax",
    "warning",
    "A manifest's `syntax` is not one of those that an arg can have, is on an input that is no `string`, or "
    "has `fields` that cannot be read. It is ignored. Fix: the nearest syntax.",
)
INVALID_ENV = Rule(
    "invalid-env",
    "warning",
    "A manifest's `env` is not a list, or has an entry that is not the name of a variable. That part is ignored.",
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
    if manifest:
        yield from _check_syntax(manifest, fields_of(value_at(fields, "inputs")))
    yield from _check_env(value_at(fields, "env"))
    if missing_entry:
        place = scalar_at(fields, "entrypoint") or block_type.locate("id")
        yield INVALID_MANIFEST.at(place, f"the collection has no {code(missing_entry)} for this block to start")


def _check_env(written: Node | None) -> Iterator[Diagnostic]:
    if written and isinstance(written.resolved, SequenceNode):
        for entry in items_of(written):
            name = entry.resolved
            if name.is_null or not (isinstance(name, ScalarNode) and is_variable_name(name.text)):
                yield INVALID_ENV.at(entry, "this is ignored, since `env` takes only names, such as `MODEL_HOME`")
    elif written and not written.is_null:
        yield INVALID_ENV.at(written, "`env` is ignored; it must be a list of names, such as `[MODEL_HOME]`")


def _check_syntax(manifest: Manifest, written: dict[str, Pair]) -> Iterator[Diagnostic]:
    known = schema.INPUT["syntax"].values
    for name, port in manifest.inputs.items():
        keys = fields_of(written[name].value)
        if port.syntax == "json-records" and port.fields is None and "fields" in keys:
            message = (
                "`fields` is ignored; it must map each key to its `type` (`string` or `number`), "
                "`syntax` (`column`, `columns`, `new-column` or `sql`), `choices` and `optional`"
            )
            yield UNKNOWN_SYNTAX.at(keys["fields"].key, message)
        if port.syntax or "syntax" not in keys or keys["syntax"].value.is_null:
            continue
        if port.type != "string":
            message = f"`syntax` is ignored, since only a `string` has one and {code(name)} is a {port.type}"
            yield UNKNOWN_SYNTAX.at(keys["syntax"].key, message)
            continue
        node, word = keys["syntax"].value, scalar_at(keys, "syntax")
        meant = nearest(word.text, known) if word else []
        advice = suggestion(meant) or f"; it can be {listing(known, 'or')}"
        yield UNKNOWN_SYNTAX.at(node, f"this is no known syntax, so it is ignored{advice}", change_to(node, meant))


def _report(problem: Problem) -> Diagnostic:
    match problem.path:
        case ("kind",):
            values = schema.MANIFEST["kind"].values
        case (side, _, "type"):
            values = (schema.INPUT if side == "inputs" else schema.OUTPUT)["type"].values
        case _:
            values = ()
    written = problem.span
    if not values or not isinstance(written, ScalarNode) or problem.message.endswith("missing"):
        return INVALID_MANIFEST.at(written, problem.message)
    return INVALID_MANIFEST.at(written, problem.message, change_to(written, nearest(written.text, values)))
