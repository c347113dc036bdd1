"""Where we depart from pygls's own handling of messages."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from enum import Enum, EnumType
from functools import cache
from itertools import count
from typing import Any, Literal

from attrs import field, make_class
from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcMethodNotFound,
    JsonRpcServerNotInitialized,
)
from pygls.protocol import LanguageServerProtocol, default_converter, lsp_method

from spade_lsp.server import envelopes, messages, viewer_messages
from spade_lsp.server.envelopes import RequestId
from spade_lsp.server.framing import framed

_OUR_ID_PREFIX = "spade-lsp/"
_PARAMS = messages.PARAMS | viewer_messages.PARAMS

_log = logging.getLogger(__name__)


class SpadeProtocol(LanguageServerProtocol):
    def __init__(self, server: Any, converter: Any) -> None:
        super().__init__(server, converter)
        self._stage: Literal["new", "serving", "shut down"] = "new"
        self._numbers = count(1)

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

    def get_message_type(self, method: str) -> type[Any] | None:
        return _request_type(method) if method in _PARAMS else super().get_message_type(method)

    def send_request(
        self,
        method: str,
        params: Any | None = None,
        callback: Callable[[Any], None] | None = None,
        msg_id: RequestId | None = None,
    ) -> Future[Any]:
        return super().send_request(method, params, callback, msg_id or f"{_OUR_ID_PREFIX}{next(self._numbers)}")

    def receive(self, body: bytes) -> None:
        """Answers whatever cannot be handled with an error, where pygls would leave the client waiting."""
        data = None
        try:
            data = envelopes.decode(body)
            if isinstance(data, dict) and _is_response(data):
                self._receive_response(data)
            elif "id" in (call := envelopes.check_call(data)):
                self._receive_request(call)
            else:
                self._receive_notification(call)
        except JsonRpcException as error:
            _log.debug("refused a message with the code %d", error.code)
            if self.writer:
                self.writer.write(framed(envelopes.error_response(envelopes.id_of(data), error.code, error.message)))

    def _receive_request(self, data: dict[str, Any]) -> None:
        method = data["method"]
        _log.debug("received %s", method)  # Never the parameters, which hold users' text.
        if self._stage == "shut down":
            raise JsonRpcInvalidRequest("The server has been shut down, and takes only `exit`.")
        if self._stage == "new" and method != types.INITIALIZE:
            raise JsonRpcServerNotInitialized("The first request must be `initialize`.")
        if self._stage == "serving" and method == types.INITIALIZE:
            raise JsonRpcInvalidRequest("The server has been initialized already.")
        if not (self._has_handler(method) and _is_request(method)):
            raise JsonRpcMethodNotFound.of(method)
        request = self._structure(data)
        self._stage = "shut down" if method == types.SHUTDOWN else "serving"
        self.handle_message(request)

    def _receive_notification(self, data: dict[str, Any]) -> None:
        method = data["method"]
        _log.debug("received %s", method)
        is_known = method == types.CANCEL_REQUEST or (self._has_handler(method) and not _is_request(method))
        if method == types.EXIT or (is_known and self._stage == "serving"):
            self._handle_without_answer(data, method)

    def _receive_response(self, data: dict[str, Any]) -> None:
        _log.debug("received a response")
        if _has_our_id(data) and self._stage == "serving":
            self._handle_without_answer(data | {"jsonrpc": self.VERSION}, "response")

    def _handle_without_answer(self, data: dict[str, Any], name: str) -> None:
        try:
            message = self._structure(data)
        except JsonRpcInvalidParams:
            self._server.report_server_error(JsonRpcInvalidParams(f"malformed {name}"), JsonRpcException)
        else:
            self.handle_message(message)

    def _structure(self, data: dict[str, Any]) -> Any:
        """pygls calls some faults in the parameters an internal error."""
        try:
            return self.structure_message(data)
        except JsonRpcException:
            raise JsonRpcInvalidParams from None

    def _has_handler(self, method: str) -> bool:
        return method in self.fm.features or method in self.fm.builtin_features


@cache
def shared_converter() -> Any:
    """Between JSON and the protocol's types. It keeps the code that it compiles for each."""
    converter = default_converter()  # type: ignore[no-untyped-call]
    for kind in vars(types).values():
        if isinstance(kind, EnumType):
            converter.register_structure_hook(kind, _member_or_value)
    return converter


def _member_or_value(value: object, kind: type[Enum]) -> object:
    """LSP asks not to fail on a value that a later version has added."""
    return next((member for member in kind if member.value == value), value)


def _is_request(method: str) -> bool:
    return method in _PARAMS or types.METHOD_TO_TYPES.get(method, (None, None))[1] is not None


def _is_response(data: dict[str, Any]) -> bool:
    """Some clients leave out a `result` that is null, and then only the id tells it from a request without a method."""
    return "method" not in data and ("result" in data or "error" in data or _has_our_id(data))


def _has_our_id(data: dict[str, Any]) -> bool:
    return str(envelopes.id_of(data)).startswith(_OUR_ID_PREFIX)


@cache
def _request_type(method: str) -> type[Any]:
    """The envelope of one of our own requests, from which pygls learns the type of its parameters."""
    types_of_fields: dict[str, Any] = {"id": Any, "params": _PARAMS[method], "method": str, "jsonrpc": str}
    return make_class("Request", {name: field(type=kind) for name, kind in types_of_fields.items()}, frozen=True)
