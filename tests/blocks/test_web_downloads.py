"""Compressed answers, answers that break off, and trying again."""

import gzip
import time
import zlib
from email.utils import formatdate

import pytest

from spade_blocks.storage.content_encoding import zstd
from tests.blocks.versions import source_fingerprint, url_fingerprint
from tests.blocks.web_server import Answer

CSV = b"n\n" + b"".join(b"%d\n" % number for number in range(50_000))
GZIP = gzip.compress(CSV)
ENCODED = {
    "gzip": ("gzip", GZIP),
    "gzip in two members": ("X-Gzip", gzip.compress(CSV[:9]) + gzip.compress(CSV[9:])),
    "deflate": ("deflate", zlib.compress(CSV)),
    "bare deflate": ("deflate", zlib.compress(CSV, wbits=-15)),
    "zstd": ("zstd", zstd.compress(CSV)),
    "both": ("gzip, zstd", zstd.compress(GZIP)),
}
UNTIL_CLOSED = {"Content-Length": None}
CHUNKED = {"Content-Length": None, "Transfer-Encoding": "chunked"}


def framed(body, framing, headers):
    if framing == "chunked":
        return Answer(b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body), headers=headers | CHUNKED)
    return Answer(body, headers=headers | (UNTIL_CLOSED if framing == "until closed" else {}))


@pytest.mark.parametrize("framing", ["length", "chunked", "until closed"])
@pytest.mark.parametrize("kind", ENCODED)
def test_a_compressed_answer_is_unpacked_only_if_it_is_whole(run, web, kind, framing):
    encoding, body = ENCODED[kind]

    def read(sent):
        return run("data.read", uri=web.serve_in_turn("/x.csv", framed(sent, framing, {"Content-Encoding": encoding})))

    assert read(body).files("file") == {"x.csv": CSV}
    for end in (1, len(body) // 2, -1):
        assert read(body[:end]).error.endswith("the download broke off before its end (5 tries)")


@pytest.mark.parametrize(
    ("name", "encoding", "sent", "kept"),
    [
        ("x.csv.gz", "gzip", GZIP, GZIP),
        ("x.TGZ", "gzip", GZIP, GZIP),
        ("x.csv.gz", None, GZIP, GZIP),
        ("x.csv.gz", "gzip", gzip.compress(GZIP), GZIP),
        ("x.csv.gz", "zstd", zstd.compress(GZIP), GZIP),
        ("x.csv.zst", "zstd", zstd.compress(CSV), zstd.compress(CSV)),
    ],
    ids=range(6),
)
def test_a_compressed_file_keeps_its_bytes(run, serve, name, encoding, sent, kept):
    headers = {"Content-Encoding": encoding} | UNTIL_CLOSED
    named = headers | {"Content-Disposition": f"attachment; filename={name}"}
    for uri in (serve(f"/{name}", sent, headers=headers), serve("/export", sent, headers=named)):
        assert run("data.read", uri=uri).files("file") == {name: kept}
    assert run("table.read", uri=uri).table.height == 50_000
    assert "broke off" in run("data.read", uri=serve(f"/{name}", sent[:-9], headers=headers)).error


def test_encodings_that_are_wrong(run, serve, pauses):
    def read(encoding, body=CSV):
        return run("data.read", uri=serve("/x.csv", body, headers={"Content-Encoding": encoding}))

    assert "not valid gzip" in read("gzip").error
    assert "not valid gzip" in read("gzip", GZIP[:-8] + bytes(8)).error
    assert "compressed its answer as br" in read("br").error
    assert read("utf-8").files("file") == {"x.csv": CSV}
    assert read("gzip", b"").files("file") == {"x.csv": b""}
    assert pauses == []


FAILURES = {
    "429": Answer(status=429),
    "500": Answer(status=500),
    "503": Answer(status=503),
    "no answer": Answer(status=None),
    "short of its length": Answer(CSV[:99], headers={"Content-Length": len(CSV)}),
    "no last chunk": Answer(b"2\r\nn\n\r\n", headers=CHUNKED),
    "reset": Answer(CSV[:99], headers=UNTIL_CLOSED, resets=True),
    "half a gzip": Answer(GZIP[:999], headers={"Content-Encoding": "gzip"} | UNTIL_CLOSED),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_a_passing_failure_is_tried_again(run, web, failure):
    answers = [FAILURES[failure]] * 3 + [Answer(CSV)]
    assert run("data.read", uri=web.serve_in_turn("/x.csv", *answers)).files("file") == {"x.csv": CSV}
    assert run("table.read", uri=web.serve_in_turn("/x.csv", *answers)).table.height == 50_000
    assert run("data.read", uri=web.serve_in_turn("/x.csv", FAILURES[failure])).error.endswith("(5 tries)")


@pytest.mark.parametrize("failure", ["429", "503", "no answer"])
def test_a_fingerprint_outlasts_a_passing_failure(web, failure):
    good = Answer(b"x", headers={"ETag": '"1"'})
    expected = url_fingerprint(web.serve_in_turn("/a", good))
    assert url_fingerprint(web.serve_in_turn("/a", FAILURES[failure], FAILURES[failure], good)) == expected is not None


@pytest.mark.parametrize("status", [403, 405, 501])
def test_a_server_that_refuses_head_is_asked_with_get_at_once(web, pauses, status):
    assert url_fingerprint(web.serve_in_turn("/a", Answer(status=status), Answer(b"x", headers={"ETag": '"1"'})))
    assert (web.requests, pauses) == ([("HEAD", "/a"), ("GET", "/a")], [])


def test_a_lasting_failure_is_waited_out_once(run, serve, pauses, tmp_path):
    uri = serve("/a", status=502)
    assert source_fingerprint("data.read", {"uri": uri}, tmp_path) is None
    assert pauses == [0.5, 1]
    assert run("data.read", uri=uri).error == f"cannot read {uri}: the server answered 502 Bad Gateway (5 tries)"
    assert pauses[2:] == [0.5, 1, 2, 4]


def test_a_missing_file_is_asked_for_once(run, web):
    assert run("data.read", uri=web.serve("/a", status=404)).findings[0].code == "missing-file"
    assert web.requests == [("GET", "/a")]


def test_retry_after_is_honoured_within_reason(run, web, pauses):
    def busy_for(value):
        pauses.clear()
        return web.serve_in_turn("/a", Answer(status=429, headers={"Retry-After": value}), Answer(b"x"))

    assert (run("data.stat", uri=busy_for("20")).status, pauses) == (0, [20])
    assert (run("data.read", uri=busy_for("soon")).status, pauses) == (0, [0.5])
    assert run("data.read", uri=busy_for(formatdate(time.time() + 50, usegmt=True))).status == 0
    assert 0.5 < pauses[0] <= 50
    assert (url_fingerprint(busy_for("20")), pauses) == (None, [])
    error = run("data.read", uri=busy_for("3600")).error
    assert (error.endswith("429 Too Many Requests and asks to wait 3,600 s (1 try)"), pauses) == (True, [])
