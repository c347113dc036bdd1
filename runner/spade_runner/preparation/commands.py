"""Finds out how a collection's blocks are started."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from spade_platform import programs
from spade_platform.paths import is_on_another_server, relative, slashed
from spade_runner.errors import RunError
from spade_runner.jobs import Command
from spade_runner.preparation.project_files import project_names, python_name, python_needs


class _Toolchain(NamedTuple):
    project_file: str
    build: str
    sources: str
    """A pattern for the paths, within the collection, whose change calls for a build."""


_TOOLCHAINS = (
    _Toolchain("Cargo.toml", "cargo build --release", r"(.*/)?(src/.*|build)\.rs|Cargo\.lock"),
    _Toolchain("go.mod", "go build", r".*(?<!_test)\.go|go\.(mod|sum)"),
    _Toolchain("package.json", "bun build --compile", r".*(?<!\.test)\.[cm]?[jt]s|package\.json"),
)
_NOT_SOURCES = {"node_modules", "target", "tests", "examples", "results"}


class BlockCollection(NamedTuple):
    folder: Path
    kind: Literal["executable", "python", "r", "manifests"]
    name: str = ""
    executable: Path | None = None
    has_environment: bool = False
    """Whether its Python blocks run in its own `.venv`."""


def find_collection(folder: Path) -> BlockCollection:
    # An installed collection is `<name>/<version>/`.
    for name in filter(None, [*project_names(folder), folder.name, folder.parent.name]):
        if Path(name).name != name:  # A project's name is its own to choose, and may lead anywhere.
            continue
        for path in (folder / name, folder / "target" / "release" / name):
            if executable := programs.program_at(path):
                return BlockCollection(folder, "executable", name, executable)
    if (folder / "pyproject.toml").is_file():
        needs = python_needs(folder)
        has_environment = (
            needs.packages
            or programs.python_in(folder / ".venv").exists()
            or not needs.accepts(".".join(map(str, sys.version_info[:3])))
        )
        return BlockCollection(folder, "python", python_name(folder), None, has_environment)
    return BlockCollection(folder, "r" if (folder / "R").is_dir() else "manifests")


def find_command(collection: BlockCollection, entry: str) -> Command:
    folder = collection.folder
    prefix = slashed(folder / ".venv") if collection.has_environment or os.path.lexists(folder / ".venv") else None
    if collection.kind == "executable":
        return Command(str(collection.executable), [entry], slashed(folder), {}, prefix)
    if obstacle := language_conflict(collection, entry):
        raise RunError(obstacle)
    if collection.kind == "python":
        return _python_command(collection, entry, prefix)
    if collection.kind == "r":
        return Command("Rscript", [_existing(folder / _r_script(entry))], slashed(folder), {}, prefix)
    if toolchain := _toolchain(folder):
        raise RunError(f"the collection is not built: run `{toolchain.build}` in {folder}")
    raise RunError(
        f"nothing to execute in {folder}: a collection needs an executable named after it, a pyproject.toml or R/"
    )


def is_unbuilt(folder: Path) -> bool:
    """Whether it holds the source of a compiled collection, and nothing to execute."""
    try:
        return _toolchain(folder) is not None and find_collection(folder).kind == "manifests"
    except (RunError, OSError):
        return False


def build_notice(collection: BlockCollection) -> str | None:
    """Says so if its executable is older than its source."""
    folder, executable = collection.folder, collection.executable
    # Installing copies the files in any order.
    is_version = re.match(r"v?\d+\.\d", folder.name)
    is_installed = is_version and executable == programs.program_at(folder / folder.parent.name)
    if executable is None or is_installed or not (toolchain := _toolchain(folder)):
        return None
    changed, source = max(_source_times(folder, toolchain), default=(0, ""))
    if changed <= executable.stat().st_mtime_ns:
        return None
    return f"{executable.relative_to(folder)} is older than {source}: run `{toolchain.build}` in {folder}"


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


def language_conflict(collection: BlockCollection, entry: str) -> str | None:
    """Says so if the entry is an R script among Python blocks. A collection has one language, as in Spade."""
    script, folder = _r_script(entry), collection.folder
    if collection.kind != "python" or is_on_another_server(script, folder) or not (folder / script).is_file():
        return None
    if any((folder / file).is_file() for file in entry_files(collection, entry)):
        return None
    return (
        f"{script} cannot start, since pyproject.toml makes {folder.name} a Python collection; "
        "move the script and its manifest to a collection of their own"
    )


def _r_script(entry: str) -> str:
    return entry if entry.endswith((".R", ".r")) else f"R/{entry}.R"


def _module(collection: BlockCollection, entry: str) -> str:
    return entry if "." in entry else f"{collection.name.replace('-', '_')}.{entry}"


def _python_command(collection: BlockCollection, entry: str, prefix: str | None) -> Command:
    folder = collection.folder
    arguments = [_existing(folder / entry)] if entry.endswith(".py") else ["-m", _module(collection, entry)]
    variables = {
        "PYTHONPATH": os.pathsep.join([str(folder / "src"), str(folder)]),
        # Bytecode is matched to its source by the second, so it can hide a quick edit.
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONUNBUFFERED": "1",
        **programs.PYTHON_VARIABLES,
    }
    interpreter = str(programs.python_in(folder / ".venv")) if collection.has_environment else None
    return Command(interpreter, arguments, slashed(folder), variables, prefix)


def _existing(script: Path) -> str:
    if not script.is_file():
        raise RunError(f"its entry point {script} does not exist")
    return str(script)


def _toolchain(folder: Path) -> _Toolchain | None:
    return next((each for each in _TOOLCHAINS if os.path.isfile(f"{folder}/{each.project_file}")), None)


def _source_times(collection: Path, toolchain: _Toolchain) -> Iterator[tuple[int, str]]:
    for folder, children, names in os.walk(collection):
        children[:] = (child for child in children if child[0] != "." and child not in _NOT_SOURCES)
        for name in names:
            source = relative(f"{folder}/{name}", collection)
            if name[0] != "." and re.fullmatch(toolchain.sources, source):
                with suppress(OSError):
                    yield (collection / source).stat().st_mtime_ns, source
