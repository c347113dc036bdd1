"""The quick fix that creates the files of an unknown block type."""

from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from spade_lsp.analysis.diagnostics import CheckedAnalysis, Diagnostic
from spade_lsp.analysis.rules.block_types import UNKNOWN_BLOCK
from spade_lsp.ide.starter_block import conversion_for
from spade_lsp.server.core import Server
from spade_lsp.server.documents import OpenDocument, path_of

_SHOW_SCRIPT = "spade.showScript"
_START = types.Range(types.Position(0, 0), types.Position(0, 0))

_Change = types.TextDocumentEdit | types.CreateFile


def register(server: Server) -> None:
    server.command(_SHOW_SCRIPT)(show_script)


async def show_script(ls: Server, params: types.ExecuteCommandParams) -> None:
    match params.arguments:
        case [str(uri)] if path_of(uri):
            if ls.client_features.show_document:
                ls.window_show_document(types.ShowDocumentParams(uri, take_focus=True))
        case _:
            raise JsonRpcInvalidParams(f"{_SHOW_SCRIPT} takes the URI of a file.")


def creations(
    server: Server, document: OpenDocument, analysis: CheckedAnalysis, diagnostic: Diagnostic
) -> Iterator[tuple[str, types.WorkspaceEdit, types.Command]]:
    """The title of each, its edit, and the command that then opens the script."""
    features, offset = server.client_features, diagnostic.span.start
    if not (diagnostic.code == UNKNOWN_BLOCK.code and document.path and features.creates_files):
        return
    from spade_lsp.workspace.new_blocks import new_blocks  # It imports the runner, which checking does not need.

    name = next((block.type_name for block in analysis.blocks_between(offset, offset)), "")
    found = new_blocks(name, document.path.parent, analysis.catalog)
    edits = document.text_edits(conversion_for(name, offset, analysis)) if found else []
    wiring = [_edit_of(document.uri, document.version, edits)] if edits else []
    for each in found:
        changes = [change for path, text in each.files.items() for change in _created(server, path, text)]
        command = types.Command("Open the script", _SHOW_SCRIPT, arguments=[server.uri_of(each.script)])
        edit = types.WorkspaceEdit(document_changes=[*changes, *wiring])
        yield f"Create block {name} in {each.language}", edit, command


def _created(server: Server, path: Path, text: str) -> list[_Change]:
    uri = server.uri_of(path)
    return [types.CreateFile(uri), _edit_of(uri, None, [types.TextEdit(_START, text)])]


def _edit_of(uri: str, version: int | None, edits: list[types.TextEdit]) -> types.TextDocumentEdit:
    return types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri, version), edits)
