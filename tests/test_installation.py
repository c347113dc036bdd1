"""The product as users install it, away from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest
from uv import find_uv_bin

from tests.tools import FIXTURES, ROOT, require


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def wheel(folder):
    run(find_uv_bin(), "build", "--wheel", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository of the files as they now are, committed or not."""
    git = [require("git"), "-c", "user.name=Test", "-c", "user.email=test@example.org", "--git-dir", folder / ".git"]
    run("git", "init", folder)
    run(*git, "--work-tree", ROOT, "add", "pyproject.toml", "README.md", "docs", "spade_lsp", "runner", cwd=ROOT)
    run(*git, "--work-tree", ROOT, "commit", "-m", "Snapshot", cwd=ROOT)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_checks_and_runs_an_example(source, tmp_path):
    environment = tmp_path / "environment"
    run(find_uv_bin(), "venv", "--python", sys.executable, environment)
    run(find_uv_bin(), "pip", "install", "--python", environment, source(tmp_path / "source"))
    leftovers = shutil.ignore_patterns(".spade", "results")
    project = shutil.copytree(FIXTURES / "examples" / "county-join", tmp_path / "project", ignore=leftovers)
    # The README has users run an example inside their clone.
    shutil.copytree(ROOT / "runner/spade_blocks/base/blocks", project / "runner/spade_blocks/base/blocks")
    options = {"cwd": project, "env": {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}}

    run(environment / "bin" / "spade-lsp", "check", "--strict", ".", **options)
    printed = run(environment / "bin" / "spade-lsp", "run", "pipeline.spade.yaml", "--out", "out", **options)
    assert "note:" not in printed

    (report,) = (project / "out" / "report").rglob("*.csv")
    assert "01003," in report.read_text()
    (rules,) = environment.glob("lib/*/site-packages/spade_lsp/rules.md")
    assert rules.read_bytes() == (ROOT / "docs" / "rules.md").read_bytes()
