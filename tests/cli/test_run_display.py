"""What a run looks like, in a real terminal and in a pipe."""

import os
import pty
import re
import termios
from contextlib import contextmanager, suppress

import pytest

from spade_lsp.analysis.wording import duration
from tests.cli.running import Pipeline
from tests.runner.project import wait_for

ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
HIDE_CURSOR, SHOW_CURSOR, ERASE_LINE = "\x1b[?25l", "\x1b[?25h", "\x1b[2K"


@pytest.fixture
def pipeline(tmp_path):
    return Pipeline(tmp_path.resolve())


class Terminal:
    def __init__(self, descriptor):
        self._descriptor = descriptor
        self._received = b""
        os.set_blocking(descriptor, False)

    @property
    def text(self):
        with suppress(OSError):
            while chunk := os.read(self._descriptor, 2**16):
                self._received += chunk
        return self._received.decode(errors="replace")

    @property
    def lines(self):
        """Those drawn since the board was last erased."""
        return [line.rstrip() for line in ESCAPE.sub("", self.text.rpartition(ERASE_LINE)[2]).splitlines() if line]

    def wait_for(self, pattern):
        return wait_for(lambda: re.search(pattern, "\n".join(lines := self.lines)) and lines)


@contextmanager
def in_terminal(pipeline, *options, size=(24, 80)):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, size)
    environment = {"PATH": os.environ["PATH"], "SPADE_DIR": os.environ["SPADE_DIR"], "TERM": "xterm", "PYTHONUTF8": "1"}
    try:
        with pipeline.start("--no-sandbox", *options, stdin=theirs, stdout=theirs, stderr=theirs, env=environment):
            yield Terminal(ours)
    finally:
        os.close(ours)
        os.close(theirs)


def test_the_board_follows_a_run(pipeline):
    gate = pipeline.folder / "go"
    pipeline.fan_out(f"[ ! -e inputs/src/c ] || until [ -e {gate} ]; do sleep 0.02; done; echo | result")
    with in_terminal(pipeline) as terminal:
        first, second, third = terminal.wait_for("2/3.*\n.*waiting")
        assert re.fullmatch(r"✓  @items +kit.items +done +1/1 +[\d.]+ m?s", first)
        assert re.fullmatch(r".    @each +kit.each +[━╸╺]+ +2/3 +[\d.]+ m?s", second)
        assert re.fullmatch(r"·  @all +kit.all +waiting", third)
        gate.touch()
        assert [line[0] for line in terminal.wait_for("Results are in")] == list("✓✓✓@D")
        assert terminal.text.rfind(SHOW_CURSOR) > terminal.text.rfind(HIDE_CURSOR)


def test_a_small_terminal_shows_what_is_running(pipeline):
    for number in range(9):
        pipeline.add(f"a_rather_long_name_{number}", "echo | result")
    pipeline.add("slow", "sleep 600")
    with in_terminal(pipeline, "--jobs=1", size=(6, 44)) as terminal:
        lines = terminal.wait_for(r"@slow +running +0/1.*\n +and 7 more")
    assert len(lines) == 4
    assert max(map(len, lines)) <= 44


def test_a_table_is_previewed_in_as_many_columns_as_fit(pipeline):
    names = ",".join(f"column_number_{number}" for number in range(6))
    pipeline.add("table", f"(echo fips,{names}; seq -f 0%g,1,2,3,4,5,6 1001 1009) | result t.csv")
    with in_terminal(pipeline, size=(24, 50)) as terminal:
        _, heading, *preview, _ = terminal.wait_for("Results are in")
    assert heading.startswith("@table: results/p/table/out/t.csv  (9 rows, 7 columns")
    assert [line.split() for line in preview if "─" not in line] == [
        ["fips", "column_number_0", "column_number_1"],
        ["String", "Int64", "Int64"],
        *([f"0{code}", "1", "2"] for code in range(1001, 1006)),
        ["4", "more", "rows", "and", "4", "more", "columns"],
    ]


def test_what_a_block_prints_is_shown_and_not_obeyed(pipeline):
    pipeline.add("loud", r"printf '10%%\r100%%\n\033[31m[bold]red\033]0;title\007 \377' >&2; exit 1")
    stderr = pipeline.run().stderr
    assert "    | 100%\n    | [bold]red\\x1b]0;title\\x07 \ufffd\n" in stderr
    assert "\x1b" not in stderr


@pytest.mark.new_processes
def test_a_pipe_that_takes_only_ascii(pipeline):
    pipeline.add("table", r"printf 'name\nDoña Ana\n' | result t.csv")
    process = pipeline.run(env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert process.returncode == 0
    assert "Do\\xf1a Ana" in process.stdout


@pytest.mark.parametrize(
    ("seconds", "text"), [(0.024, "24 ms"), (1.26, "1.3 s"), (61, "1 min 01 s"), (3 * 3600 + 300, "3 h 05 min")]
)
def test_durations(seconds, text):
    assert duration(seconds) == text
