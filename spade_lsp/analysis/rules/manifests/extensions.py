"""The keys `env`, `syntax` and `fields`. Spade ignores them, so a fault in one leaves the manifest usable."""

from collections.abc import Iterator
from typing import get_args

from spade_blocks.wording import nearest
from spade_lsp.analysis import schema
from spade_lsp.analysis.diagnostics import Diagnostic, Fixer, Rule
from spade_lsp.analysis.rewriting import change_to
from spade_lsp.analysis.rules.manifests.type_names import types_meant
from spade_lsp.analysis.wording import code, listing, suggestion
from spade_lsp.catalog.manifest import FieldType, Input, is_variable_name
from spade_lsp.syntax.nodes import Node, Pair, ScalarNode, SequenceNode, fields_of, items_of, scalar_at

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


def check_env(written: Node | None) -> Iterator[Diagnostic]:
    if written and isinstance(written.resolved, SequenceNode):
        for entry in items_of(written):
            name = entry.resolved
            if name.is_null or not (isinstance(name, ScalarNode) and is_variable_name(name.text)):
                yield INVALID_ENV.at(entry, "this is ignored, since `env` takes only names, such as `MODEL_HOME`")
    elif written and not written.is_null:
        yield INVALID_ENV.at(written, "`env` is ignored; it must be a list of names, such as `[MODEL_HOME]`")


def check_syntax(name: str, port: Input, keys: dict[str, Pair]) -> Iterator[Diagnostic]:
    if port.syntax == "json-records" and port.fields is None and "fields" in keys:
        message = (
            "`fields` is ignored; it must map each key to its `type` (`string` or `number`), "
            "`syntax` (`column`, `columns`, `new-column` or `sql`), `choices` and `optional`"
        )
        yield UNKNOWN_SYNTAX.at(keys["fields"].key, message, _field_type_fixer(keys["fields"].value))
    if port.syntax or "syntax" not in keys or keys["syntax"].value.is_null:
        return
    if port.type != "string":
        message = f"`syntax` is ignored, since only a `string` has one and {code(name)} is a {port.type}"
        yield UNKNOWN_SYNTAX.at(keys["syntax"].key, message)
        return
    node, word, known = keys["syntax"].value, scalar_at(keys, "syntax"), schema.INPUT["syntax"].values
    meant = nearest(word.text, known) if word else []
    advice = suggestion(meant) or f"; it can be {listing(known, 'or')}"
    yield UNKNOWN_SYNTAX.at(node, f"this is no known syntax, so it is ignored{advice}", change_to(node, meant))


def _field_type_fixer(fields: Node) -> Fixer | None:
    """For the first field whose type is wrong."""
    allowed = get_args(FieldType)
    written = (scalar_at(fields_of(pair.value), "type") for pair in fields_of(fields).values())
    wrong = next((node for node in written if node and node.text not in allowed), None)
    return change_to(wrong, types_meant(wrong.text, allowed)) if wrong else None
