"""A session as VS Code has it, which spells a drive `c%3A`."""

import shutil
from urllib.parse import quote

import pytest

from spade_runner.state.outcomes import read_outcomes
from tests.server import buffers
from tests.server.client import CAPABLE, Client
from tests.server.test_data import await_codes, open_at
from tests.server.test_out_of_date import reasons
from tests.server.test_running import eventually, run
from tests.sources import block, pipeline
from tests.windows.project import ENDLESS, LETTERS, running

TABLE = pipeline(
    block("t", "table.read", args="{uri: t.csv}") + block("big", "base.filter_rows", '["@t"]', "{expression: gr$0 > 1}")
)


@pytest.fixture
def client(project):
    client = Client(project.folder, capabilities=CAPABLE | {"experimental": {"spade": {"runStatus": True}}})
    yield client
    client.close()


@pytest.fixture
def uri(project):
    path = project.file.as_posix()
    return f"file:///{quote(path[0].lower() + path[1:])}"


def test_a_column_is_completed_and_the_result_is_viewed(project, client, uri):
    text, place = open_at(client, uri, TABLE)
    await_codes(client, uri, "unknown-column")
    [item] = (each for each in client.ask("completion", uri, place)["items"] if each["label"] == "größe")
    client.change(uri, buffers.edited(text, [item["textEdit"], *item.get("additionalTextEdits", [])]))
    await_codes(client, uri)
    assert run(client, uri)["status"] == "succeeded"
    [result] = project.results.glob("big/*/*")
    assert client.request("spade/rows", path=str(result), start=0, count=5)["cells"] == [["CON", "2"]]
    project.write({"t.csv": "kind,größe\nElm,3\n"})
    assert eventually(lambda: reasons(client, uri))["@t"] == ["`t.csv` changed"]
    assert run(client, uri)["status"] == "succeeded"
    assert client.request("spade/rows", path=str(result), start=0, count=5)["cells"] == [["Elm", "3"]]


def test_a_path_is_completed_after_a_backslash(client, uri):
    text, place = open_at(client, uri, pipeline(block("t", "data.read", args=r"{uri: 'letters\a$0'}")))
    first, _ = client.ask("completion", uri, place)["items"]
    assert buffers.edited(text, [first["textEdit"]]) == text.replace(r"\a", r"\a.txt")


def test_the_editor_and_the_terminal_share_results(project, client, uri):
    project.use(LETTERS)
    client.open(uri, pipeline(LETTERS))
    assert run(client, uri)["status"] == "succeeded"
    assert (project.run(), reasons(client, uri)) == ([], {})
    copy = shutil.copytree(project.folder, project.folder.with_name("copy"))
    assert read_outcomes(copy, project.file.name).blocks["@sign"].logs.is_relative_to(copy)
    project.write({"kit/kit/params.py": ""})
    assert eventually(lambda: reasons(client, uri))["@sign"] == ["the code in `kit/params.py` changed"]


def test_a_cancel_ends_the_whole_tree(project, client, uri):
    client.open(uri, pipeline(ENDLESS))
    request = client.command("spade.run", uri)
    processes = project.spawned()
    client.command("spade.cancel")
    assert (client.response(request)["result"]["status"], running(processes)) == ("cancelled", [])
