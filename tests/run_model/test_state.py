import pytest

from spade_lsp.run_model import wording
from spade_lsp.run_model.last_run import LastRun
from spade_lsp.run_model.state import RunState
from spade_lsp.workspace.planning import make_plan
from spade_runner import events
from spade_runner.plan import Options
from tests.sources import analyze, block, pipeline

TEXT = pipeline(block("a", "geo.image") + block("b", "geo.image") + block("c", "geo.smooth", '["@b"]'))


def test_every_failure_is_kept_until_its_block_changes(tmp_path):
    analysis = analyze(TEXT)
    run = RunState(make_plan(analysis, tmp_path, Options()))
    last_run = LastRun()
    last_run.begin(run, analysis, {})
    for name, message in [("@a", "one"), ("@a", "two"), ("@b", "three")]:
        run.record(events.Failure(block=name, message=message))
    run.record(events.Finished(status="failed", seconds=1))
    assert wording.headline(run, "p.yaml") == "p.yaml failed at @a and 1 more"

    def failures(analysis):
        runs = filter(None, (last_run.of(analysis, each) for each in analysis.blocks))
        return [failure.message for each in runs for failure in each.failures]

    assert failures(analysis) == ["one", "two", "three"]
    assert failures(analyze(TEXT.replace("args: {}", "args: {zoom: 2}", 1))) == ["three"]


def test_the_end_of_a_run_stops_what_had_not_ended(tmp_path):
    run = RunState(make_plan(analyze(TEXT), tmp_path, Options()))
    run.record(events.Progress(block="@a", state="done", total=12, done=12, cached=4, seconds=3.1))
    run.record(events.Progress(block="@b", state="running", total=2, done=1, seconds=1))
    assert (wording.summary(run), run.share_done) == ("running, 1/3 blocks", 0.5)
    run.record(events.Finished(status="cancelled", seconds=1))
    states = list(map(wording.block_state, run.progress.values()))
    assert states == ["done 12/12 in 3.1 s, 4 cached", "stopped 1/2", "not run"]


@pytest.mark.parametrize(
    ("state", "fields", "words"),
    [
        ("failed", {"done": 8, "failed": 1, "failed_items": [["a", "b"]]}, "failed for a > b (1 of 9)"),
        ("failed", {"failed": 7, "failed_items": [*"cbade"]}, "failed for a, b, c and 4 more (7 of 9)"),
        ("running", {"done": 2, "failed": 1, "failed_items": ["a"]}, "running 2/9, failed for a (1 of 9)"),
        ("done", {"done": 9, "cached": 7, "run_items": [*"ab"]}, "done 9/9 in 1.0 s, ran a and b, 7 cached"),
        ("done", {"done": 9, "run_items": [*"abcde"]}, "done 9/9 in 1.0 s"),
    ],
)
def test_a_state_names_the_items_that_failed_or_ran_again(state, fields, words):
    progress = events.Progress(block="@a", state=state, total=9, seconds=1).model_copy(update=fields)
    assert wording.block_state(progress) == words
