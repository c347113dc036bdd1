import socket
import threading
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from spade_blocks.fingerprints import source_fingerprint

LONG_AGO = "Wed, 01 Jan 2020 00:00:00 GMT"


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        status, headers, body = self.server.pages.get(self.path, (404, {}, b""))
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages = {}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()

        def page(path, body=b"", status=200, headers=None):
            server.pages[path] = status, headers or {}, body
            return f"http://127.0.0.1:{server.server_port}{path}"

        yield page
        server.shutdown()


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/d/a%20b.csv?sig=x%2Fy%3D&n=[1]*", "a b.csv"),
        ("/", "data.bin"),
        ("/api/?q=1", "data.bin"),
        ("/..%2F..%2Fa", "a"),
    ],
)
def test_the_query_is_sent_as_written_and_the_name_decoded(run, serve, path, name):
    assert run("data.read", uri=serve(path, b"body").replace("http", "HTTP")).files("file") == {name: b"body"}


def test_redirects_are_followed(run, serve):
    uri = serve("/latest.csv", status=302, headers={"Location": serve("/v2.csv?sig=a%2Fb", b"two")})
    assert run("data.read", uri=uri).files("file") == {"latest.csv": b"two"}


def test_stat(run, serve):
    uri = serve("/d/a.csv", b"body", headers={"ETag": '"1"', "Last-Modified": LONG_AGO, "Content-Type": "text/csv"})
    assert run("data.stat", uri=uri).json("metadata") == {
        "key": "d/a.csv",
        "size": 4,
        "last_modified": "2020-01-01T00:00:00+00:00",
        "etag": '"1"',
        "content_type": "text/csv",
    }


@pytest.mark.parametrize("block", ["data.read", "data.stat"])
@pytest.mark.parametrize(
    ("status", "cause"),
    [(404, "not found"), (403, "access denied (HTTP 403)"), (503, "the server answered 503 Service Unavailable")],
)
def test_failures_are_told_apart_and_keep_secrets(run, serve, block, status, cause):
    uri = serve("/a.csv?token=secret", status=status)
    outcome = run(block, uri=uri.replace("//", "//me:secret@"))
    assert outcome.error == f"cannot read {uri.partition('?')[0]}: {cause}"


def test_a_download_that_breaks_off_fails(run, serve):
    assert "broke off" in run("data.read", uri=serve("/a", b"half", headers={"Content-Length": 8})).error


def test_a_server_that_is_down(run, serve):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        uri = f"http://127.0.0.1:{unused.getsockname()[1]}/a?token=secret"
        error = run("data.read", uri=uri).error
    assert ("Cannot connect" in error, "secret" in error) == (True, False)


@pytest.mark.parametrize("block", ["data.list", "data.read_collection", "data.write"])
def test_the_web_is_only_read(run, serve, block):
    assert "cannot be listed or written to" in run(block, {"file": "x"}, uri=serve("/a")).error


def test_fingerprints_need_a_validator_that_can_be_trusted(serve, tmp_path):
    def fingerprint(headers):
        return source_fingerprint("data.read", {"uri": serve("/a", b"x", headers=headers)}, tmp_path)

    validators = [{"ETag": '"1"'}, {"ETag": '"2"'}, {"Last-Modified": LONG_AGO}]
    assert len({fingerprint(headers) for headers in validators * 2} - {None}) == 3
    for headers in (
        {},
        {"ETag": 'W/"1"'},
        {"Last-Modified": "soon"},
        {"Last-Modified": formatdate(2**32, usegmt=True)},
    ):
        assert fingerprint(headers) is None
