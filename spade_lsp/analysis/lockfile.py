"""The lockfile beside a pipeline, which binds its short codes to UUIDs."""

from dataclasses import dataclass, field

from spade_lsp.analysis.ids import is_short_code, uuid_key
from spade_lsp.analysis.wording import code
from spade_lsp.catalog.block_type import Problem
from spade_lsp.syntax.document import parse
from spade_lsp.syntax.editing import YamlEditor
from spade_lsp.syntax.nodes import MappingNode, Pair, ScalarNode, fields_of, value_at
from spade_lsp.syntax.source import Edit, Source


@dataclass
class Lockfile:
    source: Source | None = None
    bindings: dict[str, str] = field(default_factory=dict)
    """From short code to the key of its UUID."""
    problems: list[Problem] = field(default_factory=list)


def read_lockfile(source: Source) -> Lockfile:
    document = parse(source)
    lockfile = Lockfile(source, problems=[Problem(fault.span, fault.message) for fault in document.faults])
    root = document.root
    if lockfile.problems or root is None or root.is_null:
        return lockfile
    listed = fields_of(root).get("bindings")
    for node in (root, *([listed.value] if listed else [])):
        if not (isinstance(node.resolved, MappingNode) or node.is_null):
            lockfile.problems.append(Problem(node, "it must hold `bindings`, a mapping from short codes to UUIDs"))
    for name, (_, value) in fields_of(listed.value if listed else None).items():
        bound = value.resolved
        key = uuid_key(bound.text) if isinstance(bound, ScalarNode) else None
        if key is None:
            lockfile.problems.append(Problem(value, f"it binds {code(name)} to something other than a UUID"))
        elif is_short_code(name):
            lockfile.bindings[name] = key
    return lockfile


def move_binding(source: Source, old: str, new: str) -> list[Edit]:
    """Gives the UUID of one short code to another, which loses any that a deleted block left it."""
    document = parse(source)
    listed = value_at(fields_of(document.root), "bindings")
    pairs = fields_of(listed)
    if document.faults or not isinstance(listed, MappingNode) or old not in pairs:
        return []
    edits = [YamlEditor(document).replace(pairs[old].key, new)]
    return [*edits, _removal(source, listed, pairs[new])] if pairs.get(new) in listed.pairs else edits


def _removal(source: Source, mapping: MappingNode, pair: Pair) -> Edit:
    if not mapping.flow:
        return Edit(source.line_end(source.line_start(pair.key.start) - 1), source.line_end(pair.value.end), "")
    if index := mapping.pairs.index(pair):
        return Edit(mapping.pairs[index - 1].value.end, pair.value.end, "")
    return Edit(pair.key.start, mapping.pairs[1].key.start if mapping.pairs[1:] else pair.value.end, "")
