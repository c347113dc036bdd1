"""The lockfile beside a pipeline, which binds its short codes to UUIDs."""

from dataclasses import dataclass, field

from spade_lsp.analysis.ids import is_short_code, uuid_key
from spade_lsp.analysis.wording import code
from spade_lsp.catalog.block_type import Problem
from spade_lsp.syntax.document import parse
from spade_lsp.syntax.nodes import MappingNode, ScalarNode, fields_of
from spade_lsp.syntax.source import Source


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
