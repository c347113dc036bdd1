"""What counts as a collection's packages."""

import json

import pytest

from spade_runner.preparation.commands import find_collection
from spade_runner.preparation.packages import installed_packages
from tests.runner.collection_files import write

SITE = ".venv/lib/python3.12/site-packages"


def packages(folder):
    return installed_packages(find_collection(folder))


def test_a_plain_environment_has_its_distributions(tmp_path):
    assert packages(tmp_path) == ([], [])
    write(tmp_path / SITE, {"b-2.dist-info/METADATA": "", "a-1.dist-info/direct_url.json": "[", "a.pth": "import a"})
    assert packages(tmp_path) == (["a-1.dist-info", "b-2.dist-info"], [])


def test_each_change_to_conda_or_renv_shows(tmp_path):
    seen = [packages(tmp_path).names]
    for name, text in [
        (".venv/conda-meta/proj-9.9.0-h0_0.json", "{}"),
        (".venv/etc/conda/activate.d/a.sh", "export A=1"),
        (".venv/etc/conda/activate.d/a.sh", "export A=2"),
        (".venv/conda-meta/state", "{}"),
        ("renv/library/sf/DESCRIPTION", "Version: 1.0"),
        ("renv/library/linux-debian-any/R-4.4/x86_64/sf/DESCRIPTION", "Version: 1.0"),
        ("renv/library/linux-debian-any/R-4.4/x86_64/sf/DESCRIPTION", "Version: 1.1"),
    ]:
        write(tmp_path, {name: text})
        assert packages(tmp_path).names not in seen
        seen.append(packages(tmp_path).names)


@pytest.mark.parametrize(
    ("file", "text", "wanted"),
    [
        ("_lib.pth", "# note\n{}/lib/src\n{}/kit/src\n/nowhere", ["lib/src"]),
        (
            "__editable___lib_finder.py",
            "MAPPING: dict[str, str] = {'a': '{}/lib/src/a', 'b': '{}/lib/b'}",
            ["lib/b.py", "lib/src/a"],
        ),
        ("_editable_impl_lib.py", "F.map_module('a', '{}/lib/src/a/__init__.py')", ["lib/src/a"]),
        ("unknown_hook.py", "", ["lib"]),
    ],
)
def test_an_editable_dependency_has_its_sources(tmp_path, file, text, wanted):
    write(tmp_path, {"lib/src/a/__init__.py": "", "lib/b.py": "", "kit/src/own.py": ""})
    record = json.dumps({"url": (tmp_path / "lib").as_uri(), "dir_info": {"editable": True}})
    write(tmp_path / "kit" / SITE, {file: text.replace("{}", str(tmp_path)), "lib-1.dist-info/direct_url.json": record})
    assert packages(tmp_path / "kit").editable_paths == [str(tmp_path / path) for path in wanted]


def test_of_a_project_around_the_collection_only_the_modules_count(tmp_path):
    write(tmp_path, {"lib/__init__.py": "", "one.py": "", "results/a.csv": "", "p.yaml": "", "kit/a.py": ""})
    write(tmp_path / "kit" / SITE, {"_root.pth": str(tmp_path)})
    assert packages(tmp_path / "kit").editable_paths == [f"{tmp_path}/lib", f"{tmp_path}/one.py"]
