"""The commands that run nothing, and the table examples."""

import os

from tests.sources import block, pipeline
from tests.test_examples import test_county_join, test_stack_surveys, test_yearly_reports  # noqa: F401
from tests.tools import spade_lsp
from tests.windows.project import open_in_excel

TYPO = block("t", "table.read", args="{uri: t.csv}") + block(
    "big", "base.filter_rows", '["@t"]', "{expression: größ > 1}"
)


def test_check_reads_the_data_and_pipes_utf_8(project):
    project.use(TYPO)
    process = spade_lsp("check", "--strict", ".", cwd=project.folder, env=os.environ | {"PYTHONUTF8": "0"})
    assert (process.returncode, "unknown-column" in process.stdout, "größe" in process.stdout) == (1, True, True)


def test_a_fix_keeps_the_line_endings_even_of_a_file_that_is_open(project):
    right = pipeline(TYPO).replace("\n", "\r\n").encode()
    project.file.write_bytes(right.replace(b'["@t"]', b'"@t"'))
    with open_in_excel(project.file):
        spade_lsp("check", "--fix", "--no-data", project.file)
    assert project.file.read_bytes() == right
