"""One manifest file, read only when a pipeline asks for it."""

from collections.abc import Callable
from functools import cached_property
from pathlib import PurePath
from typing import Literal, NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from spade_lsp.catalog.manifest import Manifest
from spade_lsp.syntax.document import Document, parse
from spade_lsp.syntax.nodes import Node, Pair, Span, fields_of, scalar_at, to_data
from spade_lsp.syntax.source import Source

Provenance = Literal["named", "workspace", "installed", "bundled"]

_EXPECTED = {
    "dict_type": "a mapping",
    "model_type": "a mapping",
    "string_type": "text",
    "string_too_short": "filled in",
    "tuple_type": "a list",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
}


class Problem(NamedTuple):
    span: Span
    message: str
    path: tuple[str, ...] = ()


class BlockType:
    def __init__(
        self,
        source: Source,
        provenance: Provenance,
        unreadable: str | None = None,
        find_bundled: Callable[[str], Manifest | None] = lambda _: None,
    ) -> None:
        """Spade's manifests declare no syntax, so one that hides a bundled block takes it from `find_bundled`."""
        self._find_bundled = find_bundled
        self.source = source
        self.provenance = provenance
        self.namesakes: list[BlockType] = []
        """The manifests that should not have its id, and do. They are looked for only when it is itself checked."""
        self._unreadable = unreadable
        self.file = PurePath(source.path or "")

    @cached_property
    def document(self) -> Document:
        return parse(self.source)

    @cached_property
    def name(self) -> str:
        declared = scalar_at(fields_of(self.document.root), "id")
        return declared.text if declared else self._conventional_name

    @property
    def manifest(self) -> Manifest | None:
        """None when it is too broken to use; `problems` says why."""
        return self._validated[0]

    @property
    def problems(self) -> list[Problem]:
        return self._validated[1]

    @property
    def release(self) -> str | None:
        """The version of the installed collection that holds it."""
        return self.file.parent.parent.name if self.provenance == "installed" else None

    def is_named(self, name: str) -> bool:
        # Searching the text first spares parsing the many manifests that a pipeline does not use.
        return (name in self.source.text or name == self._conventional_name) and name == self.name

    def has_version(self, version: str) -> bool:
        return version == self.release or (self.manifest is not None and version == self.manifest.version)

    def locate(self, *path: str) -> Span:
        """The key at `path`, or the nearest one above it that is written."""
        pair, _ = self._descend(path)
        return pair.key if pair else self._first_key()

    @cached_property
    def _conventional_name(self) -> str:
        collection = self.file.parent.parent
        return f"{(collection.parent if self.release else collection).name}.{self.file.stem}"

    @cached_property
    def _validated(self) -> tuple[Manifest | None, list[Problem]]:
        if self._unreadable:
            return None, [Problem(Span(0, 0), self._unreadable)]
        root = self.document.root
        if self.document.faults:
            return None, [Problem(fault.span, fault.message) for fault in self.document.faults]
        try:
            # Untyped, as Spade reads it: `version: 1.10` is the text "1.10".
            manifest = Manifest.model_validate((root and to_data(root, typed=False)) or {})
        except ValidationError as error:
            return None, [self._explain(detail) for detail in error.errors()]
        bundled = None if self.provenance == "bundled" else self._find_bundled(manifest.id)
        return manifest.with_syntax_of(bundled) if bundled else manifest, []

    def _explain(self, detail: ErrorDetails) -> Problem:
        path = tuple(map(str, detail["loc"]))
        subject = f"`{'.'.join(path)}`" if path else "a manifest"
        if detail["type"] == "missing":
            return Problem(self.locate(*path), f"{subject} is missing", path)
        pair, found = self._descend(path)
        span = pair.value if pair and found and pair.value.start < pair.value.end else self.locate(*path)
        if detail["type"] == "literal_error":
            expected = str(detail["ctx"]["expected"]).replace("'", "`")
        else:
            expected = _EXPECTED.get(detail["type"], "valid")
        return Problem(span, f"{subject} must be {expected}", path)

    def _descend(self, path: tuple[str, ...]) -> tuple[Pair | None, bool]:
        node: Node | None = self.document.root
        deepest = None
        for key in path:
            if (pair := fields_of(node).get(key)) is None:
                return deepest, False
            deepest, node = pair, pair.value
        return deepest, True

    def _first_key(self) -> Span:
        return next((pair.key for pair in fields_of(self.document.root).values()), Span(0, 0))
