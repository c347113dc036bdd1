"""Where we depart from pygls's own handling of messages."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.protocol import LanguageServerProtocol, lsp_method

_OURS = (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_CLOSE)


class Protocol(LanguageServerProtocol):
    def _get_handler(self, feature_name: str) -> Any:
        """Text synchronisation goes straight to our handlers, so pygls keeps no copy of its own."""
        return self.fm.features[feature_name] if feature_name in _OURS else super()._get_handler(feature_name)

    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(self, params: types.ExecuteCommandParams) -> Any:  # type: ignore[override]
        """Passes the arguments raw, and runs the command in the request's own task so that cancelling reaches it."""
        if params.command not in self.fm.commands:
            raise JsonRpcInvalidParams(f"There is no command {params.command}.")
        return await self.fm.commands[params.command](params)

    def structure_message(self, data: dict[str, Any]) -> Any:
        """A malformed request gets an answer, where pygls would leave the client waiting."""
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=JsonRpcInvalidParams().to_response_error())
            raise JsonRpcInvalidParams(f"malformed {data.get('method', 'response')}") from error
