"""Reads the `expansion.yaml` that a map wrote."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from spade_blocks.args.placeholders import plain_value
from spade_runner import limits
from spade_runner.errors import RunError, encodable

_PATH_KEY = re.compile(rb"""path(?<!\wpath)["']?\s*:""")
_C_PARSER_QUIRK = re.compile("found unexpected ':'|invalid Unicode character escape")
_LARGEST_FOR_PURE_PARSER = 2**20


class ExpansionEntry(NamedTuple):
    path: str
    key: str
    """Text as written: `007` is not a number."""
    values: dict[str, object]


class _Unquoted(str):
    __slots__ = ()


def read_expansion(folder: str, output: str) -> list[ExpansionEntry]:
    shown = f"outputs/{output}/expansion.yaml"
    path = Path(folder, shown)
    if not path.is_file():
        raise RunError(f"the map ended without writing {shown}")
    try:
        return _items(_load(path))
    except RunError as error:
        raise RunError(f"{shown} {error}") from None


def _load(path: Path) -> object:
    if path.stat().st_size > limits.EXPANSION_BYTES:
        raise RunError(f"is larger than the limit of {limits.EXPANSION_BYTES // 2**20} MiB")
    data = path.read_bytes()
    # Parsing this many items takes far longer than counting them.
    _check_count(sum(1 for _ in islice(_PATH_KEY.finditer(data), limits.ITEMS_PER_EXPANSION + 1)))
    try:
        try:
            return _build(YAML(typ="safe").parse(data))
        except YAMLError as error:
            # The C parser refuses some valid YAML, such as `{key: 12:30}`. The pure one is too slow to ask about all.
            if len(data) > _LARGEST_FOR_PURE_PARSER and not _C_PARSER_QUIRK.search(str(error)):
                raise
            return _build(YAML(typ="safe", pure=True).parse(data))
    except YAMLError as error:
        raise RunError(f"is not valid YAML: {' '.join(str(error).split())}") from None


def _build(stream: Iterable[Any]) -> object:
    """The first document. Loading it would type the scalars, and crash the process on deep nesting."""
    anchors: dict[str, object] = {}
    open_nodes: list[tuple[str | None, list[Any]]] = [(None, [])]
    for event in stream:
        value: object
        if isinstance(event, events.ScalarEvent):
            anchor, value = event.anchor, event.value if event.style or event.tag else _Unquoted(event.value)
        elif isinstance(event, events.CollectionStartEvent):
            open_nodes.append((event.anchor, []))
            if len(open_nodes) > limits.EXPANSION_DEPTH:
                raise RunError(f"is nested deeper than the limit of {limits.EXPANSION_DEPTH} levels")
            continue
        elif isinstance(event, events.CollectionEndEvent):
            anchor, children = open_nodes.pop()
            value = children
            if isinstance(event, events.MappingEndEvent):
                pairs = zip(children[::2], children[1::2], strict=True)
                value = {key: child for key, child in pairs if isinstance(key, str)}
        elif isinstance(event, events.AliasEvent):
            anchor, value = None, anchors.get(event.anchor)
        else:
            continue
        if len(open_nodes) == 1:
            return value
        if anchor:
            anchors[anchor] = value
        open_nodes[-1][1].append(value)
        _check_count(len(open_nodes[-1][1]))
    return None


def _items(document: object) -> list[ExpansionEntry]:
    entries = document.get("items") if isinstance(document, dict) else None
    if entries in ("", "~", "null"):
        return []
    if not isinstance(entries, list):
        raise RunError("must hold `items`, a list of {path, key}")
    items = []
    for index, entry in enumerate(entries):
        path, key = (entry.get("path"), entry.get("key", str(index))) if isinstance(entry, dict) else (None, None)
        if not (path and isinstance(path, str) and isinstance(key, str)):
            raise RunError(f"needs a `path` and a `key`, both text, in item {index}")
        items.append(ExpansionEntry(_file_name(path), encodable(key), _values(entry.get("values"))))
    return items


def _values(mapping: object) -> dict[str, object]:
    """Scalars and lists of them. Through aliases, anything deeper could expand without bound."""
    values: dict[str, object] = {}
    for name, value in mapping.items() if isinstance(mapping, dict) else ():
        if isinstance(value, str):
            values[encodable(name)] = _typed(value)
        elif isinstance(value, list) and all(isinstance(each, str) for each in value):
            values[encodable(name)] = list(map(_typed, value))
    return values


def _typed(text: str) -> object:
    return plain_value(encodable(text)) if isinstance(text, _Unquoted) else encodable(text)


def _file_name(path: str) -> str:
    """JSON spells an emoji as two surrogates, and Python spells a byte of a non-UTF-8 name as one."""
    return path.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _check_count(items: int) -> None:
    if items > limits.ITEMS_PER_EXPANSION:
        raise RunError(f"has more items than the limit of {limits.ITEMS_PER_EXPANSION:,}: use fewer, larger items")
