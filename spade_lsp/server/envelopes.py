"""The JSON-RPC envelope of a message, which pygls takes on trust."""

import json
from typing import Any, NoReturn

from pygls.exceptions import JsonRpcInvalidRequest, JsonRpcParseError

RequestId = int | str


def decode(body: bytes) -> object:
    try:
        return json.loads(body.decode("utf-8"), parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise JsonRpcParseError(f"The message is not JSON in UTF-8: {error}.") from None


def id_of(data: object) -> RequestId | None:
    """None if it has no valid one."""
    found = data.get("id") if isinstance(data, dict) else None
    return found if isinstance(found, RequestId) and not isinstance(found, bool) else None


def check_call(data: object) -> dict[str, Any]:
    """Returns it if it is a request or a notification."""
    if not isinstance(data, dict):
        raise JsonRpcInvalidRequest("A message must be one JSON object. LSP has no batches.")
    if data.get("jsonrpc") != "2.0":
        raise JsonRpcInvalidRequest('`jsonrpc` must be "2.0".')
    if not isinstance(data.get("method"), str):
        raise JsonRpcInvalidRequest("`method` must be a string.")
    if "id" in data and id_of(data) is None:
        raise JsonRpcInvalidRequest("`id` must be an integer or a string.")
    # JSON-RPC has no null here, but several editors send it with `shutdown`.
    if not isinstance(data.get("params"), dict | list | None):
        raise JsonRpcInvalidRequest("`params` must be an object or an array.")
    return data


def error_response(request_id: RequestId | None, code: int, message: str) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}).encode()


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")
