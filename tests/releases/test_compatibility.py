"""What a release stored still opens, and what it printed keeps every field."""

import json

import pytest
import yaml

from tests.releases.recording import RELEASES, capture_output, new_project, restore_state, run_events
from tests.runner.project import tree
from tests.tools import spade_lsp

# Wording, times, sizes that depend on Polars, and positions in a list of rules that grows.
MAY_DIFFER = {"message", "text", "outline", "seconds", "bytes", "version", "ruleIndex"}
# A wrong result may be corrected. This preview counted a blank row.
CORRECTED = {"5dfabc9": ["/server/survey/spade/runEvent/outputs @read/event/artifacts/0/table/rows: 3 became 2"]}
OWN_INVOCATIONS = {"rows", "shout.0", "shout.1", "all", "who"}


@pytest.fixture(params=sorted(path.parent.name for path in RELEASES.glob("*/state.json")))
def release(request):
    return RELEASES / request.param


@pytest.fixture
def project(release, tmp_path):
    """As the release left it."""
    folder = new_project(tmp_path)
    restore_state(folder, json.loads((release / "state.json").read_text()))
    return folder


def invocations(project, name, state):
    status, events = run_events(project, name)
    assert status == 0, events
    return {event["name"] for event in events if event["event"] == "invocation" and event["state"] == state}


def losses(old, new, path=""):
    """Where `new` lacks what `old` has, or has it otherwise. It may have more fields."""
    if type(old) is not type(new):
        return [f"{path}: {old!r} became {new!r}"]
    if isinstance(old, dict):
        gone = [f"{path}/{key} is gone" for key in old if key not in new]
        return gone + [loss for key in old if key in new for loss in losses(old[key], new[key], f"{path}/{key}")]
    if isinstance(old, list) and len(old) == len(new):
        return [loss for index, each in enumerate(old) for loss in losses(each, new[index], f"{path}/{index}")]
    return [] if old == new or path.rpartition("/")[2] in MAY_DIFFER else [f"{path}: {old!r} became {new!r}"]


def test_the_cache_of_a_users_own_blocks_is_reused(project):
    assert invocations(project, "survey", "cached") >= OWN_INVOCATIONS
    assert (project / "results/survey/all/out/all.txt").read_text() == "01003,BALDWIN,4\n23001,ANDROSCOGGIN,9\n"


def test_nothing_that_it_stored_is_evicted_before_a_full_run(project):
    for command in (
        ["clean", "--unused"],
        ["run", "survey.spade.yaml", "--no-sandbox", "--cache-size=0", "--until=read"],
    ):
        assert spade_lsp(*command, cwd=project).returncode == 0
    assert invocations(project, "survey", "cached") >= OWN_INVOCATIONS
    assert spade_lsp("clean", "--unused", cwd=project).stdout.startswith("Freed")
    assert invocations(project, "survey", "cached") >= OWN_INVOCATIONS
    assert invocations(project, "codes", "cached") == {"codes"}


def test_the_lockfile_keeps_its_bindings(project):
    stored = (lockfile := project / "survey.spade.lock.yaml").read_text()
    (project / "kit/notes.txt").write_text("A changed collection runs again.")
    assert "who" in invocations(project, "survey", "done")
    seen = yaml.safe_load((project / "results/survey/who/out/invocation.yaml").read_text())
    assert (seen["invocation_id"], lockfile.read_text()) == (yaml.safe_load(stored)["bindings"]["@who"], stored)


def test_stored_results_are_replaced_and_the_users_edits_kept(project):
    results = project / "results/survey"
    (project / "counties.csv").write_text("fips,name,plots\n01003,Baldwin,4\n50001,Addison,7\n")
    (results / "who/out/invocation.yaml").write_text("mine")
    assert invocations(project, "survey", "cached") & {"shout.0", "shout.1"} == {"shout.0"}
    assert tree(results / "all") == {"out/all.txt": b"01003,BALDWIN,4\n50001,ADDISON,7\n"}
    assert [tree(folder) for folder in results.glob("*.kept-*")] == [{"out/invocation.yaml": b"mine"}]


def test_output_keeps_every_field(release, tmp_path):
    released = json.loads((release / "output.json").read_text())
    assert losses(released, capture_output(new_project(tmp_path))) == CORRECTED.get(release.name, [])


def test_a_stored_preview_with_wrong_types_is_not_reused(project):
    _, events = run_events(project, "codes")
    assert [event["state"] for event in events if event["event"] == "invocation"] == ["cached"]
    [[artifact]] = [event["artifacts"] for event in events if event["event"] == "outputs"]
    assert artifact["table"]["columns"] == [["fips", "String"]]


def test_a_loss_is_noticed():
    old = {"events": [{"keys": ["a"], "rows": 1, "message": "old", "out": None}]}
    assert losses(old, {"events": [old["events"][0] | {"message": "new", "more": 1}]}) == []
    assert losses(old, {"events": [{"keys": [], "rows": 2, "message": None}]}) == [
        "/events/0/out is gone",
        "/events/0/keys: ['a'] became []",
        "/events/0/rows: 1 became 2",
        "/events/0/message: 'old' became None",
    ]
