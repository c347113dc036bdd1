"""The values of `${params.NAME}`: the defaults under `params`, and what one run puts in their place."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from spade_blocks.args.placeholders import plain_value
from spade_lsp.syntax.document import Document
from spade_lsp.syntax.nodes import MappingNode, Node, Pair, ScalarNode, SequenceNode, fields_of, value_at

Overrides = Mapping[str, str]
"""As typed after `--param NAME=`."""


def read_params(document: Document, overrides: Overrides) -> dict[str, Any] | None:
    """None if the pipeline has no `params`."""
    if "params" not in fields_of(document.root):
        return None
    defaults = {name: _value(pair.value) for name, pair in written_params(document).items()}
    return {name: _like(each, overrides[name]) if name in overrides else each for name, each in defaults.items()}


def written_params(document: Document) -> dict[str, Pair]:
    return fields_of(value_at(fields_of(document.root), "params"))


def _value(node: Node) -> object:
    node = node.resolved
    if isinstance(node, MappingNode):
        return {name: _value(pair.value) for name, pair in node.fields().items()}
    if isinstance(node, SequenceNode):
        return list(map(_value, node.items))
    if isinstance(node, ScalarNode):
        return plain_value(node.text) if node.is_typed else node.text
    return None


def _like(default: object, text: str) -> object:
    """An override is text if its default is, so that `--param county=23001` needs no quotes."""
    if isinstance(default, str):
        return text
    if isinstance(default, list | dict):
        with suppress(ValueError, RecursionError):
            if isinstance(parsed := json.loads(text), list | dict):
                return parsed
    if isinstance(default, list):
        return [_like(next(iter(default), None), entry.strip()) for entry in text.split(",") if entry.strip()]
    value = plain_value(text)
    # As an integer, it would turn `x / ${params.factor}` into a division that rounds down.
    return float(value) if isinstance(default, float) and type(value) is int else value
