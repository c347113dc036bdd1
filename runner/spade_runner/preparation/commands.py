"""Finds out how a collection's blocks are started."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any, Literal, NamedTuple

from spade_runner.errors import RunError
from spade_runner.jobs import Command


class BlockCollection(NamedTuple):
    folder: Path
    kind: Literal["executable", "python", "r", "manifests"]
    name: str = ""
    executable: Path | None = None
    has_environment: bool = False
    """Whether its Python blocks run in its own `.venv`."""


def find_collection(folder: Path) -> BlockCollection:
    project = _read_table(folder / "pyproject.toml", "project")
    cargo = _read_table(folder / "Cargo.toml", "package")
    # An installed collection is `<name>/<version>/`.
    names = [cargo.get("name"), project.get("name"), *_other_names(folder), folder.name, folder.parent.name]
    for name in filter(None, names):
        for path in (folder / str(name), folder / "target" / "release" / str(name)):
            if path.is_file() and os.access(path, os.X_OK):
                return BlockCollection(folder, "executable", name, path)
    if (folder / "pyproject.toml").is_file():
        needs_packages = project.get("dependencies") or "dependencies" in project.get("dynamic", [])
        has_environment = bool(needs_packages) or (folder / ".venv" / "bin" / "python").exists()
        return BlockCollection(folder, "python", str(project.get("name", folder.name)), None, has_environment)
    return BlockCollection(folder, "r" if (folder / "R").is_dir() else "manifests")


def find_command(collection: BlockCollection, entry: str) -> Command:
    folder = collection.folder
    if collection.kind == "executable":
        return Command(str(collection.executable), [entry], str(folder), {})
    if collection.kind == "python":
        return _python_command(collection, entry)
    if collection.kind == "r":
        return Command("Rscript", [_existing(folder / _r_script(entry))], str(folder), {})
    if (folder / "Cargo.toml").is_file():
        raise RunError(f"the collection is not built: run `cargo build --release` in {folder}")
    raise RunError(
        f"nothing to execute in {folder}: a collection needs an executable named after it, a pyproject.toml or R/"
    )


def entry_files(collection: BlockCollection, entry: str) -> list[str]:
    """The files of which one must exist for the entry to start. Empty where only starting it could tell."""
    if collection.kind == "r":
        return [_r_script(entry)]
    if collection.kind != "python":
        return []
    if entry.endswith(".py"):
        return [entry]
    path = _module(collection, entry).split(".")
    roots = ["src/", ""] if (collection.folder / "src").is_dir() else [""]
    if "." in entry and not any((collection.folder / root / path[0]).exists() for root in roots):
        return []  # It may be a module of a dependency.
    return [root + "/".join(path) + ending for root in roots for ending in (".py", "/__main__.py")]


def _r_script(entry: str) -> str:
    return entry if entry.endswith((".R", ".r")) else f"R/{entry}.R"


def _module(collection: BlockCollection, entry: str) -> str:
    return entry if "." in entry else f"{collection.name.replace('-', '_')}.{entry}"


def _python_command(collection: BlockCollection, entry: str) -> Command:
    folder = collection.folder
    arguments = [_existing(folder / entry)] if entry.endswith(".py") else ["-m", _module(collection, entry)]
    variables = {
        "PYTHONPATH": os.pathsep.join([str(folder / "src"), str(folder)]),
        # Bytecode is matched to its source by the second, so it can hide a quick edit.
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONUNBUFFERED": "1",
    }
    interpreter = str(folder / ".venv" / "bin" / "python") if collection.has_environment else None
    return Command(interpreter, arguments, str(folder), variables)


def _existing(script: Path) -> str:
    if not script.is_file():
        raise RunError(f"its entry point {script} does not exist")
    return str(script)


def _other_names(folder: Path) -> list[str]:
    names = []
    for file, pattern in (("go.mod", r"(?m)^module\s+(\S+)"), ("package.json", r'"name"\s*:\s*"([^"]+)"')):
        if (folder / file).is_file() and (found := re.search(pattern, (folder / file).read_text("utf-8", "replace"))):
            names.append(found[1].rpartition("/")[2])
    return names


def _read_table(path: Path, name: str) -> dict[str, Any]:
    try:
        table = tomllib.loads(path.read_text("utf-8")).get(name, {}) if path.is_file() else {}
    except ValueError as error:
        raise RunError(f"{path} is not valid TOML: {error}") from None
    if not isinstance(table, dict):
        raise RunError(f"`{name}` in {path} must be a table")
    return table
