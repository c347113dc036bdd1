"""The block types that one pipeline can use."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePath

from spade_lsp.catalog.block_type import BlockType


class Catalog:
    def __init__(self, types: Sequence[BlockType] = (), searched: Sequence[str] = ()) -> None:
        self.types = list(types)
        """In order of precedence, and the newest of installed releases first."""
        self.searched = list(searched)
        """Where they were looked for, in words."""
        self._matches: dict[str, list[BlockType]] = {}

    def find(self, name: str, version: str | None = None) -> BlockType | None:
        if name not in self._matches:
            self._matches[name] = [candidate for candidate in self.types if candidate.is_named(name)]
        matches = self._matches[name]
        if matches and version and matches[0].provenance == "installed":
            matches = [match for match in matches if match.release and match.has_version(version)] or matches
        return matches[0] if matches else None

    def clone_notice(self, used: BlockType) -> str | None:
        """Says so if an installed block type is used in place of a clone, which happens only if that is not built."""
        if used.provenance != "installed":
            return None
        clones = (each for each in self.types if each.provenance in ("named", "workspace") and each.is_named(used.name))
        if (clone := next(clones, None)) is None:
            return None
        unbuilt, installed = (PurePath(each.source.path or "").parent.parent for each in (clone, used))
        return f"{unbuilt} is not built, so the installed {installed} runs instead"

    @cached_property
    def visible(self) -> dict[str, BlockType]:
        """Every type that no other hides, by name and in order of name."""
        winners = {candidate.name: candidate for candidate in reversed(self.types)}
        return dict(sorted(winners.items()))
