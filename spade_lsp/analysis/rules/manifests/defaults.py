"""That an arg's `default` and `choices` are values that it can take."""

from collections.abc import Iterator
from functools import partial

from pydantic import TypeAdapter, ValidationError

from spade_blocks.args.declarations import ARG_TYPES
from spade_blocks.wording import nearest
from spade_lsp.analysis.diagnostics import Diagnostic, Fix, Rule
from spade_lsp.analysis.model import Analysis
from spade_lsp.analysis.rewriting import typed_choice
from spade_lsp.analysis.wording import code, listing
from spade_lsp.catalog.manifest import Input
from spade_lsp.syntax.nodes import Data, Node, Pair, items_of, value_at
from spade_lsp.syntax.scalars import decimal_value

INVALID_DEFAULT = Rule(
    "invalid-default",
    "warning",
    "A manifest's `default` is not of the input's type or not among its `choices`, or a choice is not of that type. "
    "Completion and fixes would write it into pipelines. Fix: convert it, or the nearest choice.",
)


def check_defaults(name: str, port: Input, keys: dict[str, Pair]) -> Iterator[Diagnostic]:
    for text, node in zip(port.choices, items_of(value_at(keys, "choices")), strict=False):
        if mistyped := _check_type(name, port, text, node):
            yield mistyped
    if port.type not in ARG_TYPES or port.default is None or "${" in port.default:
        return
    node, choices = keys["default"].value, [typed_choice(choice, port) for choice in port.choices]
    if mistyped := _check_type(name, port, port.default, node):
        yield mistyped
    elif choices and typed_choice(port.default, port) not in choices:
        message = f"the default of {code(name)} must be {listing(port.choices, 'or')}, not {_shown(port.default)}"
        meant = [typed_choice(choice, port) for choice in nearest(port.default, port.choices) or port.choices]
        yield INVALID_DEFAULT.at(node, message, partial(_change, node, meant))


def _check_type(name: str, port: Input, text: str, node: Node) -> Diagnostic | None:
    """Manifests are read as text, so quotes play no part, and anything will do for a `string`."""
    value = typed_choice(text, port)
    meant: Data
    if port.type == "boolean" and not isinstance(value, bool):
        meant, message = _truth(text), f"{code(name)} takes `true` or `false`, not {_shown(text)}"
    elif port.type == "number" and type(value) not in (int, float):
        meant, message = decimal_value(text.strip()), f"{code(name)} takes a number, not {_shown(text)}"
    elif port.type == "number" and (meant := decimal_value(text)) not in (None, value):
        message = f"{code(text)} is read as {value}, because a leading zero makes it octal"
    else:
        return None
    return INVALID_DEFAULT.at(node, message, partial(_change, node, [] if meant is None else [meant]))


def _truth(text: str) -> bool | None:
    try:
        return TypeAdapter(bool).validate_python(text)
    except ValidationError:
        return next((word == "true" for word in nearest(text, ("true", "false"), cutoff=0.7)), None)


def _shown(text: str) -> str:
    return code(text) if text else "empty text"


def _change(node: Node, values: list[Data], analysis: Analysis) -> Iterator[Fix]:
    editor = analysis.editor
    for value in values:
        yield Fix(
            f"Change to {code(value if isinstance(value, str) else editor.render(value))}",
            [editor.replace(node, value)],
        )
