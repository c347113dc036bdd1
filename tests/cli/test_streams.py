"""Output that cannot be written, and text that a terminal or a CI service would obey."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack

import pytest

from spade_lsp.cli.streams import GuardedStream
from tests.cli.running import Pipeline
from tests.cli.test_run import is_alive, sleepers
from tests.tools import SPADE_LSP, missing, spade_lsp

CAUSES = {"full": "No space left on device", "closed": "it is closed", "left": "Broken pipe"}
HOSTILE = "a\x1b[2J\x9b\u202e\r\n  ::error::b ##[error]c ##vso[task.complete]d"
OBEYED = re.compile(r"(?m)[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]|^\s*::|##(vso)?\[")
FAULTY = 'name: p\nversion: "1"\nblocks:\n- id: "@a##[x]"\n  name: "no.\\e[2J##[x]" # \u202e ##vso[x]\n  inputs: []\n'


@pytest.fixture
def pipeline(tmp_path):
    pipeline = Pipeline(tmp_path.resolve())
    pipeline.add("one", "echo | result")
    (tmp_path / "faulty.yaml").write_text(FAULTY, "utf-8")
    return pipeline


def run_broken(command, folder, stream, how):
    """Returns the status, and the text of the other stream."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with ExitStack() as stack:
        if how == "closed":
            command = ["sh", "-c", f'exec "$@" {1 if stream == "stdout" else 2}>&-', "sh", *command]
        elif how == "full":
            os.path.exists("/dev/full") or missing("/dev/full")
            streams[stream] = stack.enter_context(open("/dev/full", "wb"))
        else:
            reader, streams[stream] = os.pipe()
            os.close(reader)
            stack.callback(os.close, streams[stream])
        process = subprocess.run(command, cwd=folder, text=True, timeout=600, **streams)
    return process.returncode, process.stderr if stream == "stdout" else process.stdout


def output_of(*arguments, **options):
    """With its carriage returns."""
    command = [*SPADE_LSP, *arguments]
    process = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=600, **options)
    return process.stdout.decode()


@pytest.mark.new_processes
@pytest.mark.parametrize("how", CAUSES)
@pytest.mark.parametrize(
    "arguments",
    [
        "--help",
        "--version",
        "check p.spade.yaml",
        "check --format=json p.spade.yaml",
        "check --format=sarif p.spade.yaml",
        "check --format=github faulty.yaml",
        "graph p.spade.yaml",
        "blocks",
        "blocks base.join",
        "clean",
        "run --no-data --no-sandbox p.spade.yaml",
        "run --no-data --no-sandbox --events p.spade.yaml",
    ],
)
def test_stdout_that_cannot_be_written(pipeline, arguments, how):
    status, stderr = run_broken([*SPADE_LSP, *arguments.split()], pipeline.folder, "stdout", how)
    if how == "left":
        assert (status, stderr) == (130 if arguments.startswith("run") else 1, "")
    else:
        assert (status, stderr) == (1, f"error: cannot write to stdout: {CAUSES[how]}\n")


@pytest.mark.new_processes
@pytest.mark.parametrize("how", CAUSES)
@pytest.mark.parametrize(
    ("arguments", "status"), [("--nope", 2), ("graph absent.yaml", 2), ("blocks nope", 1), ("run faulty.yaml", 1)]
)
def test_stderr_that_cannot_be_written(pipeline, arguments, status, how):
    assert run_broken([*SPADE_LSP, *arguments.split()], pipeline.folder, "stderr", how) == (status, "")


@pytest.mark.new_processes
def test_a_run_with_nothing_to_say_on_stderr_does_not_need_it(pipeline):
    command = [*SPADE_LSP, "run", "--no-sandbox", "p.spade.yaml"]
    status, stdout = run_broken(command, pipeline.folder, "stderr", "closed")
    assert (status, "Results are in" in stdout) == (0, True)


@pytest.mark.new_processes
@pytest.mark.parametrize("how", CAUSES)
def test_the_runner_without_its_streams(tmp_path, how):
    command = [sys.executable, "-m", "spade_runner"]
    assert run_broken(command, tmp_path, "stdout", how) == (1, f"error: cannot write to stdout: {CAUSES[how]}\n")
    status, stdout = run_broken(command, tmp_path, "stderr", how)
    assert (status, [json.loads(line)["event"] for line in stdout.splitlines()]) == (1, ["failure", "finished"])


@pytest.mark.new_processes
def test_a_run_whose_stdout_is_full_ends_its_processes(pipeline):
    os.path.exists("/dev/full") or missing("/dev/full")
    pipeline.add("slow", "sleep 600")
    pipeline.add("one", f"until [ -e {pipeline.folder}/go ]; do sleep 0.02; done; echo | result")
    with open("/dev/full", "wb") as full, pipeline.start("--no-sandbox", "--jobs=2", stdout=full) as process:
        [sleeper] = sleepers(process.pid, 1)
        (pipeline.folder / "go").touch()
        assert process.stderr.read() == b"error: cannot write to stdout: No space left on device\n"
        assert process.wait() == 1
    assert not is_alive(sleeper)


@pytest.mark.parametrize(
    "arguments",
    [
        ["check", HOSTILE],
        ["check", "::error::x"],
        ["check", f"{HOSTILE}.absent"],
        ["check", "--blocks", HOSTILE, "x"],
        ["graph", "--format=dot", HOSTILE],
        ["graph", f"{HOSTILE}.absent"],
        ["blocks", HOSTILE],
        ["clean", f"{HOSTILE}.absent"],
        ["run", "--no-data", HOSTILE],
    ],
)
def test_names_are_shown_as_text(tmp_path, arguments):
    for name in (HOSTILE, "::error::x"):
        (tmp_path / name).write_text(FAULTY, "utf-8")
    output = output_of(*arguments, cwd=tmp_path)
    assert (OBEYED.findall(output), "\\x1b[2J" in output) == ([], True)


def test_json_and_annotations_keep_a_name(tmp_path):
    (tmp_path / (name := f"{HOSTILE}🌲")).write_text(FAULTY, "utf-8")
    report = output_of("check", "--format=json", name, cwd=tmp_path)
    assert (OBEYED.findall(report), {entry["file"] for entry in json.loads(report)}) == ([], {name})
    graph = spade_lsp("graph", "--format=json", name, cwd=tmp_path).stdout
    assert (OBEYED.findall(graph), json.loads(graph)["file"]) == ([], name)
    annotations = output_of("check", "--format=github", name, cwd=tmp_path).splitlines()
    assert len(annotations) == len(json.loads(report))
    for line in annotations:
        assert re.match(r"::\w+ file=a\\x1b\[2J\\x9b\\u202e%0D%0A  %3A%3Aerror[^:,]*,line=", line)
        assert OBEYED.findall(line[2:]) == []


def test_a_run_shows_cells_and_logs_as_text_and_keeps_them_in_events(pipeline):
    cell = "::error::\x1b]0;t\x07\x9b\u202e##[x]🌲"
    (pipeline.folder / "kit/t.csv").write_text(f"::name\n{cell}\n", "utf-8")
    pipeline.add("one", f"result t.csv < {pipeline.folder}/kit/t.csv")
    shown = output_of("run", "p.spade.yaml", cwd=pipeline.folder)
    assert (OBEYED.findall(shown), "  :\\x3aerror::" in shown) == ([], True)
    events = pipeline.run("--events").stdout
    [table] = [each["table"] for line in events.splitlines() for each in json.loads(line).get("artifacts", [])]
    assert (OBEYED.findall(events), table["head"][0][0][-6:]) == ([], "##[x]🌲")
    pipeline.add("one", f"cat {pipeline.folder}/kit/t.csv >&2; exit 1")
    shown = output_of("run", "p.spade.yaml", cwd=pipeline.folder)
    assert (OBEYED.findall(shown), "##\\x5bx]" in shown) == ([], True)


def test_a_console_keeps_its_own_colours_only():
    script = """
from spade_lsp.cli.streams import guard_streams
from spade_lsp.cli.console import TextConsole
guard_streams()
TextConsole().print("::a\\x1b[2J", style="bold", markup=False)
"""
    environment = os.environ | {"FORCE_COLOR": "1", "TERM": "xterm"}
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=environment) == b"\x1b[1m:\\x3aa\\x1b[2J\x1b[0m\n"
    )


def test_a_command_in_several_writes(tmp_path):
    with open(tmp_path / "out", "w") as file:
        GuardedStream(file).writelines("a::b\n \t:::c ##[d\n")
    assert (tmp_path / "out").read_text() == "a::b\n \t:\\x3a:c ##\\x5bd\n"


@pytest.mark.new_processes
def test_a_preview_in_ascii_has_a_rule_of_dashes(pipeline):
    pipeline.add("one", r"printf 'name\nelm\n' | result t.csv")
    assert "\n  ------\n  elm\n" in pipeline.run(env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout
