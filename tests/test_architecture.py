"""What the import contracts cannot see."""

import ast
import os
import re
import shutil
from collections import defaultdict

from spade_blocks.registry import BLOCKS
from tests.tools import FIXTURES, ROOT, spade_lsp

PACKAGES = [ROOT / "spade_lsp", *(ROOT / f"runner/spade_{name}" for name in ("runner", "blocks", "platform"))]


def test_the_name_of_a_type_means_one_thing():
    homes = defaultdict(list)
    for path in (path for package in PACKAGES for path in package.rglob("*.py")):
        for node in ast.parse(path.read_bytes()).body:
            target = node.targets[0] if isinstance(node, ast.Assign) else None
            name = node.name if isinstance(node, ast.ClassDef) else getattr(target, "id", "")
            if re.match(r"[A-Z][a-z]", name):
                homes[name].append(path.name)
    assert homes["Block"] == ["model.py"]
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_the_engine_knows_no_block_by_name():
    engine = "".join(path.read_text("utf-8") for path in PACKAGES[1].rglob("*.py"))
    assert [name for name in BLOCKS if name in engine] == []


def test_only_one_package_asks_which_system_it_runs_on():
    asking = re.compile(r"sys\.platform|os\.name\b|os\.symlink|st_ctime\b(?!`)|os\.open\(")
    homes = {
        package.name for package in PACKAGES for path in package.rglob("*.py") if asking.search(path.read_text("utf-8"))
    }
    assert homes == {"spade_platform"}


def test_only_workers_import_polars(tmp_path):
    project = shutil.copytree(
        FIXTURES / "examples/county-join", tmp_path / "p", ignore=shutil.ignore_patterns(".spade")
    )
    process = spade_lsp("run", "pipeline.spade.yaml", cwd=project, python_options=["-X", "importtime"])
    imported = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert (process.returncode, "spade_runner.run" in imported, "polars" in imported) == (0, True, False)


def test_the_architecture_page_names_every_part():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    parts = [name for package in PACKAGES for name in os.listdir(package) if name[0] != "_" and name != "py.typed"]
    assert [name for name in parts if f"`{name}`" not in page and f"`{name}/`" not in page] == []
