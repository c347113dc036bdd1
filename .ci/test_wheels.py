"""Installing needs no compiler: on each system and Python that we support, every dependency has a wheel.

These tests ask the package index, so `make test` leaves them out.
"""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PYPROJECT = ROOT / "pyproject.toml"
PYTHONS = json.loads((ROOT / "editors/vscode/src/python-versions.json").read_text())
# Windows on ARM runs the x64 Python.
SYSTEMS = ["x86_64-pc-windows-msvc", "x86_64-apple-darwin", "aarch64-apple-darwin", "x86_64-manylinux_2_28"]
EXTRAS = ["--extra=pictures", "--extra=s3", "--extra=dask"]


@pytest.mark.parametrize("python", PYTHONS["supported"])
@pytest.mark.parametrize("system", SYSTEMS)
def test_the_dependencies_have_wheels(system, python):
    done = resolve(PYPROJECT, system, python)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_extras_have_wheels_for_the_python_that_we_recommend(system):
    done = resolve(PYPROJECT, system, PYTHONS["recommended"], *EXTRAS)
    assert done.returncode == 0, done.stderr


def test_a_dependency_without_a_wheel_is_caught(tmp_path):
    requirements = tmp_path / "requirements.in"
    requirements.write_text("ruamel.yaml.clib==0.2.8")  # Released before Python 3.13.
    assert resolve(requirements, SYSTEMS[0], "3.12").returncode == 0
    assert "wheels" in resolve(requirements, SYSTEMS[0], "3.13").stderr


def test_the_project_and_the_makefile_name_the_same_pythons():
    supported = PYTHONS["supported"]
    assert tomllib.loads(PYPROJECT.read_text())["project"]["requires-python"] == f">={supported[0]}"
    in_makefile = re.findall(r"^SUPPORTED_PYTHONS := (.*)", (ROOT / "Makefile").read_text(), re.MULTILINE)
    assert in_makefile == [" ".join(supported)]


def resolve(requirements, system, python, *options):
    target = ["--python-platform", system, "--python-version", python, "--no-python-downloads"]
    command = [sys.executable, "-m", "uv", "pip", "compile", "--only-binary", ":all:", *target, *options, requirements]
    return subprocess.run(command, capture_output=True, text=True, timeout=600)
