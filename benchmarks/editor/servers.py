"""The servers that are measured, and an editor's session with one of them."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from benchmarks.editor.connection import Connection, Message
from benchmarks.editor.documents import Document, File, pipeline, workflow
from benchmarks.editor.processes import cpu_seconds

_HERE = Path(__file__).parent
_NODE_PROGRAMS = _HERE.parent / "peers" / "node_modules" / ".bin"
_QUIET_SECONDS = 0.5
_IDLE_CPU_SECONDS = 0.05
_INCREMENTAL = 2
_CAPABILITIES = {
    "workspace": {"configuration": True, "workspaceFolders": True},
    "textDocument": {
        "publishDiagnostics": {"relatedInformation": True},
        "completion": {"completionItem": {"snippetSupport": True, "documentationFormat": ["markdown"]}},
        "hover": {"contentFormat": ["markdown"]},
        "inlayHint": {},
    },
}


@dataclass(frozen=True)
class Server:
    name: str
    command: tuple[str | Path, ...]
    document: Callable[[int, Path], Document] = pipeline
    settings: Message = field(default_factory=dict, compare=False)
    variables: dict[str, str] = field(default_factory=dict, compare=False)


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
    Server("Actions", (_NODE_PROGRAMS / "actions-languageserver", "--stdio"), workflow),
    Server("YAML", (_NODE_PROGRAMS / "yaml-language-server", "--stdio"), settings={"yaml": _YAML_SETTINGS}),
]
SQLMESH = Server(
    "SQLMesh",
    (_HERE.parent / "peers" / ".venv" / "bin" / "sqlmesh_lsp",),
    # Its home is put in the scratch folder, so that the user's own settings play no part.
    variables={"SQLMESH__DISABLE_ANONYMIZED_ANALYTICS": "true", "SQLMESH_HOME": ".home"},
)


class Setup(NamedTuple):
    folder: Path
    peers: list[Server]
    sizes: list[int]


class Session:
    """Starts the server in `folder`, and opens the document."""

    def __init__(self, server: Server, document: File, folder: Path) -> None:
        self.version = 0
        self._server = server
        self._folder = folder
        self._path = folder / document.name
        self._uri = self._path.as_uri()
        self._lines = list(document.lines)
        self.connection = Connection(server.command, folder, server.settings, server.variables)
        workspace = {"rootUri": folder.as_uri(), "workspaceFolders": [{"uri": folder.as_uri(), "name": folder.name}]}
        start = {"processId": os.getpid(), "capabilities": _CAPABILITIES, "initializationOptions": {}, **workspace}
        self.capabilities: Message = self.connection.request("initialize", start)["capabilities"]
        self.connection.notify("initialized", {})
        self.open(document)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def open(self, file: File) -> None:
        item = {"uri": (self._folder / file.name).as_uri(), "languageId": file.language, "version": 0}
        self.connection.notify("textDocument/didOpen", {"textDocument": {**item, "text": file.text}})

    def change(self, lines: dict[int, str]) -> None:
        self.version += 1
        changes: list[Message] = []
        for line, text in lines.items():
            if text != self._lines[line]:
                changes.append({"range": {"start": at(line, 0), "end": at(line, len(self._lines[line]))}, "text": text})
                self._lines[line] = text
        sync = self.capabilities["textDocumentSync"]
        if (sync["change"] if isinstance(sync, dict) else sync) != _INCREMENTAL:
            changes = [{"text": "\n".join(self._lines) + "\n"}]
        self.connection.expect(self.version)
        identifier = {"uri": self._uri, "version": self.version}
        self.connection.notify("textDocument/didChange", {"textDocument": identifier, "contentChanges": changes})

    def save(self) -> None:
        self._path.write_text("\n".join(self._lines) + "\n")
        self.connection.notify("textDocument/didSave", {"textDocument": {"uri": self._uri}})

    def ask(self, feature: str, params: Message) -> Any:
        return self.connection.request(f"textDocument/{feature}", {"textDocument": {"uri": self._uri}, **params})

    def await_idle(self) -> None:
        """Silence is not enough, since a worker that finds nothing may never be heard from."""
        while True:
            before = cpu_seconds(self.connection.process)
            self.connection.settle(_QUIET_SECONDS)
            if cpu_seconds(self.connection.process) - before < _IDLE_CPU_SECONDS:
                return

    def expect_no_diagnostics(self) -> None:
        self.connection.diagnostics()
        self.await_idle()
        if found := self.connection.diagnostics():
            raise RuntimeError(f"{self._server.name} objects to the valid document: {found[0]}")


def at(line: int, character: int) -> Message:
    return {"line": line, "character": character}
