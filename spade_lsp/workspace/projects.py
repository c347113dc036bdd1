"""The pipelines of a workspace that are not open, for searching."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from spade_lsp.analysis.diagnostics import CheckedAnalysis
from spade_lsp.workspace.checking import Checker
from spade_lsp.workspace.discovery import MAX_FOLDERS, spade_files
from spade_lsp.workspace.disk import NotText, Stamp, read_source, stamp
from spade_lsp.workspace.library import Library

_MOST_FILES = 1000
# A search sends a request for each letter, and one walk serves them all.
_LISTING_SECONDS = 5


class ProjectFiles:
    def __init__(self) -> None:
        self._listed: tuple[list[Path], float, list[Path]] = [], 0.0, []
        self._analyses: dict[tuple[Path, Stamp | None], CheckedAnalysis] = {}

    def pipelines(self, roots: list[Path], library: Library) -> Iterator[tuple[Path, CheckedAnalysis]]:
        if self._listed[0] != roots or time.monotonic() > self._listed[1]:
            found = (path for root in roots for path, kind in spade_files(root, MAX_FOLDERS) if kind == "pipeline")
            paths = list(dict.fromkeys(islice(found, _MOST_FILES)))
            self._listed = roots, time.monotonic() + _LISTING_SECONDS, paths
        known, self._analyses = self._analyses, {}
        for path in self._listed[2]:
            with suppress(OSError, NotText):
                key = path, stamp(path)
                analysis = known.get(key) or Checker(path).analyze(read_source(path), "pipeline", library)
                self._analyses[key] = analysis
                yield path, analysis
