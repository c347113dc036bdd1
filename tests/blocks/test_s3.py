import os
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import boto3
import pytest
from moto.server import ThreadedMotoServer

from tests.blocks.versions import source_fingerprint, url_fingerprint


@pytest.fixture(scope="module")
def client():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    with pytest.MonkeyPatch.context() as patch:
        for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "AWS_NO_SIGN_REQUEST"):
            patch.delenv(name, raising=False)
        for name, value in {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_REGION": "us-east-1",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_EC2_METADATA_DISABLED": "true",
            "no_proxy": "127.0.0.1",
        }.items():
            patch.setenv(name, value)
        yield boto3.client("s3", endpoint_url=endpoint, region_name="us-east-1")
    server.stop()


@pytest.fixture
def bucket(client):
    client.create_bucket(Bucket=(name := uuid.uuid4().hex))
    for key in ("in/", "in/a b.csv", "in/[b]?::#.csv", "in/c.txt", "in/sub/d.csv", "top.csv"):
        client.put_object(Bucket=name, Key=key, Body=key.encode() * (key != "in/"), ContentType="text/csv")
    return name


def test_read_and_stat(run, client, bucket):
    assert run("data.read", uri=f"S3://{bucket}/in/a%20b.csv").files("file") == {"a b.csv": b"in/a b.csv"}
    assert run("data.read", uri=f"s3://{bucket}/in/[b]?::#.csv").files("file") == {"[b]?::#.csv": b"in/[b]?::#.csv"}
    head = client.head_object(Bucket=bucket, Key="top.csv")
    assert run("data.stat", uri=f"s3://{bucket}/top.csv").json("metadata") == {
        "key": "top.csv",
        "size": 7,
        "last_modified": head["LastModified"].isoformat(),
        "etag": head["ETag"],
        "content_type": "text/csv",
    }
    assert run("data.read", uri=f"s3://{bucket}/nope").error == f"cannot read s3://{bucket}/nope: not found"
    assert "is a folder" in run("data.read", uri=f"s3://{bucket}/in").error


@pytest.mark.parametrize("yes", ["YES", "true", "1"])
def test_a_public_bucket_needs_no_credentials(run, client, bucket, monkeypatch, yes):
    client.put_object(Bucket=bucket, Key="open/a.csv", Body=b"n\n1\n", ACL="public-read")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
    uri = f"s3://{bucket}/open/a.csv"
    monkeypatch.setenv("AWS_NO_SIGN_REQUEST", "NO")
    assert run("data.read", uri=uri).error.endswith("or AWS_NO_SIGN_REQUEST=YES for a public bucket")
    monkeypatch.setenv("AWS_NO_SIGN_REQUEST", yes)
    assert run("table.read", uri=uri).columns == {"n": [1]}
    assert run("data.read_collection", uri=f"s3://{bucket}/open/").files("files") == {"a.csv": b"n\n1\n"}
    assert url_fingerprint(uri)
    assert "AWS_NO_SIGN_REQUEST is set" in run("data.read", uri=f"s3://{bucket}/top.csv").error


def test_access_denied(run, bucket, monkeypatch):
    monkeypatch.setattr("moto.settings.INITIAL_NO_AUTH_ACTION_COUNT", 0)
    assert run("data.read", uri=f"s3://{bucket}/top.csv").error.endswith("access denied")
    assert run("data.read_collection", uri=f"s3://{bucket}/in/").error.endswith("access denied")


@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("/in", ["[b]?::#.csv", "a b.csv", "c.txt"]),
        ("/in/*.csv", ["[b]?::#.csv", "a b.csv"]),
        ("/in/c", ["c.txt"]),
        ("/to", ["top.csv"]),
        ("", ["top.csv"]),
        ("/top.csv/", []),
        ("/nope/", []),
    ],
)
def test_read_collection(run, bucket, path, names):
    assert sorted(run("data.read_collection", uri=f"s3://{bucket}{path}").files("files")) == names


def test_list(run, bucket):
    listing = run("data.list", uri=f"s3://{bucket}/", recursive=True).json("listing")
    assert [entry["key"] for entry in listing] == [
        "in/[b]?::#.csv",
        "in/a b.csv",
        "in/c.txt",
        "in/sub/d.csv",
        "top.csv",
    ]
    assert all(entry["etag"] and entry["last_modified"].endswith("+00:00") for entry in listing)


def test_a_warm_process_sees_changes(run, client, bucket, tmp_path):
    args = {"uri": f"s3://{bucket}/in/c*"}

    def fingerprints():
        read = source_fingerprint("data.read", {"uri": f"s3://{bucket}/in/c.txt"}, tmp_path)
        return {read, source_fingerprint("data.read_collection", args, tmp_path)}

    before = fingerprints()
    assert fingerprints() == before
    assert run("data.read_collection", **args).files("files") == {"c.txt": b"in/c.txt"}
    for key in ("in/c.txt", "in/c2.txt"):
        client.put_object(Bucket=bucket, Key=key, Body=b"12345678")
    assert run("data.read_collection", **args).files("files") == {"c.txt": b"12345678", "c2.txt": b"12345678"}
    assert fingerprints().isdisjoint(before | {None})


def test_write(run, client, bucket):
    uri = f"s3://{bucket}/out/a.csv"
    for _ in range(2):
        assert run("data.write", {"file": "one"}, uri=uri).json("receipt")["uri"] == uri
    assert "exists with other content" in run("data.write", {"file": "two"}, uri=uri).error
    assert client.get_object(Bucket=bucket, Key="out/a.csv")["Body"].read() == b"one"
    assert run("data.write", {"file": "two"}, uri=uri, overwrite=True).status == 0
    assert client.get_object(Bucket=bucket, Key="out/a.csv")["Body"].read() == b"two"
    assert run("data.write", {"file": "x"}, uri="s3://no-bucket/a").error == "cannot write s3://no-bucket/a: not found"


def test_write_collection(run, client, bucket):
    files = {"files": {"a b": "1", "c.txt": "2"}}
    assert "in/c.txt exists" in run("data.write_collection", files, uri=f"s3://{bucket}/in").error
    assert run("data.stat", uri=f"s3://{bucket}/in/a b").status == 1
    receipts = run("data.write_collection", files, uri=f"s3://{bucket}/out/").json("receipts")
    assert [run("data.read", uri=receipt["uri"]).files("file") for receipt in receipts] == [
        {"a b": b"1"},
        {"c.txt": b"2"},
    ]


def test_storage_with_real_folders(run):
    assert run("data.write", {"file": "x"}, uri="memory://a/b/c").json("receipt")["bytes"] == 1
    assert run("data.list", uri="memory://a/", recursive=True).json("listing") == []


class WebPage(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.mark.usefixtures("client")
def test_an_endpoint_that_is_not_s3_is_no_bug_of_ours(run, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), WebPage) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        try:
            assert run("data.stat", uri="s3://b/a.csv").error.startswith("cannot read s3://b/a.csv")
        finally:
            server.shutdown()
