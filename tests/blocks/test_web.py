import socket
from email.utils import formatdate

import pytest

from tests.blocks.versions import source_fingerprint, url_fingerprint

LONG_AGO = "Wed, 01 Jan 2020 00:00:00 GMT"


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
    [
        (404, "not found"),
        (403, "access denied (HTTP 403)"),
        (400, "the server answered 400 Bad Request"),
        (302, "the server answered 302 Found"),
        (503, "the server answered 503 Service Unavailable (5 tries)"),
    ],
)
def test_failures_are_told_apart_and_keep_secrets(run, serve, block, status, cause):
    uri = serve("/a.csv?token=secret", status=status)
    outcome = run(block, uri=uri.replace("//", "//me:secret@"))
    assert outcome.error == f"cannot read {uri.partition('?')[0]}: {cause}"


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


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("/2024.csv", "/2025.csv", False),
        ("/get?id=1", "/get?id=2", False),
        ("/get?token=1", "/get?token=2", False),
        ("/get?expires=2024", "/get?expires=2025", False),
        ("/get?st=ME&sig=1", "/get?st=NH&sig=2", False),
        ("/a?versionId=1&X-Amz-Signature=1", "/a?versionId=2&X-Amz-Signature=2", False),
        ("/a?X-Amz-Date=1&X-Amz-Signature=1", "/a?X-Amz-Date=2&X-Amz-Signature=2", True),
        ("/a?X-Goog-Date=1&X-Goog-Signature=1", "/a?X-Goog-Date=2&X-Goog-Signature=2", True),
        ("/a?Expires=1&Signature=1", "/a?Expires=2&Signature=2", True),
        ("/a?sv=1&se=1&sig=1", "/a?sv=1&se=2&sig=2", True),
    ],
)
def test_a_fingerprint_has_the_final_address_without_its_signature(serve, tmp_path, first, second, is_same):
    def fingerprints(target):
        location = serve(target, b"x", headers={"ETag": '"1"', "Last-Modified": LONG_AGO})
        uri = serve("/latest.csv", status=302, headers={"Location": location})
        blocks = [source_fingerprint(block, {"uri": uri}, tmp_path) for block in ("data.read", "table.read")]
        return [*blocks, url_fingerprint(uri)]

    before, after = fingerprints(first), fingerprints(second)
    assert None not in before + after
    assert [one == other for one, other in zip(before, after, strict=True)] == [is_same] * 3


def test_a_failure_after_a_redirect_keeps_its_secrets(run, serve):
    for location in (serve("/b?sig=secret", status=500), "mailto:me?sig=secret", "http://[secret"):
        error = run("data.read", uri=serve("/a", status=302, headers={"Location": location})).error
        assert ("the server" in error, "secret" in error) == (True, False)


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ('attachment; filename="plots 2024.csv"', "plots 2024.csv"),
        ("inline; FILENAME=plots 2024.csv", "plots 2024.csv"),
        ("filename=a.csv", "a.csv"),
        ("attachment; filename=\"n.csv\"; filename*=UTF-8''%C3%B1.csv", "ñ.csv"),
        ("attachment; filename*=iso-8859-1'es'%F1.csv", "ñ.csv"),
        ('attachment; filename="ñ.csv"', "ñ.csv"),
        ('attachment; filename="ñ.csv"'.encode().decode("latin-1"), "ñ.csv"),
        ('attachment; filename="../../a.csv"', "a.csv"),
        ("attachment; filename*=UTF-8''..%5C%2Fetc%2F.a%00%1B%0A.csv", "a___.csv"),
        ("attachment; filename*=UTF-8''..; filename=a.csv", "a.csv"),
        ("attachment; filename*=a; filename*0=b", "export"),
        ('attachment; filename=".."', "export"),
        ("attachment; filename=Thumbs.db", "export"),
        (f"attachment; filename={'a' * 256}", "export"),
        ("attachment", "export"),
    ],
)
def test_the_server_may_name_the_file(run, serve, header, name):
    uri = serve("/export?id=1", b"x", headers={"Content-Disposition": header})
    assert run("data.read", uri=uri).files("file") == {name: b"x"}


def test_a_table_is_read_under_the_name_that_the_server_gives(run, serve):
    uri = serve("/export", b"a\n1\n", headers={"Content-Disposition": "attachment; filename=plots.csv"})
    assert run("table.read", uri=uri).columns == {"a": [1]}
    serve("/export", b"%PDF-1", headers={"Content-Disposition": "attachment; filename=plots.pdf"})
    assert "plots.pdf" in run("table.read", uri=uri).error


def test_a_new_name_is_a_new_version(serve):
    headers = [{"ETag": '"1"', "Content-Disposition": f"attachment; filename={name}"} for name in "aab"]
    assert len({url_fingerprint(serve("/export", b"x", headers=each)) for each in headers} - {None}) == 2
