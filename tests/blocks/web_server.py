"""A web server on loopback that gives the answers which a test lists, however broken."""

import socket
import struct
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Answer(NamedTuple):
    body: bytes = b""
    status: int | None = 200
    """With None, the server hangs up without a word."""
    headers: dict | None = None
    """A Content-Length of None leaves that header out."""
    resets: bool = False


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.command, self.path))
        answers = self.server.answers.get(self.path, [Answer(status=404)])
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        if answer.status is None:
            return
        self.send_response(answer.status)
        for name, value in {"Content-Length": len(answer.body), **(answer.headers or {})}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(answer.body if self.command == "GET" else b"")
        if answer.resets:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


class WebServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers, self.requests = {}, []

    def serve(self, path, body=b"", status=200, headers=None):
        return self.serve_in_turn(path, Answer(body, status, headers))

    def serve_in_turn(self, path, *answers):
        """The last answer is repeated. Returns the URL."""
        self.answers[path] = list(answers)
        return f"http://127.0.0.1:{self.server_port}{path}"


@contextmanager
def web_server():
    with WebServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
