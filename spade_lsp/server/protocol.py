"""Where we depart from pygls's own handling of messages."""

import logging
from functools import cache
from typing import Any, NoReturn

from attrs import field, make_class
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.protocol import JsonRPCRequestMessage, LanguageServerProtocol, lsp_method

from spade_lsp.server import messages, viewer_messages

_MALFORMED_REQUEST = "$/spade/malformedRequest"
_PARAMS = messages.PARAMS | viewer_messages.PARAMS

_log = logging.getLogger(__name__)


class SpadeProtocol(LanguageServerProtocol):
    # Text synchronisation goes straight to our handlers, so pygls keeps no copy of its own.
    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self.fm.features[types.TEXT_DOCUMENT_DID_OPEN](params)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE](params)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self.fm.features[types.TEXT_DOCUMENT_DID_CLOSE](params)

    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(self, params: types.ExecuteCommandParams) -> Any:  # type: ignore[override]
        """Passes the arguments raw, and runs the command in the request's own task so that cancelling reaches it."""
        if params.command not in self.fm.commands:
            raise JsonRpcInvalidParams(f"There is no command {params.command}.")
        return await self.fm.commands[params.command](params)

    @lsp_method(_MALFORMED_REQUEST)
    def refuse_malformed_request(self, method: object) -> NoReturn:
        raise JsonRpcInvalidParams(data=method)

    def get_message_type(self, method: str) -> type[Any] | None:
        return _request_type(method) if method in _PARAMS else super().get_message_type(method)

    def structure_message(self, data: dict[str, Any]) -> Any:
        """A malformed request is routed to a handler that refuses it, where pygls would leave the client waiting."""
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                return JsonRPCRequestMessage(data["id"], _MALFORMED_REQUEST, self.VERSION, data["method"])
            raise JsonRpcInvalidParams(f"malformed {data.get('method', 'response')}") from error

    def handle_message(self, message: Any) -> None:
        # Never the parameters, which hold users' text.
        _log.debug("received %s", getattr(message, "method", "a response"))
        super().handle_message(message)


@cache
def _request_type(method: str) -> type[Any]:
    """The envelope of one of our own requests, from which pygls learns the type of its parameters."""
    types_of_fields: dict[str, Any] = {"id": Any, "params": _PARAMS[method], "method": str, "jsonrpc": str}
    return make_class("Request", {name: field(type=kind) for name, kind in types_of_fields.items()}, frozen=True)
