"""Keeping the editor's text, and the stream, whatever arrives."""

import json
import random
import sys

import pytest

from spade_lsp.analysis.rules.data import RULE_OF_FINDING
from tests.mutations import random_edit, seed_texts
from tests.server.buffers import CODECS, covered, position
from tests.server.client import EVERYTHING, at
from tests.sources import COLLECTIONS, analyze, block, pipeline
from tests.tools import spade_lsp

# These come a moment later, so they may be there or not.
FROM_THE_WORKER = {rule.code for rule in RULE_OF_FINDING.values()}
WIDE = pipeline('- id: "@a"\n  name: data.stat\n  args: {uri: "/Größe🌲🌲", zooom: 14}\n')


@pytest.mark.parametrize("encoding", CODECS)
def test_ranges_and_edits_are_in_the_clients_units(connect, uri, encoding):
    client = connect(encoding=encoding, options={"data": False})
    assert client.capabilities["positionEncoding"] == encoding
    for breaker in ("", "\f", "\x85", "\u2028"):
        text = f"#{breaker}#\n{WIDE}"
        client.open(uri, text)
        client.change(uri, "X", position(text, text.index("om:"), encoding))
        client.change(uri, "", (0, 0), (1, 0))
        (found,) = client.diagnostics(uri)
        assert covered(WIDE.replace("zooom", "zooXom"), found["range"], encoding) == "zooXom"
        assert "`zooXom`" in found["message"]


def test_crlf_gives_the_same_ranges_and_items(text_client, uri):
    def answers(text):
        text_client.open(uri, text)
        return text_client.diagnostics(uri), [
            item["label"] for item in text_client.ask("completion", uri, (6, 0))["items"]
        ]

    assert answers(WIDE) == answers(WIDE.replace("\n", "\r\n")) == answers("\ufeff" + WIDE)


def test_the_last_empty_line_is_a_line_of_its_own(client, uri):
    client.open(uri, WIDE)
    items = client.ask("completion", uri, (6, 0))["items"]
    assert [(item["label"], item["textEdit"]["range"]["start"]) for item in items] == [
        ("description", at(6, 0)),
        ("params", at(6, 0)),
        ("id", at(6, 0)),
    ]


def test_after_closing_the_last_diagnostics_are_empty(client, uri):
    client.open(uri, "blocks: [")
    client.change(uri, "[", (0, 9))
    client.notify("textDocument/didClose", textDocument={"uri": uri})
    assert client.diagnostics(uri) == []


def test_a_burst_of_edits_is_not_checked_edit_by_edit(text_client, uri):
    text_client.open(uri, pipeline("".join(block(f"b{n}", "data.stat", args="{uri: /a}") for n in range(500))))
    for _ in range(500):
        text_client.change(uri, "x", (0, 6))
    published = text_client.sent("textDocument/publishDiagnostics")
    assert (published[-1]["version"], published[-1]["diagnostics"]) == (501, [])
    assert len(published) < 400


@pytest.mark.parametrize(
    "uri", ["untitled:Untitled-1", "git:/a/p.yaml?%7B%22ref%22%7D", "file:///no/such%3A/p%c3%a9.yaml"]
)
def test_answers_use_the_clients_own_uri(connect, uri):
    client = connect(options={"data": False})
    client.open(uri, WIDE)
    assert client.codes(uri) == ["unknown-arg"]
    assert client.ask("definition", uri, (3, 10))["uri"] == uri
    assert list(client.ask("rename", uri, (3, 10), newName="b")["changes"]) == [uri]


def test_a_stray_print_or_child_does_not_break_the_stream(connect, uri):
    noisy = (
        "import os, sys; from spade_lsp.analysis import analyzer; from spade_lsp.cli import main\n"
        "nest = analyzer.nest\n"
        "analyzer.nest = lambda blocks: (print('stray', flush=True), os.system('echo child; cat'), nest(blocks))[2]\n"
        "sys.exit(main())"
    )
    client = connect(command=[sys.executable, "-c", noisy], options={"data": False})
    client.open(uri, WIDE)
    assert client.codes(uri) == ["unknown-arg"]
    assert client.stderr().split()[:2] == ["stray", "child"]


def test_a_malformed_request_gets_an_error_and_the_server_goes_on(client, uri):
    assert client.refusal("textDocument/hover", textDocument=3) == "Invalid Params"
    assert client.ask("hover", uri, (0, 0)) is None


@pytest.mark.new_processes
def test_input_that_the_event_loop_cannot_watch_is_read_too(tmp_path):
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}})
    (tmp_path / "messages").write_bytes(f"Content-Length: {len(request)}\r\n\r\n{request}".encode())
    with (tmp_path / "messages").open() as messages:
        done = spade_lsp("serve", stdin=messages)
    assert (done.returncode, done.stderr, '"completionProvider"' in done.stdout) == (0, "", True)


@pytest.mark.new_processes
def test_the_server_ends_when_its_input_does(client):
    client.process.stdin.close()
    assert client.process.wait(60) == 0


@pytest.mark.parametrize("encoding", CODECS)
def test_random_edits_and_requests(connect, uri, encoding):
    chance = random.Random(encoding)
    client = connect(encoding=encoding, options={"blocks": list(map(str, COLLECTIONS))})
    for _ in range(12):
        client.open(uri, text := chance.choice(seed_texts()))
        for _ in range(8):
            start, end, new = random_edit(text, chance)
            if not any(text[each - 1 : each + 1] == "\r\n" for each in (start, end)):
                client.change(uri, new, position(text, start, encoding), position(text, end, encoding))
                text = text[:start] + new + text[end:]
            place = chance.randrange(25), chance.randrange(40)
            client.ask(
                chance.choice(["completion", "hover", "definition", "documentHighlight", "prepareRename"]), uri, place
            )
            client.ask(chance.choice(["documentSymbol", "foldingRange", "codeLens"]), uri)
        client.ask("inlayHint", uri, range=EVERYTHING)
        client.actions(uri)
        client.request("spade/graph", uri=uri)
        wanted = [(each.code, at(*position(text, each.span.start, encoding))) for each in analyze(text).diagnostics]
        found = [(each["code"], each["range"]["start"]) for each in client.diagnostics(uri)]
        assert [each for each in found if each in wanted or each[0] not in FROM_THE_WORKER] == wanted, repr(text)
