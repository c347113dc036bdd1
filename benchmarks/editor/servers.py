"""The servers that are measured, and an editor's session with one of them."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, Self

from benchmarks.editor.connection import Connection, Message
from benchmarks.editor.documents import Document, Edit, pipeline, workflow

_HERE = Path(__file__).parent
PEER_PROGRAMS = _HERE.parent / "peers" / "node_modules" / ".bin"
_INCREMENTAL = 2
_CAPABILITIES = {
    "workspace": {"configuration": True, "workspaceFolders": True},
    "textDocument": {
        "publishDiagnostics": {"relatedInformation": True},
        "completion": {"completionItem": {"snippetSupport": True}},
        "hover": {"contentFormat": ["markdown"]},
        "inlayHint": {},
    },
}


@dataclass(frozen=True)
class Server:
    name: str
    command: tuple[str | Path, ...]
    document: Callable[[int], Document] = pipeline
    settings: Message = field(default_factory=dict, compare=False)


OURS = Server("spade-lsp", (sys.executable, "-m", "spade_lsp", "serve"))
FLOOR = Server("Empty pygls", (sys.executable, _HERE / "floor.py"))
_YAML_SETTINGS = {
    "validate": True,
    "hover": True,
    "completion": True,
    "schemas": {(_HERE / "pipeline.schema.json").as_uri(): "*.spade.yaml"},
    "schemaStore": {"enable": False},
    "kubernetesCRDStore": {"enable": False},
}
PEERS = [
    Server("Actions", (PEER_PROGRAMS / "actions-languageserver", "--stdio"), workflow),
    Server("YAML", (PEER_PROGRAMS / "yaml-language-server", "--stdio"), settings={"yaml": _YAML_SETTINGS}),
]


class Setup(NamedTuple):
    folder: Path
    peers: list[Server]
    sizes: list[int]


class Session:
    """Starts the server in `folder`, and opens the document."""

    def __init__(self, server: Server, document: Document, folder: Path) -> None:
        self.document = document
        self._uri = (folder / document.name).as_uri()
        self._lines = list(document.lines)
        self._versions = count(1)
        self.connection = Connection(server.command, folder, server.settings)
        workspace = {"rootUri": folder.as_uri(), "workspaceFolders": [{"uri": folder.as_uri(), "name": folder.name}]}
        start = {"processId": os.getpid(), "capabilities": _CAPABILITIES, "initializationOptions": {}, **workspace}
        self.capabilities: Message = self.connection.request("initialize", start)["capabilities"]
        self.connection.notify("initialized", {})
        item = {"uri": self._uri, "languageId": document.language, "version": 0, "text": document.text}
        self.connection.notify("textDocument/didOpen", {"textDocument": item})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def edit(self, edit: Edit) -> None:
        version = next(self._versions)
        changes: list[Message] = []
        for line, text in self.document.edited_lines(edit, version).items():
            if text != self._lines[line]:
                changes.append({"range": {"start": at(line, 0), "end": at(line, len(self._lines[line]))}, "text": text})
                self._lines[line] = text
        sync = self.capabilities["textDocumentSync"]
        if (sync["change"] if isinstance(sync, dict) else sync) != _INCREMENTAL:
            changes = [{"text": "\n".join(self._lines) + "\n"}]
        self.connection.published.clear()
        identifier = {"uri": self._uri, "version": version}
        self.connection.notify("textDocument/didChange", {"textDocument": identifier, "contentChanges": changes})

    def ask(self, feature: str, params: Message) -> Any:
        return self.connection.request(f"textDocument/{feature}", {"textDocument": {"uri": self._uri}, **params})

    def cpu_seconds(self) -> float:
        times = self.connection.process.cpu_times()
        return times.user + times.system

    def megabytes(self) -> float:
        return self.connection.process.memory_info().rss / 10**6


def at(line: int, character: int) -> Message:
    return {"line": line, "character": character}
