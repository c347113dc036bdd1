import os
import re
import signal
import uuid
from pathlib import Path

import psutil
import pytest
import yaml

from spade_runner import events
from spade_runner.invocation import sandbox
from tests.cli.running import Pipeline
from tests.runner.project import Report, is_alive, sleepers, tree, wait_for
from tests.runner.test_process import STUBBORN
from tests.tools import missing, spade_lsp


@pytest.fixture
def pipeline(tmp_path):
    return Pipeline(tmp_path.resolve() / "a folder")


def test_a_run_says_where_its_results_are(pipeline):
    pipeline.fan_out()
    process = pipeline.run("--no-sandbox")
    assert (process.returncode, process.stderr, pipeline.result("all")) == (0, "", "a;b;c;")
    assert re.sub(r"[\d.]+ m?s\b", "T", process.stdout).splitlines() == [
        "done     @items (kit.items)  1/1  T",
        "done     @each (kit.each)  3/3  T",
        "done     @all (kit.all)  1/1  T",
        "",
        "@all: results/p/all/out/result.txt  (6 bytes)",
        "",
        "Done in T (5 invocations). Results are in results/p",
    ]


@pytest.mark.new_processes
def test_the_cache_is_used_unless_told_otherwise(pipeline):
    pipeline.fan_out()
    cold = pipeline.report()
    assert "(5 invocations, 5 cached)" in pipeline.run().stdout
    assert pipeline.report("--no-cache").ran == cold.ran == ["all", "each.0", "each.1", "each.2", "items"]


def test_out_and_blocks_start_at_the_current_folder(pipeline, tmp_path):
    pipeline.fan_out()
    pipeline.collection.rename(tmp_path / "kit")
    process = spade_lsp("run", pipeline.file, "--blocks", "kit", "--out", "here", cwd=tmp_path)
    assert process.returncode == 0, process.stderr
    assert tree(tmp_path / "here/all") == {"out/result.txt": b"a;b;c;"}
    assert sorted(os.listdir(pipeline.folder)) == [".spade", "p.spade.lock.yaml", "p.spade.yaml"]


@pytest.mark.parametrize("spelling", ["each", "@each"])
def test_until_runs_what_a_block_needs_and_publishes_it(pipeline, spelling):
    pipeline.fan_out()
    pipeline.add("aside", "exit 1")
    assert pipeline.report("--until", spelling).ran == ["each.0", "each.1", "each.2", "items"]
    assert pipeline.result("each", "002/result.txt") == "b"


def test_until_a_map(pipeline):
    pipeline.fan_out()
    assert pipeline.report("--until", "items").ran == ["items"]
    assert pipeline.result("items", "c") == "c"


def test_one_job_runs_one_at_a_time(pipeline):
    pipeline.fan_out()
    assert [event.state for event in pipeline.report("--jobs", "1").of(events.Invocation)] == ["running", "done"] * 5


def test_blocks_are_confined_unless_told_otherwise(pipeline):
    if not sandbox.works():
        missing("bubblewrap")
    pipeline.add("stray", f"touch '{pipeline.folder}/stray'; echo | result")
    assert "Read-only file system" in pipeline.run().stderr
    assert pipeline.run("--no-sandbox").returncode == 0
    assert (pipeline.folder / "stray").exists()


def test_arguments_arrive_as_their_author_meant(pipeline):
    scalars = {"fips": "string", "big": "number", "month": "number", "on": "string"}
    args = "{fips: 01003, big: 1000000.0, month: 010, on: no}"
    pipeline.add("show", "result < params.yaml", args=args, scalars=scalars)
    assert pipeline.run().returncode == 0
    assert repr(yaml.safe_load(pipeline.result("show"))) == repr({"fips": "01003", "big": 1e6, "month": 10, "on": "no"})


def test_short_codes_keep_their_uuids_in_the_lockfile(pipeline):
    def bindings():
        return yaml.safe_load((pipeline.folder / "p.spade.lock.yaml").read_text())["bindings"]

    pipeline.add("who", "result < invocation.yaml")
    pipeline.report()
    first = bindings()
    assert uuid.UUID(first["@who"]).version == 7
    assert yaml.safe_load(pipeline.result("who"))["invocation_id"] == first["@who"]
    pipeline.add("after", source="who")
    pipeline.report()
    assert list(bindings()) == ["@after", "@who"]
    assert bindings()["@who"] == first["@who"]


def test_two_first_runs_at_once(pipeline):
    pipeline.fan_out()
    with pipeline.start() as one, pipeline.start() as other:
        assert (one.wait(), other.wait()) == (0, 0)
    assert (pipeline.report().ran, pipeline.result("all")) == ([], "a;b;c;")


def test_a_failure_names_the_invocation_and_keeps_its_logs(pipeline):
    pipeline.fan_out("echo said; echo moaned >&2; [ ! -e inputs/src/b ] || exit 3; echo | result")
    process = pipeline.run("--jobs=1", "--no-sandbox")
    *lines, logs, repeat = process.stderr.strip().splitlines()
    assert lines == [
        "error: @each.1 (item b) failed: exited with status 3",
        "  end of stdout:",
        "    | said",
        "  end of stderr:",
        "    | moaned",
    ]
    assert tree(pipeline.folder / logs.removeprefix("  logs: ")) == {"stdout.log": b"said\n", "stderr.log": b"moaned\n"}
    assert repeat == f"  repeat it: {logs.removeprefix('  logs: ').removesuffix('logs')}repeat.sh"
    assert "not run  @all (kit.all)\n" in process.stdout
    assert process.returncode == 1


def test_a_warning_is_printed_and_the_run_goes_on(pipeline):
    pipeline.add("say", "echo | result", args="{colour: red}")
    process = pipeline.run("--events")
    assert "warning" in process.stderr
    assert Report.read(process.stdout.splitlines()).status == "succeeded"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("p.spade.yaml", b'name: p\nversion: "1"\nblocks: [{id: "@a", name: kit.sya, args: {}}]', "kit.say"),
        ("p.spade.yaml", b"blocks: [", "yaml-syntax"),
        ("p.spade.yaml", b"\x89PNG\r\n\x1a\n\0\0", "p.spade.yaml"),
        ("p.spade.yaml", b"", "error"),
        ("kit/blocks/say.yaml", b"id: kit.say\nversion: 1.0.0\noutputs: 3", "kit.say"),
        ("p.spade.lock.yaml", b"bindings: [", "p.spade.lock.yaml"),
    ],
)
def test_a_faulty_pipeline_does_not_start(pipeline, name, content, cause):
    pipeline.add("say", "echo | result")
    (pipeline.folder / name).write_bytes(content)
    process = pipeline.run()
    assert (process.returncode, process.stdout) == (1, "")
    assert cause in process.stderr
    assert "Traceback" not in process.stderr
    assert not (pipeline.folder / ".spade").exists()


def test_an_item_outside_a_map_is_refused(pipeline):
    pipeline.add("say", "echo | result", args='{word: "${item.x}"}', scalars={"word": "string"})
    process = pipeline.run()
    assert process.returncode == 1
    assert "`${item.x}` needs a map's item" in process.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.yaml"], "gone.yaml"),
        (["kit"], "kit"),
        (["kit/blocks/say.yaml"], "not a pipeline"),
        (["p.spade.yaml", "--until", "sya"], "@say"),
        (["p.spade.yaml", "--jobs", "0"], "above 0"),
    ],
)
def test_wrong_usage(pipeline, arguments, cause):
    pipeline.add("say", "echo | result")
    process = spade_lsp("run", *arguments, cwd=pipeline.folder)
    assert process.returncode == 2
    assert cause in process.stderr.splitlines()[-1]


@pytest.mark.parametrize(("obstacle", "cause"), [(".spade", ".spade"), ("results", "results/p")])
def test_a_file_where_a_folder_must_go(pipeline, obstacle, cause):
    pipeline.add("say", "echo | result")
    (pipeline.folder / obstacle).write_text("mine")
    process = pipeline.run("--no-sandbox")
    assert process.returncode == 1
    assert re.match(f"error: .*{cause}", process.stderr)
    assert (pipeline.folder / obstacle).read_text() == "mine"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_to_the_job_ends_every_descendant(pipeline, number):
    pipeline.add("slow", STUBBORN)
    with pipeline.start("--no-sandbox", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)) as process:
        descendants = sleepers(process.pid, 3) and psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, number)
        stdout, stderr = process.communicate()
    if number == signal.SIGKILL:
        wait_for(lambda: not any(map(is_alive, descendants)))
    else:
        assert (process.returncode, stderr) == (130, b"")
        assert b"Cancelled after" in stdout
    assert not any(map(is_alive, descendants))


@pytest.mark.new_processes
@pytest.mark.parametrize("options", [[], ["--events"]])
def test_a_reader_that_leaves_ends_the_run_quietly(pipeline, tmp_path, options):
    pipeline.add("slow", "sleep 600")
    pipeline.add("quick", f"until [ -e {tmp_path}/go ]; do sleep 0.02; done; echo | result")
    with pipeline.start("--no-sandbox", "--jobs=2", *options) as process:
        [sleeper] = sleepers(process.pid, 1)
        process.stdout.close()
        (tmp_path / "go").touch()
        assert process.stderr.read() == b""
        assert process.wait() != 0
    assert not is_alive(sleeper)


def test_a_declared_path_starts_at_the_pipeline_and_is_watched_and_writable(pipeline):
    scalars = {"from": {"syntax": "read-file"}, "to": {"syntax": "write-file"}, "other": {}}
    scalars = {name: {"type": "string"} | rest for name, rest in scalars.items()}
    pipeline.add("read", 'cat "$(param from)" | result', args="{from: a.txt, to: '', other: b.txt}", scalars=scalars)
    script = 'param other > "$(param to)"; echo | result'
    pipeline.add("write", script, args="{from: '', to: out.txt, other: b.txt}", scalars=scalars)
    (pipeline.folder / "a.txt").write_text("one")
    assert (pipeline.report().ran, pipeline.result("read")) == (["read", "write"], "one")
    assert (pipeline.folder / "out.txt").read_text() == "b.txt\n"
    assert pipeline.report().ran == ["write"]
    (pipeline.folder / "a.txt").write_text("three")
    assert (pipeline.report().ran, pipeline.result("read")) == (["read", "write"], "three")


def test_debug_names_its_log(pipeline):
    pipeline.add("say", "echo | result")
    note = pipeline.run("--debug", "--no-sandbox").stderr.strip()
    assert "say is done" in Path(note.removeprefix("note: the debug log is ")).read_text()
