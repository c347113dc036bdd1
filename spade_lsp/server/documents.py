"""An open buffer. We keep the text ourselves, because pygls splits lines where editors do not."""

from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from lsprotocol import types
from pygls.uris import to_fs_path

from spade_blocks.conventions.file_kinds import FileKind
from spade_lsp.analysis.diagnostics import CheckedAnalysis
from spade_lsp.server.positions import Positions
from spade_lsp.snapshot.facts import Snapshot
from spade_lsp.snapshot.request import DataRequest
from spade_lsp.snapshot.stamps import FileStamp
from spade_lsp.syntax.source import Edit, Source
from spade_lsp.workspace.checking import Checker

if TYPE_CHECKING:
    from spade_lsp.run_model.last_run import LastRun  # It imports the runner's models, which checking does not need.


def path_of(uri: str) -> Path | None:
    """None for what is not a file, such as an untitled buffer."""
    try:
        path = to_fs_path(uri)
    except ValueError:
        return None
    return Path(path) if path and Path(path).name else None


class OpenDocument:
    def __init__(self, uri: str, text: str, version: int | None, encoding: str) -> None:
        self.uri = uri
        self.version = version
        self.path = path_of(uri)
        self.name = self.path or PurePath(unquote(urlsplit(uri.replace("[", "")).path))
        self.kind: FileKind = "other"
        self.checker = Checker(self.path)
        self.analysis: CheckedAnalysis | None = None
        """None while it is out of date."""
        self.snapshot = Snapshot()
        self.data_request: DataRequest | None = None
        self.data_stamps: Mapping[str, FileStamp] = {}
        """Of the files that the snapshot depends on."""
        self.has_stale_hints = False
        self.last_run: LastRun | None = None
        self.run_question: object = None
        """What its stored runs were last compared with."""
        self.run_stamps: Mapping[str, FileStamp] = {}
        """Of the files that this comparison depends on."""
        self._encoding = encoding
        self._set_source(Source(text, str(self.path) if self.path else None))

    def apply(self, changes: Iterable[types.TextDocumentContentChangeEvent], version: int) -> None:
        self.version = version
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                start, end = sorted(self.offsets(change.range))
                self._set_source(self.source.edited(Edit(start, end, change.text)))
            else:
                self._set_source(Source(change.text, self.source.path))

    def offsets(self, extent: types.Range) -> tuple[int, int]:
        return self.positions.offset(extent.start), self.positions.offset(extent.end)

    def workspace_edit(self, edits: Iterable[Edit]) -> types.WorkspaceEdit:
        return types.WorkspaceEdit(changes={self.uri: self.text_edits(edits)})

    def text_edits(self, edits: Iterable[Edit]) -> list[types.TextEdit]:
        ordered = sorted(edits, key=lambda edit: edit[:2])
        return [types.TextEdit(self.positions.between(start, end), text) for start, end, text in ordered]

    def _set_source(self, source: Source) -> None:
        self.source: Source = source
        self.positions = Positions(self.source, self._encoding)
        self.analysis = None
