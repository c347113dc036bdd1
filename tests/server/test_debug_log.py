import os
from pathlib import Path

import pytest

from tests.server.client import CAPABLE, Client, at
from tests.server.test_running import TABLE, run
from tests.tools import with_bug


def test_the_setting_logs_each_step_of_the_server_and_of_a_run(client, uri, tmp_path):
    (tmp_path / "t.csv").write_text("n\n1\n")
    client.diagnostics(client.open(uri, TABLE))
    assert client.stderr() == ""
    client.notify("workspace/didChangeConfiguration", settings={"spade": {"debug": True}})
    logs = run(client, uri)["logs"]
    steps = ["Python 3.", "received workspace/executeCommand", f"checked {uri} as a pipeline", "25 manifests for"]
    assert [step for step in steps if step not in client.stderr()] == []
    assert "n > 1" not in client.stderr()
    assert "rows is done" in Path(logs, "debug.log").read_text()


def test_the_flag_does_so_from_the_start(connect):
    assert "received initialize\n" in connect(flags=["--debug"]).stderr()


@pytest.mark.parametrize(
    "broken", ["spade_lsp.analysis.rules.structure.check_pipeline", "spade_lsp.server.documents:OpenDocument.apply"]
)
def test_a_bug_is_shown_once_as_ours_and_its_traceback_is_logged(tmp_path, uri, broken):
    client = Client(tmp_path, env=os.environ | {"PYTHONPATH": with_bug(tmp_path, broken)})
    client.open(uri, TABLE)
    for _ in range(2):
        client.change(uri, TABLE)
        shown = client.sent("window/showMessage")
    assert [each["message"].partition(",")[0] for each in shown] == ["Internal error in spade-lsp"]
    with pytest.raises(AssertionError, match=r"(?s)Traceback.*KeyError"):
        client.close()


def test_a_bug_in_a_request_is_ours_too(tmp_path, uri):
    environment = os.environ | {"PYTHONPATH": with_bug(tmp_path, "spade_lsp.ide.hover.subject_at")}
    client = Client(tmp_path, env=environment)
    client.refusal("textDocument/hover", textDocument={"uri": client.open(uri, TABLE)}, position=at(0, 0))
    assert client.sent("window/showMessage")[0]["message"].startswith("Internal error in spade-lsp")
    with pytest.raises(AssertionError, match="KeyError"):
        client.close()


def test_a_run_that_meets_a_bug_in_the_server_still_ends(tmp_path, uri):
    environment = os.environ | {"PYTHONPATH": with_bug(tmp_path, "spade_runner.events.parse_event")}
    client = Client(tmp_path, capabilities=CAPABLE | {"experimental": {"spade": {"runStatus": True}}}, env=environment)
    assert run(client, client.open(uri, TABLE))["status"] == "failed"
    last = client.sent("spade/runStatus")[-1]
    assert (last["state"], last["failures"][0]["cause"][:27]) == ("failed", "internal error in spade-lsp")
    with pytest.raises(AssertionError, match="KeyError"):
        client.close()
