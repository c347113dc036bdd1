"""What LSP 3.17 and JSON-RPC 2.0 ask of a server whose client sends the wrong thing, or at the wrong time."""

import json

import pytest

from tests.server.client import PATIENCE, framed

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS = -32700, -32600, -32601, -32602
NOT_INITIALIZED = -32002
GRAPH = {"method": "spade/graph", "params": {"uri": ""}}


def message(**fields):
    return framed(json.dumps({"jsonrpc": "2.0", **fields}).encode())


def replies(client, data):
    """The id and error code of each reply to these bytes. A request after them shows that the server goes on."""
    client.received.clear()
    client.write(data)
    client.response(client.begin("spade/graph", uri=""))
    return [(each.get("id", each.get("method")), each.get("error", {}).get("code")) for each in client.received[:-1]]


@pytest.mark.new_processes
def test_from_before_initialize_to_after_shutdown(connect, uri):
    client = connect(capabilities=None)
    client.open(uri, "blocks: [")
    for method in ("spade/graph", "shutdown", "no/such"):
        assert replies(client, message(id="a", method=method)) == [("a", NOT_INITIALIZED)]
    assert replies(client, message(id="a", method="initialize", params={})) == [("a", INVALID_PARAMS)]
    assert replies(client, message(method="initialize", params={"capabilities": {}})) == []

    client.initialize(options={"data": False})
    assert client.diagnostics(uri) is None
    again = message(id="a", method="initialize", params={"capabilities": {}})
    assert replies(client, again) == [("a", INVALID_REQUEST)]
    assert client.codes(client.open(uri, "blocks: [")) == ["yaml-syntax"]

    assert client.request("shutdown") is None
    for method in ("spade/graph", "shutdown", "initialize", "no/such"):
        assert replies(client, message(id="a", method=method)) == [("a", INVALID_REQUEST)]
    assert replies(client, message(method="textDocument/didClose", params={"textDocument": {"uri": uri}})) == []
    client.write(message(method="exit"))
    assert client.process.wait(PATIENCE) == 0


@pytest.mark.new_processes
@pytest.mark.parametrize("capabilities", [None, {}], ids=["before initialize", "after initialize"])
def test_exit_without_shutdown_has_status_1(connect, capabilities):
    client = connect(capabilities=capabilities)
    client.notify("exit")
    assert client.process.wait(PATIENCE) == 1


def test_each_faulty_message_gets_its_error_and_the_server_goes_on(text_client):
    unparsed, invalid = [(None, PARSE_ERROR)], [(None, INVALID_REQUEST)]
    sound = json.dumps({"jsonrpc": "2.0", "id": "a", **GRAPH})
    cases = {
        "cut short": (framed(b'{"jsonrpc": "2.0", "id": 1'), unparsed),
        "empty": (framed(b""), unparsed),
        "NaN": (framed(b'{"id": NaN}'), unparsed),
        "too deep": (framed(b"[" * 200_000), unparsed),
        "Latin-1": (framed(sound.replace('"a"', '"é"').encode("latin-1")), unparsed),
        "UTF-16": (framed(sound.encode("utf-16")), unparsed),
        "no length": (b"Content-Type: text/plain\r\n\r\n" + sound.encode(), unparsed),
        "a length far too small": (b"Content-Length: 1\r\n\r\n{" + b"x" * 200_000, unparsed),
        "a header in lower case": (framed(sound.encode()).replace(b"Content-L", b"content-l"), [("a", None)]),
        "a batch": (framed(f"[{sound}]".encode()), invalid),
        "an empty batch": (framed(b"[]"), invalid),
        "a number": (framed(b"3"), invalid),
        "null": (framed(b"null"), invalid),
        "an empty object": (framed(b"{}"), invalid),
        "another version": (message(jsonrpc="1.0", id="a", **GRAPH), [("a", INVALID_REQUEST)]),
        "no method": (message(id="a"), [("a", INVALID_REQUEST)]),
        "a number as the method": (message(method=1), invalid),
        **{f"the id {each}": (message(id=each, **GRAPH), invalid) for each in (None, True, 1.5, [1], {})},
        "the id 0": (message(id=0, **GRAPH), [(0, None)]),
        "text as params": (message(id="a", method="shutdown", params="x"), [("a", INVALID_REQUEST)]),
        "no params": (message(id="a", method="textDocument/hover"), [("a", INVALID_PARAMS)]),
        "a list as params": (message(id="a", method="spade/graph", params=[1]), [("a", INVALID_PARAMS)]),
        **{
            f"the request {each}": (message(id="a", method=each), [("a", METHOD_NOT_FOUND)])
            for each in ("no/such", "$/such", "$/cancelRequest", "textDocument/formatting", "exit")
        },
        **{f"the notification {each}": (message(method=each), []) for each in ("no/such", "$/such", "shutdown")},
        "cancelling nothing": (message(method="$/cancelRequest", params={"id": "a"}), []),
        "a malformed notification": (message(method="textDocument/didOpen"), [("window/showMessage", None)]),
        "a stray response": (message(id="a", result=1), []),
        "an error without an id": (message(id=None, error={"code": PARSE_ERROR, "message": ""}), []),
        "an envelope as data": (
            message(id="a", method="spade/graph", params={"uri": "", "more": {"jsonrpc": "2.0", "id": []}}),
            [("a", None)],
        ),
    }
    text_client.sent("client/registerCapability")
    found = {name: replies(text_client, data) for name, (data, _) in cases.items()}
    assert found == {name: wanted for name, (_, wanted) in cases.items()}
    assert text_client.stderr() == ""


def test_a_response_may_leave_out_a_null_result(connect, monkeypatch):
    client = connect(capabilities=None)
    monkeypatch.setattr(client, "answer", lambda request: client.write(message(id=request["id"])))
    client.initialize()
    assert len(client.sent("client/registerCapability")) == 1
    assert client.sent("window/showMessage") == [each for each in client.received if "error" in each] == []
