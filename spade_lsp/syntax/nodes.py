"""The YAML tree. Positions are relative to an `Origin`, so that an unedited part of a file moves at no cost."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from spade_lsp.syntax.scalars import ScalarValue, is_null, typed_value


class Origin:
    __slots__ = ("offset",)

    def __init__(self, offset: int = 0) -> None:
        self.offset = offset


_FILE_START = Origin()


class Span:
    __slots__ = ("local_end", "local_start", "origin")

    def __init__(self, start: int, end: int, origin: Origin = _FILE_START) -> None:
        self.local_start = start
        self.local_end = end
        self.origin = origin

    @property
    def start(self) -> int:
        return self.origin.offset + self.local_start

    @property
    def end(self) -> int:
        return self.origin.offset + self.local_end

    def touches(self, start: int, end: int | None = None) -> bool:
        return self.start <= (start if end is None else end) and start <= self.end


class Node(Span):
    """Its span leaves out an anchor or a tag; `prefix_length` is the length of what is left out."""

    __slots__ = ("prefix_length",)

    def __init__(self, start: int, end: int, origin: Origin, prefix_length: int = 0) -> None:
        self.local_start = start
        self.local_end = end
        self.origin = origin
        self.prefix_length = prefix_length

    @property
    def resolved(self) -> "Node":
        return self

    @property
    def is_null(self) -> bool:
        return False


class ScalarNode(Node):
    __slots__ = ("style", "tag", "text")

    text: str
    style: str
    """The opening quote, `|` or `>`; empty for a plain scalar."""
    tag: str | None

    @property
    def is_typed(self) -> bool:
        """Whether its type is inferred from its text, as for a plain scalar without a tag."""
        return not self.style if self.tag is None else not self.tag.endswith(":str")

    @property
    def value(self) -> ScalarValue:
        return typed_value(self.text) if self.is_typed else self.text

    @property
    def is_null(self) -> bool:
        return is_null(self.text) and self.is_typed


class AliasNode(Node):
    __slots__ = ("name", "target")

    name: str
    target: Node | None

    @property
    def resolved(self) -> Node:
        """An alias stays itself if it is undefined, recursive or past a limit; that has a fault of its own."""
        return self.target or self

    @property
    def is_null(self) -> bool:
        return self.target is not None and self.target.is_null


class CollectionNode(Node):
    __slots__ = ("flow", "is_truncated")

    def __init__(self, start: int, origin: Origin, prefix_length: int = 0, flow: bool = False) -> None:
        super().__init__(start, start, origin, prefix_length)
        self.flow = flow
        self.is_truncated = False
        """Whether a syntax fault may have hidden the rest of it."""


class SequenceNode(CollectionNode):
    __slots__ = ("items",)

    items: list[Node]


class Pair(NamedTuple):
    key: Node
    value: Node

    @property
    def is_merge(self) -> bool:
        return isinstance(self.key, ScalarNode) and self.key.text == "<<" and not self.key.style

    @property
    def merged(self) -> list[Node]:
        """What a `<<` pair merges, as written."""
        return self.value.items if isinstance(self.value, SequenceNode) else [self.value]


class MappingNode(CollectionNode):
    __slots__ = ("pairs",)

    pairs: list[Pair]

    def fields(self) -> dict[str, Pair]:
        """The pairs by key, with those that `<<` brings in."""
        fields: dict[str, Pair] = {}
        merged: list[Node] = []
        for pair in self.pairs:
            key = pair.key.resolved
            if pair.is_merge:
                merged += pair.merged
            elif isinstance(key, ScalarNode):
                fields.setdefault(key.text, pair)
        for node in merged:
            if isinstance(other := node.resolved, MappingNode):
                for name, pair in other.fields().items():
                    fields.setdefault(name, pair)
        return fields


FaultKind = Literal[
    "syntax",
    "unquoted",
    "inner-quote",
    "escape",
    "escaped-slash",
    "surrogate-pair",
    "tab",
    "repeated-key",
    "directive",
    "version",
    "no-start",
    "limit",
]


class Fault(NamedTuple):
    kind: FaultKind
    span: Span
    message: str
    other: Span | None = None
    """The first of a repeated key. For a tab or an inner quote, the text that could not be read because of it.

    For an escape, the quoted text that holds it.
    """


def scalar_at(fields: dict[str, Pair], name: str) -> ScalarNode | None:
    """The value of a field, if it is there and is a scalar other than null."""
    node = value_at(fields, name)
    return node if isinstance(node, ScalarNode) and not node.is_null else None


def value_at(fields: dict[str, Pair], name: str) -> Node | None:
    pair = fields.get(name)
    return pair.value.resolved if pair else None


def fields_of(node: Node | None) -> dict[str, Pair]:
    node = node and node.resolved
    return node.fields() if isinstance(node, MappingNode) else {}


def items_of(node: Node | None) -> list[Node]:
    node = node and node.resolved
    return node.items if isinstance(node, SequenceNode) else []


def children(node: Node) -> list[Node]:
    if isinstance(node, MappingNode):
        return [child for pair in node.pairs for child in pair]
    return node.items if isinstance(node, SequenceNode) else []


def walk(node: Node) -> Iterator[Node]:
    """The node and all that is written inside it, in order. Aliases are not followed."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(children(node))


Data = ScalarValue | list["Data"] | dict[str, "Data"]


def to_data(node: Node, *, typed: bool = True) -> Data:
    """Plain Python values. Unless `typed`, every scalar but null stays the text that was written."""
    node = node.resolved
    if isinstance(node, MappingNode):
        return {name: to_data(pair.value, typed=typed) for name, pair in node.fields().items()}
    if isinstance(node, SequenceNode):
        return [to_data(item, typed=typed) for item in node.items]
    if isinstance(node, ScalarNode) and not node.is_null:
        return node.value if typed else node.text
    return None
