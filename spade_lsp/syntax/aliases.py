"""Points aliases at their anchors once the segments of a file are in place, within a budget."""

from collections.abc import Iterable

from spade_lsp.syntax.limits import MAX_ALIAS_EXPANSION, MAX_DEPTH
from spade_lsp.syntax.nodes import AliasNode, Fault, MappingNode, Node, ScalarNode, children
from spade_lsp.syntax.segment import Segment

_CHARACTERS_PER_VALUE = 100


def resolve_aliases(segments: Iterable[Segment], anchors: dict[str, Node]) -> list[Fault]:
    """Adds the segments' own anchors to `anchors`."""
    faults: list[Fault] = []
    budget = _Budget()
    anchors_may_be_lost = False
    for segment in segments:
        for link in segment.links:
            if not isinstance(link, AliasNode):
                anchors[link[0]] = link[1]
                continue
            link.target = None
            target = anchors.get(link.name)
            if target is None:
                if not anchors_may_be_lost:
                    faults.append(Fault("syntax", link, f"no anchor `&{link.name}` is defined above this alias"))
            elif target.origin is segment and target.local_start <= link.local_start < target.local_end:
                faults.append(Fault("syntax", link, f"this alias is inside `&{link.name}`, the value that it names"))
            elif not budget.is_spent:
                if refusal := budget.spend(target):
                    faults.append(Fault("limit", link, refusal))
                else:
                    link.target = target
        faults += [
            Fault("syntax", node, "`<<` takes a mapping, or a list of mappings")
            for pair in segment.merges
            for node in pair.merged
            if not isinstance(node.resolved, MappingNode | AliasNode)
        ]
        anchors_may_be_lost |= not segment.complete
    return faults


class _Budget:
    def __init__(self) -> None:
        self.is_spent = False
        self._expanded = 0
        self._measures: dict[Node, tuple[int, int]] = {}

    def spend(self, target: Node) -> str | None:
        size, depth = self._measure(target)
        self._expanded += size
        self.is_spent = depth > MAX_DEPTH or self._expanded > MAX_ALIAS_EXPANSION
        if depth > MAX_DEPTH:
            return f"aliases nest values more than {MAX_DEPTH} deep"
        return f"aliases expand to more than {MAX_ALIAS_EXPANSION:,} values" if self.is_spent else None

    def _measure(self, node: Node) -> tuple[int, int]:
        """Size and depth once expanded. Aliases inside were counted earlier, so this never recurses through one."""
        node = node.resolved
        if isinstance(node, ScalarNode):
            return 1 + len(node.text) // _CHARACTERS_PER_VALUE, 0
        if node not in self._measures:
            inner = [self._measure(child) for child in children(node)]
            self._measures[node] = 1 + sum(size for size, _ in inner), 1 + max((depth for _, depth in inner), default=0)
        return self._measures[node]
