"""Whether an edited document still says all that it said before."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation

from spade_lsp.syntax.document import Document
from spade_lsp.syntax.nodes import AliasNode, MappingNode, Node, ScalarNode, SequenceNode
from spade_lsp.syntax.scalars import decimal_value, truth_value

_Path = tuple[str | int, ...]
_Fact = tuple[_Path, object]


def keeps_values(before: Document, after: Document) -> bool:
    """Whether every value is still there under the same keys, and the YAML is no more broken than it was.

    Values may be added, a lone value may become a list of one, and a number or a boolean may be spelled another way.
    """
    # Mending a fault can bring more to light: other faults, a key's value, and entries that renumber the later ones.
    is_whole = not before.unread
    if len(after.unread) > len(before.unread) or (is_whole and len(after.faults) > len(before.faults)):
        return False
    old, new = (Counter(_facts(each.root, (), is_whole)) for each in (before, after))
    return _as_meant(old - new) <= _as_meant(new - old)


def _facts(node: Node | None, path: _Path, is_whole: bool) -> Iterator[_Fact]:
    """A collection counts as a null, so that an empty key may get its first entries."""
    if isinstance(node, AliasNode):
        yield path, ("*", node.name)
    elif isinstance(node, ScalarNode) and not node.is_null:
        yield path, node.text
    elif is_whole:
        yield path, None
    if isinstance(node, SequenceNode):
        for index, item in enumerate(node.items):
            yield from _facts(item, (*path, index) if index and is_whole else path, is_whole)
    elif isinstance(node, MappingNode):
        for pair in node.pairs:
            name = pair.key.text if isinstance(pair.key, ScalarNode) else "?"
            yield from _facts(pair.value, path if pair.is_merge else (*path, name), is_whole)


def _as_meant(facts: Counter[_Fact]) -> Counter[_Fact]:
    return Counter((path, _meaning(value) if isinstance(value, str) else value) for path, value in facts.elements())


def _meaning(text: str) -> object:
    """A float would hide a loss of digits."""
    if text == text.strip() and decimal_value(text) is not None:
        with suppress(InvalidOperation):
            return Decimal(text.replace("_", ""))
    return text if (truth := truth_value(text)) is None else truth
