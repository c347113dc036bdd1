"""`${item.key}`, `${item.NAME}` and `${params.NAME}` in an arg, and the values that they stand for."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from spade_blocks.args.text import ArgText
from spade_blocks.findings import BlockError
from spade_blocks.wording import listed, nearest, quoted

_PLACEHOLDER = re.compile(r"(?P<escape>\$)?\$\{\s*(?P<scope>item|params)\s*(?:\.(?P<name>[^{}\n]*))?\}")
_INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}


class Placeholder(NamedTuple):
    scope: str
    """`item` or `params`."""
    name: str
    start: int
    end: int
    is_escaped: bool
    """Whether it is written `$${item.key}`, which stands for the text `${item.key}`."""

    def __str__(self) -> str:
        return f"${{{self.scope}{'.' * bool(self.name)}{self.name}}}"


class ItemValues(NamedTuple):
    key: str
    values: Mapping[str, object]


class PlaceholderValues(NamedTuple):
    params: Mapping[str, object] | None = None
    """None if the pipeline has no `params`, and such text is literal."""
    item: ItemValues | None = None
    """None leaves the item's placeholders as they are written."""

    def fills(self, placeholder: Placeholder) -> bool:
        if placeholder.scope == "params":
            return self.params is not None
        return self.item is not None or placeholder.is_escaped

    def of(self, placeholder: Placeholder, written: ArgText) -> object:
        is_param = placeholder.scope == "params"
        known = self.params if is_param else self.item and {**self.item.values, "key": self.item.key}
        if known and placeholder.name in known:
            return known[placeholder.name]
        owner = "`params`" if is_param else "the item"
        message = f"{owner} has no {quoted(placeholder.name)} for `{placeholder}`; it has {listed(known or ())}"
        meant = (str(placeholder._replace(name=name)) for name in nearest(placeholder.name, known or ()))
        fixes = tuple(written.fix(f"Change to `{each}`", each) for each in meant)
        raise BlockError("unknown-placeholder", message, written.location, fixes=fixes)


def find_placeholders(text: str) -> list[Placeholder]:
    return [
        Placeholder(found["scope"], (found["name"] or "").strip(), *found.span(), bool(found["escape"]))
        for found in _PLACEHOLDER.finditer(text)
    ]


def uses_item(value: object) -> bool:
    """Whether any text in an arg, or in a mapping of args, has a placeholder of the item."""
    found = (each for text in texts_in(value) for each in find_placeholders(text))
    return any(each.scope == "item" and not each.is_escaped for each in found)


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)


def masked(text: str) -> str:
    """Each placeholder as a number of the same length, which both SQL and JSON take for one value."""
    return _PLACEHOLDER.sub(lambda found: "1" * len(found[0]), text)


def plain_value(text: str) -> object:
    """Types an unquoted value. Unlike in YAML, a code such as `01003` and a date stay text."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) and math.isfinite(float(text)) else text


def as_text(value: object) -> str:
    return str(value) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
