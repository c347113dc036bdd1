"""The errors of real Python and R programs."""

import subprocess
import sys

import pytest

from spade_lsp.run_model.error_line import error_line
from tests.tools import require


def error_of(program, script, text):
    script.write_text(text)
    process = subprocess.run([program, script], capture_output=True, text=True, check=False)
    return error_line(process.stderr.splitlines())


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
