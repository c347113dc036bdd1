"""How each kind of collection is started."""

import shutil
import winreg
from contextlib import suppress

import pytest

from tests.runner.collection_files import wheel
from tests.sources import block
from tests.tools import write_manifest

ONE_FILE = "inputs: {}\noutputs: {out: {type: file}}\n"
R_KEY = r"SOFTWARE\R-core\R"


def use(project, files):
    write_manifest(project.folder / "own", "own.say", ONE_FILE)
    project.write({f"own/{name}": text for name, text in files.items()})
    project.use(block("say", "own.say"))


def saying(words):
    return f"@echo off\nmkdir outputs\\out\necho {words}> outputs\\out\\said.txt\n"


def test_the_packages_of_a_python_collection_are_installed_and_watched(project):
    wheel(project.folder / "wheels", "lore", "1.0")
    wheel(project.folder / "wheels", "lore", "2.0")
    settings = '[tool.uv]\nno-index = true\nfind-links = ["../wheels"]\npython-downloads = "never"\n'
    script = "import lore, os\nos.mkdir('outputs/out')\nopen('outputs/out/said.txt', 'w').write(lore.VERSION)\n"
    for version in ("1.0", "2.0"):
        needs = f'[project]\nname = "own"\nversion = "1"\ndependencies = ["lore=={version}"]\n'
        use(project, {"pyproject.toml": needs + settings, "own/say.py": script})
        assert (project.run(), project.read("say/out/said.txt")) == (["say"], version)
    assert project.run() == []
    assert f"lore-{version}" in project.read("provenance.yaml")


def test_a_conda_prefix_is_activated(project):
    use(
        project,
        {
            "own.cmd": "@tool %1\n",
            ".venv/conda-meta/tool-1.json": "{}",
            ".venv/Library/bin/tool.cmd": saying("%1 %TOOL_MOOD%"),
            ".venv/etc/conda/activate.d/tool-activate.bat": '@set "TOOL_MOOD=fine"\n',
            ".venv/etc/conda/activate.d/tool-activate.sh": "exit 1\n",
        },
    )
    project.run()
    assert project.read("say/out/said.txt") == "say fine\n"


@pytest.fixture
def registered_r(tmp_path):
    """A batch file in the place of R, which Wine's tests lack, registered as R's installer does it."""
    for root in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
        with suppress(FileNotFoundError), winreg.OpenKey(root, R_KEY):
            pytest.skip("R is installed")
    if shutil.which("Rscript"):
        pytest.skip("R is installed")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/Rscript.cmd").write_text(saying("%~nx1"))
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, R_KEY) as key:
        winreg.SetValueEx(key, "InstallPath", 0, winreg.REG_SZ, str(tmp_path))
    yield
    winreg.DeleteKey(winreg.HKEY_CURRENT_USER, R_KEY)


@pytest.mark.usefixtures("registered_r")
def test_r_is_found_though_it_is_not_on_path(project):
    use(project, {"R/say.R": ""})
    project.run()
    assert project.read("say/out/said.txt") == "say.R\n"
