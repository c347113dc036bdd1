"""JSON-RPC with a server's process. It blocks and has no threads, so it adds almost nothing to what it times."""

import json
import os
import select
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import psutil

Message = dict[str, Any]
_PATIENCE_SECONDS = 300


class Connection:
    def __init__(
        self, command: Sequence[str | Path], folder: Path, settings: Message, variables: Mapping[str, str]
    ) -> None:
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=folder, env={**os.environ, **variables}
        )
        self._settings = settings
        self._received = bytearray()
        self._ids = count(1)
        self.process = psutil.Process(self._child.pid)
        self._version = 0
        self._published: list[Message] | None = None

    def close(self) -> None:
        # A worker that outlived its server would take CPU time from the next one.
        for process in (self.process, *self.process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._child.communicate()

    def expect(self, version: int) -> None:
        """Forgets the diagnostics so far, and ignores those still to come for earlier versions."""
        self._version, self._published = version, None

    def notify(self, method: str, params: Message) -> None:
        self._send({"method": method, "params": params})

    def request(self, method: str, params: Message) -> Any:
        self._send({"id": (sent := next(self._ids)), "method": method, "params": params})
        while "method" in (message := self._receive()) or message["id"] != sent:
            pass
        if "error" in message:
            raise RuntimeError(f"{method} failed: {message['error']}")
        return message["result"]

    def diagnostics(self, are_awaited: Callable[[list[Message]], object] = lambda _: True) -> list[Message]:
        while self._published is None or not are_awaited(self._published):
            self._receive()
        return self._published

    def settle(self, seconds: float) -> None:
        """Reads until the server has been silent for that long."""
        while self._received or self._read(seconds):
            self._receive()

    def _send(self, message: Message) -> None:
        assert self._child.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._child.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._child.stdin.flush()

    def _receive(self) -> Message:
        while (message := self._take()) is None:
            if not self._read(_PATIENCE_SECONDS):
                raise TimeoutError(f"{self._child.args!r} is silent")
        if message.get("method") == "textDocument/publishDiagnostics":
            # We may publish twice for a version. A server that names none publishes once.
            if message["params"].get("version") in (None, self._version):
                self._published = message["params"]["diagnostics"]
        elif message.get("method") == "workspace/configuration":
            sections = [self._settings.get(item.get("section"), {}) for item in message["params"]["items"]]
            self._send({"id": message["id"], "result": sections})
        elif "method" in message and "id" in message:
            self._send({"id": message["id"], "result": None})
        return message

    def _take(self) -> Message | None:
        start = self._received.find(b"\r\n\r\n") + 4
        if start < 4:
            return None
        end = start + int(self._received[:start].split(b"Content-Length:")[1].split()[0])
        if len(self._received) < end:
            return None
        message: Message = json.loads(self._received[start:end])
        del self._received[:end]
        return message

    def _read(self, seconds: float) -> bool:
        assert self._child.stdout
        if not select.select([self._child.stdout], [], [], seconds)[0]:
            return False
        if not (data := os.read(self._child.stdout.fileno(), 2**16)):
            raise EOFError(f"{self._child.args!r} has ended")
        self._received += data
        return True
