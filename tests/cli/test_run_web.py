"""A run that reads from a web server."""

import json

from tests.blocks.web_server import Answer, web_server
from tests.tools import spade_lsp

HEADERS = {"Last-Modified": "Wed, 01 Jan 2020 00:00:00 GMT", "Content-Disposition": "attachment; filename=plots.csv"}


def test_a_redirect_to_another_file_is_followed_and_a_new_signature_is_cached(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with web_server() as web:

        def run(target, body):
            location = web.serve(target, body, headers=HEADERS)
            uri = web.serve_in_turn("/latest", Answer(status=302, headers={"Location": location}))
            block = {"id": "@a", "name": "data.read", "inputs": [], "args": {"uri": uri, "format": ""}}
            (tmp_path / "p.yaml").write_text(json.dumps({"name": "p", "version": "1", "blocks": [block]}))
            process = spade_lsp("run", "p.yaml", cwd=tmp_path)
            assert process.returncode == 0, process.stderr
            return process.stdout.split()[0], (tmp_path / "results/p/a/file/plots.csv").read_bytes()

        assert run("/2024?Signature=1", b"n\n1\n") == ("done", b"n\n1\n")
        assert run("/2024?Signature=2", b"n\n1\n") == ("cached", b"n\n1\n")
        assert run("/2025?Signature=3", b"n\n2\n") == ("done", b"n\n2\n")
