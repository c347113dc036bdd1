"""Misspelt keys. A manifest may hold keys for other tools, so only a near miss of one of ours is reported."""

from collections.abc import Iterator

from spade_lsp.analysis import schema
from spade_lsp.analysis.diagnostics import Diagnostic, Fixer
from spade_lsp.analysis.rewriting import change_to
from spade_lsp.analysis.rules.structure import UNKNOWN_KEY
from spade_lsp.analysis.wording import code, suggestion
from spade_lsp.catalog.manifest import RecordField
from spade_lsp.syntax.nodes import MappingNode, Node, Pair, ScalarNode, SequenceNode, fields_of, value_at

_RECORD_FIELD = {name: schema.INPUT[name] for name in RecordField.model_fields}
_NODE_OF_SHAPE = {"text": ScalarNode, "list": SequenceNode, "mapping": MappingNode}
_LONG_KEY = 7
"""A shorter one is a letter away from other words, as `kind` is from `find` and `env` from `venv`."""


def check_keys(manifest: dict[str, Pair]) -> Iterator[Diagnostic]:
    for fields, known in _mappings(manifest):
        for name, pair in fields.items():
            if meant := _meant(name, fields, known):
                message = f"the key {code(name)} is ignored{suggestion([meant])}"
                yield UNKNOWN_KEY.at(pair.key, message, change_to(pair.key, [meant]))


def respelling(wanted: str, fields: dict[str, Pair], known: schema.Keys) -> Fixer | None:
    """For a key that is missing because it is misspelt."""
    typos = (pair.key for name, pair in fields.items() if _meant(name, fields, known) == wanted)
    return next((change_to(key, [wanted]) for key in typos), None)


def _mappings(manifest: dict[str, Pair]) -> Iterator[tuple[dict[str, Pair], schema.Keys]]:
    """Each mapping whose keys we define, with those keys."""
    yield manifest, schema.MANIFEST
    for port in _entries(manifest, "inputs"):
        yield port, schema.INPUT
        yield from ((field, _RECORD_FIELD) for field in _entries(port, "fields"))
    yield from ((port, schema.OUTPUT) for port in _entries(manifest, "outputs"))


def _entries(fields: dict[str, Pair], name: str) -> list[dict[str, Pair]]:
    return [fields_of(pair.value) for pair in fields_of(value_at(fields, name)).values()]


def _meant(name: str, fields: dict[str, Pair], known: schema.Keys) -> str | None:
    # A mark before a key, as in `_kind` or `x-kind`, sets it aside on purpose.
    if name in known or not name[:1].isalpha() or name.lower().startswith(("x-", "x_")):
        return None
    absent = (key for key in known if key not in fields)
    return next((key for key in absent if _is_typo(name, key, _fits(fields[name].value, known[key]))), None)


def _is_typo(name: str, key: str, value_fits: bool) -> bool:
    from rapidfuzz.distance import OSA  # Slow to import, and a clean manifest never needs it.

    written, wanted = _letters(name), _letters(key)
    slips = OSA.distance(written, wanted, score_cutoff=2)
    if len(wanted) < _LONG_KEY:
        return slips <= 1 and written[0] in wanted[:2]
    return slips <= 1 or (slips == 2 and value_fits and len(wanted) > _LONG_KEY)


def _letters(name: str) -> str:
    """So that `entry_point`, `item-type` and `itemType` are no slip away."""
    return "".join(filter(str.isalnum, name.lower()))


def _fits(value: Node, key: schema.Key) -> bool:
    """Tells `options: [a, b]` from a misspelt `optional`."""
    node = value.resolved
    if isinstance(node, ScalarNode) and key.values:
        return node.text.lower() in key.values
    return isinstance(node, _NODE_OF_SHAPE[key.shape])
