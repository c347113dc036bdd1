"""A small LSP client that keeps the raw messages, for tests that pytest-lsp's typed client cannot express."""

import json
import queue
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from itertools import count

from spade_lsp.server.deferred import PATIENCE_SECONDS as SERVER_PATIENCE
from tests.tools import SPADE_LSP

PATIENCE = 120
WAITING_FOR_DATA = {
    f"textDocument/{each}"
    for each in ("completion", "definition", "hover", "inlayHint", "prepareRename", "references", "rename")
}
EVERYTHING = {"start": {"line": 0, "character": 0}, "end": {"line": 10**6, "character": 0}}
EVERY_KIND = {"valueSet": list(range(1, 26))}
CAPABLE = {
    "textDocument": {
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}, "isPreferredSupport": True},
        "completion": {
            "completionItem": {
                "snippetSupport": True,
                "documentationFormat": ["markdown", "plaintext"],
                "insertTextModeSupport": {"valueSet": [1, 2]},
            },
            "completionItemKind": EVERY_KIND,
        },
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True, "symbolKind": EVERY_KIND},
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "publishDiagnostics": {"relatedInformation": True, "codeDescriptionSupport": True},
        "rename": {"prepareSupport": True},
    },
    "window": {"workDoneProgress": True, "showDocument": {"support": True}},
    "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}, "inlayHint": {"refreshSupport": True}},
}


class Client:
    def __init__(
        self, *roots, options=None, capabilities=CAPABLE, encoding=None, command=SPADE_LSP, flags=(), **process
    ):
        """With `capabilities=None`, the test sends `initialize` itself."""
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._stderr}
        self.process = subprocess.Popen([*command, "serve", *flags], **pipes, **process)
        self.received = []
        self.configuration = None
        self.applies_edits = True
        self._inbox = queue.Queue()
        self._ids = count(1)
        self._versions = count(1)
        threading.Thread(target=self._read, daemon=True).start()
        if capabilities is not None:
            self.initialize(*roots, options=options, capabilities=capabilities, encoding=encoding)

    def initialize(self, *roots, options=None, capabilities=CAPABLE, encoding=None):
        general = {"general": {"positionEncodings": [encoding]}} if encoding else {}
        self.capabilities = self.request(
            "initialize",
            processId=None,
            rootUri=None,
            capabilities=capabilities | general,
            initializationOptions=options,
            workspaceFolders=[{"uri": root.as_uri(), "name": root.name} for root in roots] or None,
        )["capabilities"]
        self.notify("initialized")

    def notify(self, method, **params):
        self._send({"method": method, "params": params})

    def begin(self, method, **params):
        self._send({"id": (number := next(self._ids)), "method": method, "params": params or None})
        return number

    def response(self, number):
        return self.wait(lambda message: message.get("id") == number and "method" not in message)

    def call(self, method, **params):
        """The server waits only so long for data, and then answers without. On a busy machine, we then ask again."""
        for _ in range(10):
            began = time.monotonic()
            response = self.response(self.begin(method, **params))
            if method not in WAITING_FOR_DATA or time.monotonic() - began < SERVER_PATIENCE:
                break
        return response

    def request(self, method, **params):
        response = self.call(method, **params)
        assert "error" not in response, response
        return response["result"]

    def refusal(self, method, **params):
        return self.call(method, **params)["error"]["message"]

    def wait(self, is_wanted):
        """The first such message, whether it has come already or is yet to."""
        found = next(filter(is_wanted, self.received), None)
        while found is None:
            message = self._inbox.get(timeout=PATIENCE)
            assert message is not None, f"the server ended: {self.stderr()}"
            self.received.append(message)
            if "method" in message and "id" in message:
                self.answer(message)
            found = message if is_wanted(message) else None
        return found

    def answer(self, request):
        answers = {
            "workspace/configuration": [self.configuration],
            "window/showDocument": {"success": True},
            "workspace/applyEdit": {"applied": self.applies_edits},
        }
        self._send({"id": request["id"], "result": answers.get(request["method"])})

    def sent(self, method):
        """The parameters of each such message so far. Two round trips let the server finish what it has put off."""
        for _ in range(2):
            self.request("spade/graph", uri="")
        return [message.get("params") for message in self.received if message.get("method") == method]

    def open(self, uri, text):
        item = {"uri": uri, "languageId": "yaml", "version": next(self._versions), "text": text}
        self.notify("textDocument/didOpen", textDocument=item)
        return uri

    def change(self, uri, text, start=None, end=None):
        change = {"text": text} | ({"range": {"start": at(*start), "end": at(*(end or start))}} if start else {})
        document = {"uri": uri, "version": next(self._versions)}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=[change])

    def ask(self, method, uri, position=None, **params):
        place = {"position": at(*position)} if position else {}
        return self.request(f"textDocument/{method}", textDocument={"uri": uri}, **place, **params)

    def diagnostics(self, uri):
        """The last that were published; None if there were none."""
        published = [each["diagnostics"] for each in self.sent("textDocument/publishDiagnostics") if each["uri"] == uri]
        return published[-1] if published else None

    def codes(self, uri):
        return [each["code"] for each in self.diagnostics(uri) if each["severity"] < 3]

    def actions(self, uri, extent=EVERYTHING, only=None):
        return self.ask("codeAction", uri, range=extent, context={"diagnostics": [], "only": only})

    def hints(self, uri):
        return [(each["position"]["line"], each["label"]) for each in self.ask("inlayHint", uri, range=EVERYTHING)]

    def command(self, name, *arguments, **params):
        return self.begin("workspace/executeCommand", command=name, arguments=list(arguments), **params)

    def stderr(self):
        self._stderr.seek(0)
        return self._stderr.read().decode(errors="replace")

    def close(self):
        if self.process.poll() is None:
            self.request("shutdown")
            self.notify("exit")
            assert self.process.wait(PATIENCE) == 0
        with suppress(OSError):
            self.process.stdin.close()
        complaints = self.stderr()
        self._stderr.close()
        assert "Traceback" not in complaints, complaints

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def _send(self, message):
        self.write(framed(json.dumps({"jsonrpc": "2.0", **message}).encode()))

    def _read(self):
        try:
            with self.process.stdout as stream:
                while header := stream.readline():
                    assert header.startswith(b"Content-Length: "), header
                    while stream.readline().strip():
                        pass
                    self._inbox.put(json.loads(stream.read(int(header.split()[1]))))
        finally:
            self._inbox.put(None)


def framed(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def at(line, character):
    return {"line": line, "character": character}
