"""The `.venv` of a Python collection: when we make it, and when it is the user's."""

import fcntl
import os
import subprocess
import sys

import pytest
from uv import find_uv_bin

from spade_runner import events
from spade_runner.system import files
from tests.runner.collection_files import PYTHON_BLOCK, use, wheel, write
from tests.runner.project import tree
from tests.tools import missing, require


def python_project(folder, wheels, version, table="dependencies", says="__import__('helper').VERSION"):
    """Depends on a package that only a local folder has."""
    wheel(wheels, "helper", version)
    settings = f'[tool.uv]\nno-index = true\nfind-links = ["{wheels}"]\n'
    text = f'[project]\nname = "tools"\nversion = "1"\n{table} = ["helper=={version}"]\n{settings}'
    write(folder, {"pyproject.toml": text, "tools/say.py": PYTHON_BLOCK.format(says)})


def make_venv(path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", path], check=True)
    return next(path.glob("lib/*/site-packages"))


def test_python_gets_its_own_environment_and_keeps_it_current(project, tmp_path):
    use(project, tmp_path / "python", "say")
    # Of unequal length, since Python trusts bytecode whose source has the same size and was written in the same second.
    for version in ("1", "20"):
        python_project(tmp_path / "python", tmp_path / "wheels", version)
        assert any("installing" in notice for notice in project.run(sandbox=True).notices)
        assert project.result("say") == version
        again = project.run(sandbox=True)
        assert (again.ran, again.notices) == ([], [])


def test_a_block_counts_as_running_during_a_long_installation(project, tmp_path):
    use(project, tmp_path / "python", "say")
    python_project(tmp_path / "python", tmp_path / "wheels", "1")
    fcntl.flock(lock := os.open(tmp_path / "python", os.O_RDONLY), fcntl.LOCK_EX)
    with project.start() as runner:
        progress = next(event for event in map(events.parse_event, runner.stdout) if event.event == "progress")
        runner.stdin.close()
        runner.wait()
    os.close(lock)
    assert (progress.block, progress.state) == ("@say", "running")


def test_a_failed_installation_says_why_and_is_tried_again(project, tmp_path):
    use(project, tmp_path / "python", "say")
    python_project(tmp_path / "python", tmp_path / "wheels", "1")
    [needed] = (tmp_path / "wheels").iterdir()
    needed.rename(tmp_path / "away")
    message = project.fail().message
    assert "`uv sync` failed" in message
    assert "helper" in message
    assert f"make {tmp_path}/python/.venv as a virtual environment, a conda prefix" in message
    assert sorted(os.listdir(tmp_path / "python")) == ["blocks", "pyproject.toml", "tools"]
    (tmp_path / "away").rename(needed)
    project.run()
    assert project.result("say") == "1"


def test_a_failed_update_keeps_the_environment_and_is_tried_again(project, tmp_path):
    use(project, tmp_path / "python", "say")
    python_project(tmp_path / "python", tmp_path / "wheels", "1")
    project.run()
    python_project(tmp_path / "python", tmp_path / "wheels", "20")
    next((tmp_path / "wheels").glob("helper-20*")).unlink()
    assert f"replace {tmp_path}/python/.venv with" in project.fail().message
    assert list((tmp_path / "python").glob(".venv/lib/*/site-packages/helper.py"))
    wheel(tmp_path / "wheels", "helper", "20")
    project.run()
    assert project.result("say") == "20"


@pytest.mark.parametrize("before", ["nothing", "our own", "a failure of the last release", "a link"])
def test_the_users_environment_is_used_as_it_is(project, tmp_path, before):
    folder = tmp_path / "python"
    use(project, folder, "say")
    if before == "our own":
        python_project(folder, tmp_path / "wheels", "1")
        project.run()
    elif before == "a failure of the last release":
        write(folder, {".venv/spade-synced": "", ".venv/spade.lock": ""})
    elif before == "a link":
        (tmp_path / "elsewhere").mkdir()
        (folder / ".venv").symlink_to(tmp_path / "elsewhere")
    python_project(folder, tmp_path / "wheels", "20")
    packages = make_venv((folder / ".venv").resolve())
    (packages / "helper.py").unlink(missing_ok=True)  # It may be a hard link into uv's cache.
    write(packages, {"helper.py": "VERSION = 'made by hand'"})
    made = tree((folder / ".venv").resolve())
    assert project.run(sandbox=True).notices == []
    assert project.result("say") == "made by hand"
    assert tree((folder / ".venv").resolve()) == made


def test_an_environment_of_the_last_release_stays_ours(project, tmp_path):
    folder = tmp_path / "python"
    use(project, folder, "say")
    python_project(folder, tmp_path / "wheels", "1")
    subprocess.run([find_uv_bin(), "sync", "--quiet"], cwd=folder, check=True, capture_output=True)
    stamp = files.digest_of([files.file_digest(str(folder / name)) for name in ("pyproject.toml", "uv.lock")])
    write(folder, {".venv/spade-synced": stamp})
    assert project.run().notices == []
    python_project(folder, tmp_path / "wheels", "20")
    project.run()
    assert project.result("say") == "20"


def test_a_conda_prefix_without_python_is_refused_and_left_alone(project, tmp_path):
    use(project, tmp_path / "python", "say")
    python_project(tmp_path / "python", tmp_path / "wheels", "1")
    write(tmp_path / "python/.venv", {"conda-meta/history": "", "spade-synced": ""})
    assert "has no bin/python" in project.fail().message
    assert set(tree(tmp_path / "python/.venv")) == {"conda-meta/history", "spade-synced"}


@pytest.mark.parametrize("table", ["[dependency-groups]\ndev", "[tool.uv]\ndev-dependencies"])
def test_the_dev_group_is_installed(project, tmp_path, table):
    use(project, tmp_path / "python", "say")
    python_project(tmp_path / "python", tmp_path / "wheels", "1", table)
    text = (tmp_path / "python/pyproject.toml").read_text()
    write(tmp_path / "python", {"pyproject.toml": text.replace('"]\n[tool.uv]', '"]') if "uv" in table else text})
    project.run(sandbox=True)
    assert project.result("say") == "1"


def test_the_environment_leads_the_path(project, tmp_path):
    says = "__import__('subprocess').getoutput('command -v python; echo $VIRTUAL_ENV')"
    use(project, tmp_path / "python", "say")
    python_project(tmp_path / "python", tmp_path / "wheels", "1", says=says)
    project.run(sandbox=True, env={"PATH": "/usr/bin:/bin"})
    assert project.result("say").split() == [f"{tmp_path}/python/.venv/bin/python", f"{tmp_path}/python/.venv"]


def test_requires_python_counts_with_no_dependencies(project, tmp_path, monkeypatch):
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    if sys.version_info[:2] == (3, 12) or subprocess.run([require("python3.12"), "-V"], capture_output=True).returncode:
        missing("a python3.12 that is not ours")
    folder = tmp_path / "python"
    use(project, folder, "say")
    write(folder, {"tools/say.py": PYTHON_BLOCK.format("str(sys.version_info[1])")})
    for minor in (12, sys.version_info[1]):
        write(folder, {"pyproject.toml": f'[project]\nname = "tools"\nrequires-python = "==3.{minor}.*"'})
        project.run(sandbox=True)
        assert project.result("say") == str(minor)
    write(folder, {"pyproject.toml": '[project]\nname = "tools"\nrequires-python = ">=3.99"'})
    assert "3.99" in project.fail().message
    assert not (folder / ".venv").exists()


NO_LOCKS = """
import errno, fcntl, os

def flock(descriptor, operation, real=fcntl.flock):
    if os.path.samestat(os.fstat(descriptor), os.stat({!r})):
        raise OSError(errno.ENOLCK, "No locks available")
    real(descriptor, operation)

fcntl.flock = flock
"""


def test_installing_needs_no_locks(project, tmp_path, monkeypatch):
    write(tmp_path, {"hook/sitecustomize.py": NO_LOCKS.format(str(tmp_path / "python"))})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "hook"))
    use(project, tmp_path / "python", "say")
    python_project(tmp_path / "python", tmp_path / "wheels", "1")
    project.run()
    assert project.result("say") == "1"
