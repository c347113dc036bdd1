"""Code actions as commands, for a client that takes no code action literals."""

from collections.abc import Iterable

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified, JsonRpcException, JsonRpcInvalidParams

from spade_lsp.server.core import Server
from spade_lsp.server.documents import OpenDocument
from spade_lsp.syntax.source import Edit

_APPLY_EDIT = "spade.applyEdit"


def register(server: Server) -> None:
    server.command(_APPLY_EDIT)(apply_edit)


def edit_command(
    document: OpenDocument, title: str, edits: Iterable[Edit], then: types.Command | None
) -> types.Command:
    """`then` is one of our commands, which runs once the client has made the edits."""
    following = [then.command, then.arguments] if then else []
    arguments = [document.uri, document.version, title, [list(edit) for edit in edits], *following]
    return types.Command(title, _APPLY_EDIT, arguments=arguments)


async def apply_edit(ls: Server, params: types.ExecuteCommandParams) -> None:
    match params.arguments:
        case [str(uri), int(version), str(title), list(listed), *following]:
            edits, then = list(map(_read_edit, listed)), _read_command(ls, following)
        case _:
            raise _misuse()
    if not ls.client_features.apply_edit:
        raise JsonRpcException("The editor has no `workspace/applyEdit`.", types.LSPErrorCodes.RequestFailed)
    document = ls.spade_document(uri)
    if document is None or document.version != version:
        raise JsonRpcContentModified("The text has changed since this action was offered.")
    result = await ls.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(document.workspace_edit(edits), title))
    if not (result and result.applied):
        reason = f": {result.failure_reason}" if result and result.failure_reason else "."
        raise JsonRpcException(f"The editor did not make the edit{reason}", types.LSPErrorCodes.RequestFailed)
    if then:
        await ls.protocol.fm.commands[then.command](then)


def _read_edit(given: object) -> Edit:
    match given:
        case [int(start), int(end), str(text)] if 0 <= start <= end:
            return Edit(start, end, text)
    raise _misuse()


def _read_command(server: Server, given: list[object]) -> types.ExecuteCommandParams | None:
    match given:
        case []:
            return None
        case [str(name), list(arguments)] if name in server.protocol.fm.commands:
            return types.ExecuteCommandParams(name, arguments)
    raise _misuse()


def _misuse() -> JsonRpcInvalidParams:
    return JsonRpcInvalidParams(f"{_APPLY_EDIT} takes the arguments that came with a code action.")
