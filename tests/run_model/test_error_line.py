"""The errors of real Python and R programs."""

import subprocess
import sys

import pytest

from spade_lsp.run_model.error_line import error_line
from spade_lsp.run_model.wording import failure_report
from spade_runner.events import Failure
from tests.tools import require


def stderr_of(program, script, text):
    script.write_text(text)
    return subprocess.run([program, script], cwd=script.parent, capture_output=True, text=True, check=False).stderr


def error_of(program, script, text):
    return error_line(stderr_of(program, script, text).splitlines())


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("print(1)\nraise ValueError('no band 4\\nin this scene')", "ValueError: no band 4 (a.py, line 2)"),
        (
            "import json\njson.loads('')",
            "json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0) (a.py, line 2)",
        ),
        ("try: {}['k']\nexcept KeyError: assert False", "AssertionError (a.py, line 2)"),
        ("x = (", "SyntaxError: '(' was never closed (a.py, line 1)"),
        ("import sys; sys.exit('error: no tiles')", "error: no tiles"),
        ("import sys; sys.exit('reading tile 4')", None),
    ],
)
def test_python(tmp_path, text, line):
    assert error_of(sys.executable, tmp_path / "a.py", text) == line


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("stop('no band 4')", "Error: no band 4"),
        ("f <- function() { warning('odd'); stop('no band 4') }\ng <- function() f()\ng()", "Error in f() : no band 4"),
        (f"f <- function() stop('{'long ' * 20}end')\ng <- function() f()\ng()", f"Error in f() : {'long ' * 20}end"),
    ],
)
def test_r(tmp_path, text, line):
    assert error_of(require("Rscript"), tmp_path / "a.R", text) == line


@pytest.mark.parametrize(
    ("name", "text", "hint"),
    [
        ("a.R", "source('helpers.R')", "which has no helpers.R; find your collection's files"),
        ("a.py", "open('data/codes.csv')", "which has no data/codes.csv"),
        ("a.R", "write.csv(1, 'outputs/table/a.csv')", "create outputs/table first"),
        ("a.R", "png('outputs/chart/a.png'); plot(1)", "create outputs/chart first"),
        ("a.py", "open('outputs/table/a.csv', 'w')", "create outputs/table first"),
        ("a.py", "import os; os.replace('a.py', 'outputs/table/a.csv')", "create outputs/table first"),
        ("a.py", "open('https://example.invalid/a.csv')", None),
        ("a.py", "open('output/table/a.csv', 'w')", None),
        ("a.py", "try: open('codes.csv')\nexcept OSError: 1 / 0", None),
        ("a.py", "open('inputs/table/a.csv')", None),
        ("a.py", "open('/nowhere/a.csv')", None),
        ("a.py", "import subprocess; subprocess.run(['no-such-program'])", None),
    ],
)
def test_a_path_that_the_working_folder_lacks_gets_a_hint(tmp_path, name, text, hint):
    stderr = stderr_of(sys.executable if name == "a.py" else require("Rscript"), tmp_path / name, text)
    hints = [line for line in failure_report(Failure(message="failed", stderr_tail=stderr)) if "hint: " in line]
    assert [hint in line for line in hints] == [True] * bool(hint)
