"""Opens and analyses the files named on the command line."""

import argparse
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from spade_blocks.conventions.file_kinds import FileKind, kind_of, looks_like_manifest
from spade_lsp.analysis.diagnostics import CheckedAnalysis
from spade_lsp.analysis.params import Overrides
from spade_lsp.analysis.rules.syntax import LIMIT_EXCEEDED, YAML_SYNTAX
from spade_lsp.cli.arguments import UsageError
from spade_lsp.snapshot.facts import Snapshot
from spade_lsp.syntax.document import Document
from spade_lsp.syntax.nodes import Span
from spade_lsp.syntax.source import Source
from spade_lsp.workspace.checking import Checker
from spade_lsp.workspace.data_reader import DataReader
from spade_lsp.workspace.data_requests import data_request
from spade_lsp.workspace.disk import NotText, absolute, read_source, why_unreadable
from spade_lsp.workspace.library import Library


def library_of(arguments: argparse.Namespace, roots: Iterable[str] = ()) -> Library:
    return Library(list(map(absolute, arguments.blocks)), list(map(absolute, roots)))


@dataclass
class LoadedFile:
    name: str
    """As the user gave it."""
    library: Library
    ignore: Collection[str] = ()
    overrides: Overrides | None = None

    def __post_init__(self) -> None:
        self.path = absolute(self.name)
        self._checker = Checker(self.path, self.overrides)
        try:
            source = read_source(self.path)
        except OSError as error:
            raise UsageError(f"cannot read {self.name}: {why_unreadable(error)}") from None
        except NotText as error:
            self.kind: FileKind = "other"
            rule = LIMIT_EXCEEDED if error.too_large else YAML_SYNTAX
            self.analysis = CheckedAnalysis(
                Document(Source(""), None, []), diagnostics=[rule.at(Span(0, 0), str(error))]
            )
        else:
            self.kind = _kind_of_named(self.path, source.text)
            self.analyze(source)

    def analyze(self, source: Source, snapshot: Snapshot | None = None) -> CheckedAnalysis:
        self.analysis = self._checker.analyze(source, self.kind, self.library, self.ignore, snapshot)
        return self.analysis

    def check_data(self, reader: DataReader, reads_data: bool = True) -> None:
        """Adds what the data worker finds."""
        if self.kind == "pipeline":
            request = data_request(self.analysis, self.path.parent, reads_data)
            if (snapshot := reader.snapshot(request)).blocks:
                self.analyze(self.analysis.document.source, snapshot)


def _kind_of_named(path: Path, text: str) -> FileKind:
    """A named file is checked whatever it looks like: as a manifest if it lies among them, and else as a pipeline."""
    kind = kind_of(path, text)
    if kind != "other":
        return kind
    return (
        "manifest"
        if "blocks:" not in text and (path.parent.name == "blocks" or looks_like_manifest(text))
        else "pipeline"
    )
