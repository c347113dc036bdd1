"""That each editing feature arrives in the form that the protocol wants. tests/ide covers what they say."""

from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import yaml

from tests.server.buffers import covered, edited
from tests.server.client import at
from tests.sources import block, pipeline

READ = block("a", "data.read", args="{uri: /a, format: CSV}")
TEXT = pipeline(READ + '- id: "@b"\n  name: base.filter_rows\n  inputs: ["@a"]\n  args: {expression: x}\n')
UUID = "0198c5a0-1111-7222-8333-000000000001"


def line(number):
    return {"start": at(number, 0), "end": at(number, 0)}


def test_a_diagnostic_links_to_its_entry(client, uri):
    client.open(uri, TEXT.replace("expression", "expresion"))
    link = urlsplit(client.diagnostics(uri)[0]["codeDescription"]["href"])
    assert f"\n## {link.fragment}\n" in Path(url2pathname(link.path)).read_text()


def test_fix_all_is_minimal_edits(client, uri):
    text = TEXT.replace('"', "").replace("1.0", '"1.0"').replace(", format: CSV", "").replace("\n", "\r\n")
    client.open(uri, text)
    (action,) = client.actions(uri, only=["source.fixAll"])
    edits = action["edit"]["changes"][uri]
    assert edited(text, edits) == TEXT.replace("CSV", '""').replace("\n", "\r\n")
    assert all("name" not in covered(text, edit["range"]) or "uri" in edit["newText"] for edit in edits)


def test_quick_fixes_come_before_silencing(text_client, uri):
    text_client.open(uri, TEXT.replace("uri: /a", "uri: 010"))
    actions = text_client.actions(uri, line(3), only=["quickfix"])
    assert [(each["title"], each.get("isPreferred")) for each in actions] == [
        ("Put it in quotes", True),
        ("Silence misread-value on this line", None),
        ("Silence not-portable on this line", None),
    ]


def test_making_a_reference_explicit(client, uri):
    client.open(uri, TEXT)
    (action,) = client.actions(uri, line(6), only=["refactor"])
    assert edited(TEXT, action["edit"]["changes"][uri]) == TEXT.replace(
        '["@a"]', '[{block: "@a", output: file, as: table}]'
    )


def test_uuids_move_to_the_lockfile(client, uri, tmp_path):
    client.open(uri, export := TEXT.replace('"@a"', UUID))
    (action,) = client.actions(uri, line(3), only=["refactor"])
    assert edited(export, action["edit"]["changes"][uri]) == TEXT.replace("@a", "@read")
    assert "error" not in client.response(client.command(action["command"]["command"], *action["command"]["arguments"]))
    assert yaml.safe_load((tmp_path / "p.spade.lock.yaml").read_text())["bindings"] == {"@read": UUID}


def test_a_rename_moves_the_entry_of_the_lockfile_also_when_that_is_unsaved(client, uri, tmp_path):
    lockfile = tmp_path / "p.spade.lock.yaml"
    lockfile.write_text(bound := f'bindings:\n  "@a": {UUID}\n')
    client.open(uri, TEXT)
    changes = client.ask("rename", uri, (6, 15), newName="first")["changes"]
    client.change(uri, edited(TEXT, changes[uri]))
    client.open(lockfile.as_uri(), bound := edited(bound, changes[lockfile.as_uri()]))
    changes = client.ask("rename", uri, (6, 15), newName="@second")["changes"]
    assert yaml.safe_load(edited(bound, changes[lockfile.as_uri()])) == {"bindings": {"@second": UUID}}
    assert list(client.ask("rename", uri, (4, 10), newName="@unbound")["changes"]) == [uri]


def test_navigation(client, uri):
    client.open(uri, TEXT)
    reference = (6, 15)
    assert covered(TEXT, client.ask("prepareRename", uri, reference)["range"]) == "@a"
    assert len(client.ask("references", uri, reference, context={"includeDeclaration": False})) == 1
    assert [each["kind"] for each in client.ask("documentHighlight", uri, reference)] == [3, 2]
    assert [each["name"] for each in client.ask("documentSymbol", uri)] == ["@a", "@b"]
    assert client.ask("foldingRange", uri) == [{"startLine": 2, "endLine": 7}, {"startLine": 4, "endLine": 7}]
    assert client.ask("definition", uri, (5, 14))["uri"].endswith("/base/blocks/filter_rows.yaml")
    assert client.hints(uri) == [(6, "→ table")]
    clash = client.refusal("textDocument/rename", textDocument={"uri": uri}, position=at(*reference), newName="@b")
    assert clash == "The block on line 5 already has the id `@b`."


def test_snippets_go_only_to_clients_that_take_them(connect, uri):
    def inserted(client):
        client.open(uri, "")
        return client.ask("completion", uri, (0, 0))["items"][0]["textEdit"]["newText"]

    assert inserted(connect()).startswith("name: ${1:p}\n")
    assert inserted(connect(capabilities={})).startswith("name: p\n")


def test_paths_are_completed_from_the_pipelines_folder(client, uri, tmp_path):
    (tmp_path / "data").mkdir()
    client.open(uri, pipeline("- name: data.read\n  args:\n    uri: d"))
    assert [item["label"] for item in client.ask("completion", uri, (5, 12))["items"]] == ["data/"]


def test_the_graph_as_data_and_as_a_document(text_client, uri):
    text_client.open(uri, TEXT + "  " + READ)
    graph = text_client.request("spade/graph", uri=uri)
    assert len({each["key"] for each in graph["blocks"]}) == 3
    assert [len(each["problems"]) for each in graph["blocks"]] == [0, 0, 1]
    text_client.change(uri, TEXT)
    graph = text_client.request("spade/graph", uri=uri)
    assert graph["edges"] == [{"from": "@a", "to": "@b", "output": "file", "input": "table", "broadcast": False}]
    text_client.response(text_client.command("spade.showGraph", uri))
    shown = Path(url2pathname(urlsplit(text_client.sent("window/showDocument")[0]["uri"]).path))
    assert shown.read_text() == graph["outline"] == "@a  data.read\n@b  base.filter_rows\n    table ← @a.file\n"


def test_an_action_that_several_diagnostics_share_is_offered_once(text_client, uri):
    text_client.open(uri, pipeline(block("a", "data.read", args="{uri: 010, format: 020}")))
    titles = [each["title"] for each in text_client.actions(uri, line(3), only=["quickfix"])]
    assert (titles.count("Put it in quotes"), titles.count("Silence misread-value on this line")) == (2, 1)
