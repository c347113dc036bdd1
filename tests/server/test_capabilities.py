"""The server sends only what the client has declared."""

import yaml

from tests.server.buffers import covered, edited
from tests.server.client import at
from tests.server.test_editing import TEXT, UUID, line
from tests.server.test_running import run
from tests.sources import COLLECTIONS, block, pipeline

NO_DATA = {"data": False, "blocks": list(map(str, COLLECTIONS))}
REQUEST_FAILED, CONTENT_MODIFIED, INVALID_PARAMS = -32803, -32801, -32602
FAULTY = pipeline(
    block("a", "base.join", args="{on: 010, how: left}") + block("a", "t.reduce") + "- name: data.read\n  args:\n"
)


def answers(client, uri):
    """The parts of its answers that depend on a capability."""
    client.open(uri, FAULTY)
    duplicate = next(each for each in client.diagnostics(uri) if each["code"] == "duplicate-id")
    value = client.ask("completion", uri, (3, FAULTY.splitlines()[3].index("left")))["items"][0]
    template = client.ask("completion", uri, (6, 9))["items"][0]
    hover = client.ask("hover", uri, (3, 25))["contents"]
    return {
        "providers": [client.capabilities[f"{each}Provider"] for each in ("codeAction", "rename")],
        "diagnostic": set(duplicate) & {"codeDescription", "relatedInformation"},
        "hover": (hover["kind"], hover["value"].partition(" ")[0]),
        "documentation": value["documentation"],
        "completion": (value["kind"], template.get("insertTextFormat"), template.get("insertTextMode")),
        "symbol": client.ask("documentSymbol", uri)[1]["kind"],
        "actions": [(each["title"], each.get("isPreferred")) for each in client.actions(uri, line(3))][:1],
        "requests": {each["method"] for each in client.received if {"id", "method"} <= set(each)},
    }


def test_a_client_that_declares_everything(connect, uri):
    client = connect(options=NO_DATA)
    found = answers(client, uri)
    assert found.pop("documentation")["value"].startswith("`how`: ")
    assert "client/registerCapability" in found.pop("requests")
    assert found == {
        "providers": [
            {"codeActionKinds": ["quickfix", "refactor.rewrite", "source.fixAll"]},
            {"prepareProvider": True},
        ],
        "diagnostic": {"codeDescription", "relatedInformation"},
        "hover": ("markdown", "**`base.join`**"),
        "completion": (20, 2, 2),
        "symbol": 23,
        "actions": [("Put it in quotes", True)],
    }
    assert covered(FAULTY, client.ask("prepareRename", uri, (3, 11))["range"]) == "@a"


def test_a_client_that_declares_nothing(connect, tmp_path, uri):
    client = connect(tmp_path, capabilities={}, options=NO_DATA)
    found = answers(client, uri)
    assert found.pop("documentation").startswith("how: ")
    assert found == {
        "providers": [True, True],
        "diagnostic": set(),
        "hover": ("plaintext", "base.join"),
        "completion": (12, None, None),
        "symbol": 5,
        "actions": [],
        "requests": set(),
    }
    assert [each["kind"] for each in client.request("workspace/symbol", query="t.reduce")] == [5]
    refusal = client.refusal("textDocument/rename", textDocument={"uri": uri}, position=at(0, 1), newName="b")
    assert refusal.startswith("Only the id of a block")
    client.change(uri, pipeline(block("a", "data.read", args="{uri: missing.csv, format: CSV}")))
    assert run(client, uri)["status"] == "failed"
    (failure,) = [each for each in client.diagnostics(uri) if each["code"] == "run-failed"]
    assert ("relatedInformation" in failure, "stderr.log" in failure["message"]) == (False, True)


def test_a_client_that_prefers_plain_text_gets_tables_and_values_unchanged(connect, tmp_path, uri):
    (tmp_path / "t.csv").write_text("a_b,n\n*x* | <y>,1\n")
    capabilities = {
        "textDocument": {
            # A later version of LSP may add values to these lists.
            "hover": {"contentFormat": ["asciidoc", "plaintext", "markdown"]},
            "documentSymbol": {"symbolKind": {"valueSet": [99]}},
        },
        "experimental": {"spade": {"resultLinks": True}},
    }
    client = connect(tmp_path, capabilities=capabilities)
    client.open(uri, text := TEXT.replace("/a", "t.csv").replace("expression: x", "expression: a_b = 'x'"))
    table = client.ask("hover", uri, (3, 11))["contents"]["value"]
    column = client.ask("hover", uri, (7, text.splitlines()[7].index("a_b")))["contents"]["value"]
    for shown in (table, column):
        assert [each in shown for each in ("a_b", "*x* | <y>", "`", "\\", "**", "command:")] == [True] * 2 + [False] * 4


def test_a_client_without_literals_edits_through_commands(connect, tmp_path, uri):
    def execute(command):
        return client.response(client.command(command["command"], *command["arguments"])).get("error", {}).get("code")

    def last_edit(text):
        return edited(text, client.sent("workspace/applyEdit")[-1]["edit"]["changes"][uri])

    client = connect(tmp_path, capabilities={"workspace": {"applyEdit": True}}, options=NO_DATA)
    client.open(uri, text := TEXT.replace("/a", "010"))
    fix = client.actions(uri, line(3), only=["quickfix"])[0]
    assert set(fix) == {"title", "command", "arguments"}
    assert fix["command"] in client.capabilities["executeCommandProvider"]["commands"]
    assert (execute(fix), last_edit(text)) == (None, TEXT.replace("/a", '"010"'))

    client.change(uri, text := TEXT.replace('"@a"', UUID))
    assert execute(fix) == CONTENT_MODIFIED
    assert execute(fix | {"arguments": [uri]}) == INVALID_PARAMS

    (refactoring,) = client.actions(uri, line(3), only=["refactor"])
    client.applies_edits, lockfile = False, tmp_path / "p.spade.lock.yaml"
    assert (execute(refactoring), lockfile.exists()) == (REQUEST_FAILED, False)
    client.applies_edits = True
    assert (execute(refactoring), last_edit(text)) == (None, TEXT.replace("@a", "@read"))
    assert yaml.safe_load(lockfile.read_text())["bindings"] == {"@read": UUID}
