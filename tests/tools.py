"""Where tests find the product and the outside programs that some of them need."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "fixtures"
SPADE_LSP = [sys.executable, "-m", "spade_lsp"]


def spade_lsp(*arguments, python_options=(), **options):
    """Runs the real command line."""
    command = [SPADE_LSP[0], *python_options, *SPADE_LSP[1:], *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)


def missing(what):
    """Skips on a developer's machine; CI installs everything, so there it is a failure."""
    (pytest.fail if os.environ.get("SPADE_LSP_REQUIRE_TOOLS") else pytest.skip)(f"needs {what}")


def require(program):
    return shutil.which(program) or missing(program)


def write_manifest(collection, name, rest="inputs: {}\noutputs: {}\n"):
    path = collection / "blocks" / f"{name.rpartition('.')[2]}.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"id: {name}\nversion: 1.0.0\n{rest}")
    return path


def with_bug(folder, function):
    """A value for PYTHONPATH, with which that function of ours raises in every new process."""
    owner, _, name = function.rpartition(".")
    (hook := folder / "bug").mkdir()
    (hook / "sitecustomize.py").write_text(
        "import pkgutil\n"
        f"scope = dict(__name__={owner.partition(':')[0]!r}, url='https://me:hunter2@host/a?key=hunter2')\n"
        f"setattr(pkgutil.resolve_name({owner!r}), {name!r}, eval('lambda *_: {{}}[url]', scope))\n"
    )
    return str(hook)
